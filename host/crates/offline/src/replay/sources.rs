//! Finds the files to replay, and tells what each one is.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufReader, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use style_engine::harness::Catalog;
use style_install::Workspace;
use style_store::trace;
use style_sys::disk::{open_regular, real_path};
use style_sys::git::{Checkout, is_work_tree_top};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{counted, list};
use style_wasm::LoadedCodec;
use style_wasm::transcript::SessionIdentity;

use super::lines::Lines;

/// How much of a file is shown to the codecs: more, if the first did not say where it was made.
const HEAD_BYTES: [usize; 2] = [32 << 10, 1 << 20];

pub struct ReplaySource {
    pub path: PathBuf,
    pub bytes: u64,
    pub content: Content,
}

pub enum Content {
    Transcript {
        harness: String,
        identity: SessionIdentity,
    },
    /// A trace may hold the calls of several scopes, but the rules are those of one.
    Trace {
        harnesses: BTreeSet<String>,
        scope: String,
    },
}

impl ReplaySource {
    pub fn harnesses(&self) -> Vec<&str> {
        match &self.content {
            Content::Transcript { harness, .. } => vec![harness],
            Content::Trace { harnesses, .. } => harnesses.iter().map(String::as_str).collect(),
        }
    }
}

/// The bound project, else the enclosing work tree, else the current directory.
pub fn project_root(workspace: &Workspace) -> Result<PathBuf> {
    let here = std::env::current_dir().context("the current directory is gone")?;
    let top = || Checkout::around(&here).map(|checkout| checkout.top);
    Ok(workspace.root().map(PathBuf::from).or_else(top).unwrap_or(here))
}

pub struct Survey<'a> {
    workspace: &'a Workspace,
    here: &'a Path,
    /// A file that was last written before this is passed over.
    since: Option<SystemTime>,
    visited: BTreeSet<PathBuf>,
    pub sources: Vec<ReplaySource>,
    pub problems: Vec<Diagnostic>,
}

