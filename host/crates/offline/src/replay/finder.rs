//! Finds the files to replay.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use style_install::Workspace;
use style_sys::disk::real_path;
use style_sys::git::{Checkout, is_work_tree_top};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{counted, error_chain};
use style_wasm::{CodecError, LoadedCodec};

use super::error::CurrentDirGone;
use super::identify::SourceIdentifier;
use super::source::{ReplaySource, SourceContent};

/// The bound project, else the enclosing work tree, else the current directory.
pub fn project_root(workspace: &Workspace) -> Result<PathBuf, CurrentDirGone> {
    let current_dir = std::env::current_dir()?;
    if let Some(root) = workspace.root() {
        return Ok(root.into());
    }
    match Checkout::around(&current_dir) {
        Some(checkout) => Ok(checkout.top),
        None => Ok(current_dir),
    }
}

/// Collects transcripts and traces, each once, by whatever names they are reached.
pub struct SourceFinder<'a> {
    workspace: &'a Workspace,
    here: &'a Path,
    identifier: SourceIdentifier<'a>,
    /// A file that was last written before this is passed over.
    since: Option<SystemTime>,
    visited: BTreeSet<PathBuf>,
    pub sources: Vec<ReplaySource>,
    pub problems: Vec<Diagnostic>,
}

impl<'a> SourceFinder<'a> {
    /// `here` is the [`project_root`].
    pub fn new(workspace: &'a Workspace, here: &'a Path, since: Option<SystemTime>) -> Self {
        Self {
            workspace,
            here,
            identifier: SourceIdentifier { workspace, here },
            since,
            visited: BTreeSet::new(),
            sources: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Adds the harness's transcripts of the sessions that began in this project.
    pub fn add_project(&mut self, harness: &LoadedCodec) -> Result<(), CodecError> {
        let root = real_path(self.here);
        let repository = if is_work_tree_top(self.here) { repository_of(self.here) } else { None };
        for source in self.transcripts_of(harness, Some(self.here))? {
            let SourceContent::Transcript { identity, .. } = &source.content else { continue };
            let Some(cwd) = &identity.cwd else { continue };
            // Another work tree of the repository counts as this project.
            if real_path(cwd).starts_with(&root)
                || (repository.is_some() && repository_of(cwd) == repository)
            {
                self.sources.push(source);
            }
        }
        Ok(())
    }

    /// Adds the harness's transcripts, wherever their sessions began.
    pub fn add_everywhere(&mut self, harness: &LoadedCodec) -> Result<(), CodecError> {
        let sources = self.transcripts_of(harness, None)?;
        self.sources.extend(sources);
        Ok(())
    }

    /// Adds a file, or the JSON Lines files in and below a directory.
    pub fn add_path(&mut self, path: &Path) {
        let readers = Vec::from_iter(self.workspace.registry.transcript_readers());
        if path.is_dir() {
            self.add_directory(path, &readers);
        } else if self.visited.insert(real_path(path)) {
            self.add_file(path, &readers);
        }
    }

    fn add_file(&mut self, path: &Path, readers: &[&LoadedCodec]) {
        match self.identifier.identify(path, readers) {
            Ok(source) => self.sources.push(source),
            Err(error) => {
                let message = format!("cannot replay {}: {}", path.display(), error_chain(&error));
                self.problems.push(Diagnostic::error(Code::NotReplayable, message));
            }
        }
    }

    fn add_directory(&mut self, dir: &Path, readers: &[&LoadedCodec]) {
        let mut skipped = Vec::new();
        for path in self.unvisited_files(dir, "", ".jsonl") {
            match self.identifier.identify(&path, readers) {
                Ok(source) => self.sources.push(source),
                Err(error) => skipped.push(format!("{}: {}", path.display(), error_chain(&error))),
            }
        }
        if let Some(first) = skipped.first() {
            let message = format!("{} skipped, such as {first}", counted(skipped.len(), "file"));
            self.problems.push(Diagnostic::warning(Code::NotReplayable, message));
        }
    }

    /// What can be replayed of the files where the harness keeps its transcripts.
    fn transcripts_of(
        &mut self,
        harness: &LoadedCodec,
        project: Option<&Path>,
    ) -> Result<Vec<ReplaySource>, CodecError> {
        let site = self.workspace.home.site(&harness.manifest.settings, project);
        let mut sources = Vec::new();
        for place in harness.codec.transcript_folders(&site)? {
            for path in self.unvisited_files(&place.folder, &place.prefix, &place.suffix) {
                sources.extend(self.identifier.identify(&path, &[harness]).ok());
            }
        }
        Ok(sources)
    }

    fn unvisited_files(&mut self, folder: &Path, prefix: &str, suffix: &str) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut walk = ignore::WalkBuilder::new(folder);
        for entry in walk.standard_filters(false).sort_by_file_name(Ord::cmp).build().flatten() {
            let name = entry.file_name().to_string_lossy();
            if name.starts_with(prefix)
                && name.ends_with(suffix)
                && self.is_recent_file(entry.path())
                && self.visited.insert(real_path(entry.path()))
            {
                files.push(entry.into_path());
            }
        }
        tracing::debug!(?folder, files = files.len(), "looked for files to replay");
        files
    }

    fn is_recent_file(&self, path: &Path) -> bool {
        let Ok(metadata) = fs::metadata(path) else { return false };
        match (metadata.modified(), self.since) {
            (Ok(written), Some(since)) if written < since => false,
            _ => metadata.is_file(),
        }
    }
}

/// The directory that all work trees of a repository share.
fn repository_of(dir: &Path) -> Option<PathBuf> {
    Some(Checkout::around(dir)?.common_dir())
}
