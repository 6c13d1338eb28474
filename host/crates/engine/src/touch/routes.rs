//! From file tools, patches and shell commands to the files that they touch.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use style_shell::patch::{Operation, Patch};
use style_shell::{Analysis, Destination, FileAccess, FilePath, NumberRange, patch};

use super::{Access, Change, Disk, Extent, FileKind, Filter, MAX_FILES, TouchedFile, TouchedFiles};
use crate::judge::IncompleteCall;
use crate::{Event, FileOperation, OperationKind, World, normalize_path, partial_path};

/// Keeps a chain of copies from multiplying what each one carries.
const MAX_CARRIED_CHANGES: usize = 16;

pub(crate) fn find(
    event: &Event,
    start: &str,
    script: Option<&Analysis>,
    world: &dyn World,
) -> TouchedFiles {
    let mut finder = Finder {
        world,
        disk: world.disk(),
        script,
        start: start.into(),
        is_done: event.kind.is_after_call(),
        touches: TouchedFiles::default(),
        positions: HashMap::new(),
        listings: HashMap::new(),
        walked: 0,
        made_directories: OnceCell::new(),
        real_directories: HashMap::new(),
    };
    for operation in event.tool.iter().flat_map(|call| &call.files) {
        for path in partial_path::meant_by(&operation.path, event, Path::new(start), world.disk()) {
            finder.tool(operation, path);
        }
    }
    if let Some(script) = script {
        if let Some(uncertainty) = script.incomplete {
            finder.doubt(uncertainty.into());
        }
        script.files.iter().for_each(|access| finder.shell(access));
    }
    finder.touches
}

pub(super) struct Finder<'a> {
    pub world: &'a dyn World,
    pub disk: &'a dyn Disk,
    script: Option<&'a Analysis>,
    pub start: PathBuf,
    is_done: bool,
    touches: TouchedFiles,
    /// Where each path is in `touches`, as a read or not.
    positions: HashMap<(PathBuf, bool), usize>,
    pub listings: HashMap<PathBuf, Rc<[(String, FileKind)]>>,
    /// How many names globs and ranges have been tried on.
    pub walked: usize,
    /// Every name in a path that the script gives to `mkdir`.
    made_directories: OnceCell<HashSet<&'a OsStr>>,
    real_directories: HashMap<PathBuf, PathBuf>,
}

