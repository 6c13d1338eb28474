//! The files of shell commands.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use style_shell::{
    Access as ShellAccess, Command, Destination, Fate, FileAccess, FilePath, FindFilter,
    NumberRange, Word,
};

use super::{Access, Change, Collector, Extent, FileKey, MAX_FILES};
use crate::touched::DeletionFilter;
use crate::{FileKind, normalize_path};

const VIEWERS: [&str; 7] = ["bat", "batcat", "cat", "less", "more", "nl", "Get-Content"];
/// Keeps a chain of copies from multiplying what each one carries.
const MAX_CARRIED_CHANGES: usize = 16;

/// How `cp`, `mv` and their like were called.
#[derive(Clone, Copy)]
struct CopyOptions {
    recursive: bool,
    destination: Destination,
    moves: bool,
}

impl Collector<'_> {
    pub(super) fn add_command_access(&mut self, access: &FileAccess) {
        if let ShellAccess::Copy { ref source, recursive, destination, moves } = access.kind {
            for (source, to) in self.copy_pairs(source, &access.path) {
                self.copy(source, &to, CopyOptions { recursive, destination, moves });
            }
            return;
        }
        let is_viewed = self.is_viewed_whole(access);
        for path in self.expand(&access.path) {
            if is_viewed {
                self.view_whole(&path)
            } else {
                self.add_expanded_access(&access.kind, &path)
            }
        }
    }

    pub(super) fn is_viewed_whole(&self, access: &FileAccess) -> bool {
        let (Some(script), ShellAccess::Read { .. }) = (self.script, &access.kind) else {
            return false;
        };
        let command = access.step.checked_sub(1).and_then(|index| script.commands.get(index));
        let shown = self.shown_files.get_or_init(|| {
            let shown =
                script.exposures.iter().filter(|exposure| matches!(exposure.fate, Fate::Shown(_)));
            shown.map(|exposure| exposure.path.text.as_str()).collect()
        });
        command.is_some_and(|command| {
            prints_all(command) && script.readers_of(command).all(prints_all)
        }) && shown.contains(access.path.text.as_str())
    }

    fn add_expanded_access(&mut self, access: &ShellAccess, path: &Path) {
        match access {
            ShellAccess::Read { searches, .. } => self.read(path, *searches),
            ShellAccess::Delete { moves: true, .. } => self.remove(path, true, Access::Rename),
            ShellAccess::Delete { recursive, .. } => self.delete(path, *recursive),
            ShellAccess::DeleteFound(filter) => {
                self.add_found(path, filter, Access::Delete, Change::Delete)
            }
            ShellAccess::EditFound { filter, script } => {
                let change = script.clone().map_or(Change::Unknown, Change::Sed);
                self.add_found(path, filter, Access::Modify, change)
            }
            ShellAccess::Patch(patch) => self.add_patch(path, patch),
            ShellAccess::Diff { source, format } => {
                for diff in self.expand(source) {
                    if let Some(text) = self.disk.read(&diff) {
                        self.add_patch(path, &format.parse(&text));
                    }
                }
            }
            ShellAccess::Touch => self.write(path, Change::Append(String::new())),
            ShellAccess::Edit { script: Some(script) } => {
                self.modify(path, Change::Sed(script.clone()))
            }
            ShellAccess::Edit { script: None } => self.modify(path, Change::Unknown),
            ShellAccess::Append { text: Some(text) } => {
                self.write(path, Change::Append(text.text().into()))
            }
            ShellAccess::Overwrite { text: Some(text) } => {
                self.write(path, Change::Overwrite { old: None, new: text.text().into() })
            }
            ShellAccess::Append { text: None } | ShellAccess::Overwrite { text: None } => {
                self.write(path, Change::Unknown)
            }
            // Its two paths are expanded together, by the caller.
            ShellAccess::Copy { .. } => {}
        }
    }

    fn add_found(
        &mut self,
        start: &Path,
        filter: &Arc<FindFilter>,
        access: Access,
        change: Change,
    ) {
        let extent = Extent::Filtered(Rc::new(DeletionFilter::new(filter)));
        let directory = self.new_file(&start.join(""), &[access], extent, Some(change));
        self.touched.searched_by_find.push(directory);
    }

    /// Each source with each destination.
    fn copy_pairs(&mut self, source: &FilePath, to: &FilePath) -> Vec<(PathBuf, PathBuf)> {
        let (sources, destinations) = (self.expand(source), self.expand(to));
        let mut pairs = Vec::new();
        // As in `cp a$i b$i`, where the numbers go together, and all pairs would be far too many.
        if NumberRange::is_in(&source.text) && NumberRange::is_in(&to.text) {
            let (any_source, any_destination) = (self.unexpanded(source), self.unexpanded(to));
            pairs.extend(sources.into_iter().map(|source| (source, any_destination.clone())));
            pairs.extend(destinations.into_iter().map(|to| (any_source.clone(), to)));
            return pairs;
        }
        for to in &destinations {
            for source in &sources {
                pairs.push((source.clone(), to.clone()));
                if pairs.len() > MAX_FILES {
                    self.note_too_many_files();
                    return pairs;
                }
            }
        }
        pairs
    }

    fn copy(&mut self, source: PathBuf, to: &Path, options: CopyOptions) {
        let to = self.copy_target(&source, to, options.destination);
        if options.moves {
            self.note_destination(&source, &to);
        }
        let is_tree = options.recursive && self.disk.find(&source) == FileKind::Directory;
        let extent = if is_tree { Extent::FilledFrom(source.clone()) } else { Extent::File };
        let mut changes = self.pending_changes(&source);
        if !changes.iter().any(Change::replaces_all) {
            changes.push(if is_tree {
                Change::Unknown
            } else if options.moves && (self.is_done || !self.enters_the_project(&source, &to)) {
                Change::MovedFrom(source)
            } else {
                Change::CopyOf(source)
            });
        }
        for change in changes {
            if options.moves || is_tree || self.is_done {
                self.move_to(&to, extent.clone(), change);
            } else {
                self.write(&to, change);
            }
        }
    }

    /// The path that the source will have: `to` itself, or a name in it.
    pub(super) fn copy_target(
        &self,
        source: &Path,
        to: &Path,
        destination: Destination,
    ) -> PathBuf {
        let goes_inside = match (destination, self.disk.find(to)) {
            (Destination::InsideIfDirectory, FileKind::Nothing) => self.is_made_a_directory(to),
            (Destination::InsideIfDirectory, kind) => kind == FileKind::Directory,
            _ => destination == Destination::Inside,
        };
        match source.file_name() {
            // `dir/.` stands for what is in the directory.
            Some(name) if goes_inside && !source.to_string_lossy().ends_with("/.") => to.join(name),
            _ => to.into(),
        }
    }

    /// What this call has written to a file, which is not on the disk yet.
    fn pending_changes(&self, path: &Path) -> Vec<Change> {
        let Some(&at) = self.positions.get(&FileKey::new(path, false)) else {
            return Vec::new();
        };
        let changes = self.touched.files[at].changes.iter();
        let writes = changes.filter(|change| !matches!(change, Change::Delete));
        writes.take(MAX_CARRIED_CHANGES).cloned().collect()
    }

    /// Text that is moved in from outside is as new to the project as text that is written.
    fn enters_the_project(&self, source: &Path, to: &Path) -> bool {
        self.is_in_project(to) && !self.is_in_project(source)
    }

    pub(super) fn is_made_a_directory(&self, path: &Path) -> bool {
        let made = self.made_directories.get_or_init(|| {
            let commands = self.script.iter().flat_map(|script| &script.commands);
            let words = commands
                .filter(|command| command.program() == "mkdir")
                .flat_map(|command| &command.words()[1..]);
            words.flat_map(|word| Path::new(word.text())).collect()
        });
        path.file_name().is_some_and(|name| made.contains(name))
            || self.paths.is_new_folder(&normalize_path(path, "."))
    }
}

/// Whether every line that the command is given comes out again.
fn prints_all(command: &Command) -> bool {
    let arguments = Vec::from_iter(command.words().iter().skip(1).map(Word::text));
    match (command.program(), arguments.as_slice()) {
        ("sed", ["", ..] | ["-n", "p" | "1,$p", ..])
        | ("tail", ["-n", "+1", ..] | ["-n+1", ..]) => true,
        ("awk", ["1" | "{print}" | "{ print }" | "{print $0}", ..]) | ("tee", _) => true,
        (program, _) => VIEWERS.contains(&program),
    }
}