impl<'a> Survey<'a> {
    pub fn new(workspace: &'a Workspace, here: &'a Path, since: Option<SystemTime>) -> Self {
        Self {
            workspace,
            here,
            since,
            visited: BTreeSet::new(),
            sources: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Adds the harness's transcripts of the sessions that began in this project.
    pub fn add_project(&mut self, known: &LoadedCodec) -> Result<()> {
        let site = self.workspace.home.site(&known.manifest.settings, Some(self.here));
        let repository = |dir: &Path| Some(Checkout::around(dir)?.common_dir());
        let own_repository = repository(self.here).filter(|_| is_work_tree_top(self.here));
        for place in known.codec.transcript_folders(&site)? {
            for path in self.files_in(&place.folder, &place.prefix, &place.suffix) {
                let Ok(source) = self.identify(&path, &[known]) else { continue };
                let Content::Transcript {
                    identity: SessionIdentity { cwd: Some(cwd), .. }, ..
                } = &source.content
                else {
                    continue;
                };
                let is_worktree = || own_repository.is_some() && repository(cwd) == own_repository;
                if real_path(cwd).starts_with(real_path(self.here)) || is_worktree() {
                    self.sources.push(source);
                }
            }
        }
        Ok(())
    }

    /// Adds the harness's transcripts, wherever their sessions began.
    pub fn add_everywhere(&mut self, known: &LoadedCodec) -> Result<()> {
        let site = self.workspace.home.site(&known.manifest.settings, None);
        for place in known.codec.transcript_folders(&site)? {
            for path in self.files_in(&place.folder, &place.prefix, &place.suffix) {
                self.sources.extend(self.identify(&path, &[known]).ok());
            }
        }
        Ok(())
    }

    /// Adds a file, or the JSON Lines files in and below a directory.
    pub fn add_path(&mut self, path: &Path) {
        let readers: Vec<_> =
            self.workspace.registry.all().filter(|known| known.codec.reads_transcripts()).collect();
        if !path.is_dir() {
            if self.visited.insert(real_path(path)) {
                match self.identify(path, &readers) {
                    Ok(source) => self.sources.push(source),
                    Err(error) => self.problems.push(Diagnostic::error(
                        Code::NotReplayable,
                        format!("cannot replay {}: {error:#}", path.display()),
                    )),
                }
            }
            return;
        }
        let mut strangers = Vec::new();
        for file in self.files_in(path, "", ".jsonl") {
            match self.identify(&file, &readers) {
                Ok(source) => self.sources.push(source),
                Err(error) => strangers.push(format!("{}: {error:#}", file.display())),
            }
        }
        if let Some(first) = strangers.first() {
            let message = format!("{} skipped, such as {first}", counted(strangers.len(), "file"));
            self.problems.push(Diagnostic::warning(Code::NotReplayable, message));
        }
    }

    fn files_in(&mut self, folder: &Path, prefix: &str, suffix: &str) -> Vec<PathBuf> {
        let mut walk = ignore::WalkBuilder::new(folder);
        let entries = walk.standard_filters(false).sort_by_file_name(Ord::cmp).build().flatten();
        let is_named = |entry: &ignore::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            name.starts_with(prefix) && name.ends_with(suffix)
        };
        let is_recent = |path: &PathBuf| {
            fs::metadata(path).is_ok_and(|file| {
                let times = file.modified().ok().zip(self.since);
                file.is_file() && times.is_none_or(|(written, since)| written >= since)
            })
        };
        let paths = entries.filter(is_named).map(ignore::DirEntry::into_path).filter(is_recent);
        paths.filter(|path| self.visited.insert(real_path(path))).collect()
    }

    fn identify(&self, path: &Path, readers: &[&LoadedCodec]) -> Result<ReplaySource> {
        let mut file = open_regular(path)?;
        let source = |content| {
            Ok(ReplaySource { path: path.into(), bytes: fs::metadata(path)?.len(), content })
        };
        let mut lines = Lines::new(&file);
        let (mut head, mut found) = (String::new(), None);
        for bytes in HEAD_BYTES {
            head += &lines.next(bytes)?;
            ensure!(!head.trim().is_empty(), "it is empty");
            ensure!(!head.bytes().take(8).any(|byte| byte == 0), "it is not UTF-8 text");
            if head.lines().take(3).any(|line| trace::is_trace(line.as_bytes())) {
                file.rewind()?;
                return source(self.trace(BufReader::new(file))?);
            }
            found = self.recognise(&head, readers)?;
            if found.as_ref().is_some_and(|(_, identity)| identity.cwd.is_some()) {
                break;
            }
        }
        let Some((harness, identity)) = found else {
            bail!(
                "it is neither a trace nor a transcript of {}; `style plugin add` adds another harness",
                list(readers.iter().map(|known| &known.manifest.title))
            );
        };
        source(Content::Transcript { harness, identity })
    }

    fn recognise(
        &self,
        head: &str,
        readers: &[&LoadedCodec],
    ) -> Result<Option<(String, SessionIdentity)>> {
        let mut failure = None;
        for known in readers {
            match known.codec.recognise(head) {
                Ok(Some(mut identity)) => {
                    let digest =
                        format!("{:x}", Sha256::digest(self.here.as_os_str().as_encoded_bytes()));
                    if identity.cwd_sha256 == Some(digest) {
                        identity.cwd = Some(self.here.into());
                    }
                    return Ok(Some((known.manifest.id.clone(), identity)));
                }
                Ok(None) => {}
                Err(error) => failure = Some(error.into()),
            }
        }
        failure.map_or(Ok(None), Err)
    }

    /// Takes the calls of the current scope if it has any, else those of its first.
    fn trace(&self, file: BufReader<fs::File>) -> Result<Content> {
        let (mut wirings, mut first_error) = (Vec::new(), None);
        for (_, exchange) in trace::read(file) {
            match exchange.map(|exchange| (exchange.scope, exchange.harness)) {
                Ok(wiring) if !wirings.contains(&wiring) => wirings.push(wiring),
                Ok(_) => {}
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        let own = self.workspace.scope().to_string();
        let chosen = wirings.iter().find(|(scope, _)| *scope == own).or(wirings.first());
        let Some((scope, _)) = chosen.cloned() else {
            return Err(first_error
                .map(anyhow::Error::from)
                .unwrap_or_else(|| anyhow::anyhow!("it holds no call")));
        };
        let harnesses =
            wirings.into_iter().filter(|(own, _)| *own == scope).map(|(_, harness)| harness);
        let harnesses: BTreeSet<String> = harnesses.collect();
        if let Some(unknown) =
            harnesses.iter().find(|id| self.workspace.registry.find(id).is_none())
        {
            bail!(
                "it holds calls of `{unknown}`, which has no codec here; `style plugin add` adds one"
            );
        }
        Ok(Content::Trace { harnesses, scope })
    }
}