impl Finder<'_> {
    fn tool(&mut self, operation: &FileOperation, path: PathBuf) {
        let (old, new) = (operation.old.clone(), operation.text.clone().unwrap_or_default());
        match operation.kind {
            OperationKind::Read => self.read(&path),
            OperationKind::Delete => self.delete(&path, true),
            OperationKind::Patch => self.patch(&self.start.clone(), &patch::parse(&new)),
            OperationKind::Create => {
                let change = Change::Overwrite { old: Some(String::new()), new };
                self.add(&path, &[Access::Create], Extent::File, Some(change))
            }
            OperationKind::Write if old.is_some() => {
                self.modify(&path, Change::Overwrite { old, new })
            }
            OperationKind::Write => self.write(&path, Change::Overwrite { old, new }),
            OperationKind::Edit | OperationKind::EditAll => {
                // Replacing nothing is how an edit tool makes a file.
                let may_create = old.as_deref() == Some("");
                let everywhere = operation.kind == OperationKind::EditAll;
                let change = Change::Edit { old: old.unwrap_or_default(), new, everywhere };
                if may_create { self.write(&path, change) } else { self.modify(&path, change) }
            }
        }
    }

    fn patch(&mut self, directory: &Path, patch: &Patch) {
        self.touches.has_patch = true;
        if patch.is_cut || patch.unreadable {
            let why = match patch.is_cut {
                true => format!("the patch has more than {} files and chunks", patch::MAX_PARTS),
                false => "the patch cannot be read in full".into(),
            };
            self.doubt(IncompleteCall { why, is_limit: patch.is_cut, hides_only_writes: true });
        }
        for file in &patch.files {
            let path = directory.join(&file.path);
            let hunk = || Change::Patch(Rc::new(file.clone()));
            let content = || Change::Overwrite { old: None, new: file.added_text() };
            match &file.operation {
                Operation::Add if self.is_done => {
                    self.add(&path, &[Access::Create], Extent::File, Some(content()))
                }
                Operation::Add => self.write(&path, content()),
                Operation::Update => self.modify(&path, hunk()),
                Operation::Delete => self.delete(&path, false),
                Operation::Move { to } => {
                    self.add(&path, &[Access::Delete], Extent::File, Some(hunk()));
                    let to = directory.join(to);
                    self.arrive(&to, Extent::File, Change::MovedFrom(path));
                    self.arrive(&to, Extent::File, hunk());
                }
            }
        }
    }

    fn shell(&mut self, access: &FileAccess) {
        if let style_shell::Access::Copy { source, recursive, destination, moves } = &access.kind {
            for (source, to) in self.pairs(source, &access.path) {
                self.copy(source, &to, *recursive, *destination, *moves);
            }
            return;
        }
        for path in self.expand(&access.path) {
            match &access.kind {
                style_shell::Access::DeleteFound(filter) => {
                    let extent = Extent::Filtered(Rc::new(Filter::new(filter)));
                    let touch =
                        self.touch(&path.join(""), &[Access::Delete], extent, Some(Change::Delete));
                    self.touches.searched_for_deletion.push(touch);
                }
                style_shell::Access::Read { .. } => self.read(&path),
                style_shell::Access::Delete { recursive } => self.delete(&path, *recursive),
                style_shell::Access::Patch(patch) => self.patch(&path, patch),
                style_shell::Access::Diff { source, format } => {
                    for text in self.expand(source).iter().filter_map(|diff| self.disk.read(diff)) {
                        self.patch(&path, &format.parse(&text));
                    }
                }
                style_shell::Access::Touch => self.write(&path, Change::Append(String::new())),
                style_shell::Access::Edit { script } => {
                    self.modify(&path, script.clone().map_or(Change::Unknown, Change::Sed))
                }
                style_shell::Access::Append { text: Some(text) } => {
                    self.write(&path, Change::Append(text.text().into()))
                }
                style_shell::Access::Overwrite { text: Some(text) } => {
                    self.write(&path, Change::Overwrite { old: None, new: text.text().into() });
                }
                style_shell::Access::Append { text: None }
                | style_shell::Access::Overwrite { text: None } => {
                    self.write(&path, Change::Unknown)
                }
                style_shell::Access::Copy { .. } => {}
            }
        }
    }

    /// Each source with each destination.
    fn pairs(&mut self, source: &FilePath, to: &FilePath) -> Vec<(PathBuf, PathBuf)> {
        let (sources, destinations) = (self.expand(source), self.expand(to));
        // As in `cp a$i b$i`, where the numbers go together, and all pairs would be far too many.
        if NumberRange::is_in(&source.text) && NumberRange::is_in(&to.text) {
            let (source, to) = (self.unexpanded(source), self.unexpanded(to));
            let from_each = sources.into_iter().map(|one| (one, to.clone()));
            return from_each
                .chain(destinations.into_iter().map(|one| (source.clone(), one)))
                .collect();
        }
        let with_each_source =
            |to: &PathBuf| Vec::from_iter(sources.iter().map(|one| (one.clone(), to.clone())));
        let pairs =
            Vec::from_iter(destinations.iter().flat_map(with_each_source).take(MAX_FILES + 1));
        if pairs.len() > MAX_FILES {
            self.doubt(too_many_files());
        }
        pairs
    }

    fn copy(
        &mut self,
        source: PathBuf,
        to: &Path,
        recursive: bool,
        destination: Destination,
        is_move: bool,
    ) {
        let goes_inside = match (destination, self.disk.find(to)) {
            (Destination::InsideIfDirectory, FileKind::Nothing) => self.is_made_a_directory(to),
            (Destination::InsideIfDirectory, found) => found == FileKind::Directory,
            _ => destination == Destination::Inside,
        };
        // `dir/.` stands for what is in the directory.
        let name =
            source.file_name().filter(|_| goes_inside && !source.to_string_lossy().ends_with("/."));
        let to = name.map_or(to.into(), |name| to.join(name));
        let is_tree = recursive && self.disk.find(&source) == FileKind::Directory;
        let extent = if is_tree { Extent::FilledFrom(source.clone()) } else { Extent::File };
        // What this call has written to the source is not on the disk yet.
        let earlier = self.positions.get(&(normalize_path(Path::new("/"), &source), false));
        let earlier = earlier.into_iter().flat_map(|at| self.touches.files[*at].changes.iter());
        let earlier = earlier.filter(|change| !matches!(change, Change::Delete));
        let mut changes: Vec<Change> = earlier.take(MAX_CARRIED_CHANGES).cloned().collect();
        match (is_tree, is_move) {
            _ if changes.iter().any(Change::replaces_all) => {}
            (true, _) => changes.push(Change::Unknown),
            (false, true) if self.is_done || !self.enters_the_project(&source, &to) => {
                changes.push(Change::MovedFrom(source))
            }
            (false, _) => changes.push(Change::CopyOf(source)),
        }
        for change in changes {
            match is_move || is_tree || self.is_done {
                true => self.arrive(&to, extent.clone(), change),
                false => self.write(&to, change),
            }
        }
    }

    /// Text that is moved in from outside is as new to the project as text that is written.
    fn enters_the_project(&self, source: &Path, to: &Path) -> bool {
        let is_inside = |path| self.world.roots().in_project(&self.disk.real_path(path)).is_some();
        is_inside(to) && !is_inside(source)
    }

    fn is_made_a_directory(&self, path: &Path) -> bool {
        let made = self.made_directories.get_or_init(|| {
            let commands = self.script.iter().flat_map(|script| &script.commands);
            let words = commands
                .filter(|command| command.program() == "mkdir")
                .flat_map(|command| &command.words()[1..]);
            words.flat_map(|word| Path::new(word.text())).collect()
        });
        path.file_name().is_some_and(|name| made.contains(name))
    }

    /// A move creates its destination, and may also overwrite it.
    fn arrive(&mut self, path: &Path, extent: Extent, change: Change) {
        let overwrites = !self.is_done && self.disk.find(path) != FileKind::Nothing;
        let access: &[_] =
            if overwrites { &[Access::Create, Access::Modify] } else { &[Access::Create] };
        self.add(path, access, extent, Some(change));
    }

    fn read(&mut self, path: &Path) {
        let extent = if self.disk.find(path) == FileKind::Directory {
            Extent::Searched
        } else {
            Extent::File
        };
        self.add(path, &[Access::Read], extent, None);
    }

    fn delete(&mut self, path: &Path, recursive: bool) {
        let extent = if recursive && self.disk.find(path) != FileKind::File {
            Extent::Removed
        } else {
            Extent::File
        };
        self.add(path, &[Access::Delete], extent, Some(Change::Delete));
    }

    fn modify(&mut self, path: &Path, change: Change) {
        self.add(path, &[Access::Modify], Extent::File, Some(change));
    }

    /// A write that creates the file if it is missing. Afterwards, nothing shows which it was.
    fn write(&mut self, path: &Path, change: Change) {
        let access: &[_] = match self.disk.find(path) {
            _ if self.is_done => &[Access::Create, Access::Modify],
            FileKind::Nothing => &[Access::Create],
            _ => &[Access::Modify],
        };
        self.add(path, access, Extent::File, Some(change));
    }

    fn add(&mut self, written: &Path, access: &[Access], extent: Extent, change: Option<Change>) {
        let key = (normalize_path(Path::new("/"), written), access == [Access::Read]);
        if let Some(&at) =
            self.positions.get(&key).filter(|at| self.touches.files[**at].extent == extent)
        {
            let known = &mut self.touches.files[at];
            known.access.extend(access);
            known.access.sort();
            known.access.dedup();
            Rc::make_mut(&mut known.changes).extend(change);
            return;
        }
        if self.touches.files.len() == MAX_FILES {
            return self.doubt(too_many_files());
        }
        let touch = self.touch(written, access, extent, change);
        self.positions.insert(key, self.touches.files.len());
        self.touches.files.push(touch);
    }

    fn touch(
        &mut self,
        written: &Path,
        access: &[Access],
        extent: Extent,
        change: Option<Change>,
    ) -> TouchedFile {
        let text = written.to_string_lossy();
        // Deleting a symlink leaves its target alone, unless a trailing slash goes through it.
        let real = match (written.parent(), written.file_name()) {
            (Some(parent), Some(name)) if access == [Access::Delete] && !text.ends_with('/') => {
                let known = self.real_directories.entry(parent.into());
                known.or_insert_with(|| self.disk.real_path(parent)).join(name)
            }
            _ => self.disk.real_path(written),
        };
        TouchedFile {
            path: normalize_path(Path::new("/"), written),
            real,
            access: access.into(),
            extent,
            changes: Rc::new(change.into_iter().collect()),
            is_done: self.is_done,
            is_inside: false,
            has_range: self.script.is_some() && NumberRange::is_in(&text),
            derived: Rc::default(),
        }
    }

    pub(super) fn doubt(&mut self, doubt: IncompleteCall) {
        doubt.add_to(&mut self.touches.incomplete);
    }
}

fn too_many_files() -> IncompleteCall {
    IncompleteCall::of_limit(format!("the call touches more than {MAX_FILES} files"))
}
