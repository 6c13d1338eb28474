//! From a call's file operations, patches and commands to the files that they touch.

mod commands;
mod expand;
mod exposed;
mod name_pattern;
mod partial_path;
mod tools;
mod wiped;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use exposed::collect_exposed;
use style_shell::{Analysis, NumberRange};
pub(crate) use wiped::wiped_folders;

use crate::touched::{Change, Extent, MAX_FILES, broad_kinds};
use crate::{
    Access, Category, Disk, Event, FileKind, IncompleteCall, ScriptPaths, TouchedFile,
    TouchedFiles, World, normalize_path,
};

/// Relative paths are taken from `start`.
pub(crate) fn collect_files(
    event: &Event,
    start: &str,
    script: Option<&Analysis>,
    world: &dyn World,
) -> TouchedFiles {
    let mut collector = Collector::new(event, start, script, world);
    for operation in event.tool.iter().flat_map(|call| &call.files) {
        for path in partial_path::complete(&operation.path, event, Path::new(start), world.disk()) {
            collector.add_operation(operation, &path);
        }
    }
    if let Some(script) = script {
        if let Some(reason) = script.incomplete {
            collector.note_incomplete(reason.into());
        }
        for access in &script.files {
            collector.step = access.step;
            collector.add_command_access(access);
        }
    }
    collector.touched
}

struct Collector<'a> {
    world: &'a dyn World,
    disk: &'a dyn Disk,
    script: Option<&'a Analysis>,
    /// Whether the call is one of a search tool.
    is_search: bool,
    /// How many of the script's commands have started.
    step: usize,
    paths: ScriptPaths<'a>,
    /// Whether the disk already shows the call's result.
    is_done: bool,
    touched: TouchedFiles,
    /// Where each file is in `touched`.
    positions: HashMap<FileKey, usize>,
    /// The directories that globs have led to.
    listings: HashMap<PathBuf, Rc<[(String, FileKind)]>>,
    /// How many names globs and ranges have been tried on.
    walked: usize,
    /// Every name in a path that the script gives to `mkdir`.
    made_directories: OnceCell<HashSet<&'a OsStr>>,
    /// The paths, as the script has them, of the files that are in its output.
    shown_files: OnceCell<HashSet<&'a str>>,
    real_directories: HashMap<PathBuf, PathBuf>,
}

/// The reads of a path are kept apart from its writes.
#[derive(PartialEq, Eq, Hash)]
struct FileKey {
    path: PathBuf,
    is_read: bool,
}

impl FileKey {
    fn new(path: &Path, is_read: bool) -> Self {
        Self { path: normalize_path(Path::new("/"), path), is_read }
    }
}

impl<'a> Collector<'a> {
    fn new(event: &Event, start: &str, script: Option<&'a Analysis>, world: &'a dyn World) -> Self {
        Self {
            world,
            disk: world.disk(),
            script,
            is_search: event.tool.as_ref().is_some_and(|call| Category::Search.includes(call)),
            step: 0,
            paths: ScriptPaths::new(script, Path::new(start), world),
            is_done: event.kind.is_after_call(),
            touched: TouchedFiles::default(),
            positions: HashMap::new(),
            listings: HashMap::new(),
            walked: 0,
            made_directories: OnceCell::new(),
            shown_files: OnceCell::new(),
            real_directories: HashMap::new(),
        }
    }

    fn read(&mut self, path: &Path, searches: bool) {
        let is_directory = self.disk.find(path) == FileKind::Directory;
        let extent = if is_directory { Extent::Searched } else { Extent::File };
        self.add(path, &[if searches { Access::Search } else { Access::Read }], extent, None);
    }

    fn view_whole(&mut self, path: &Path) {
        self.read(path, false);
        if let Some(&at) = self.positions.get(&FileKey::new(path, true)) {
            self.touched.files[at].is_viewed_whole = true;
        }
    }

    fn create(&mut self, path: &Path, change: Change) {
        self.add(path, &[Access::Create], Extent::File, Some(change));
    }

    fn modify(&mut self, path: &Path, change: Change) {
        self.add(path, &[Access::Modify], Extent::File, Some(change));
    }

    /// A write that creates the file if it is missing. Afterwards, nothing shows which it was.
    fn write(&mut self, path: &Path, change: Change) {
        let access: &[_] = match self.disk.find(path) {
            _ if self.is_done => &[Access::Create, Access::Modify],
            FileKind::Nothing => &[Access::Create],
            FileKind::File | FileKind::Directory => &[Access::Modify],
        };
        self.add(path, access, Extent::File, Some(change));
    }

    /// A move creates its destination, and may also overwrite it.
    fn move_to(&mut self, path: &Path, extent: Extent, change: Change) {
        let overwrites = !self.is_done && self.disk.find(path) != FileKind::Nothing;
        let access: &[_] =
            if overwrites { &[Access::Create, Access::Modify] } else { &[Access::Create] };
        self.add(path, access, extent, Some(change));
    }

    fn delete(&mut self, path: &Path, recursive: bool) {
        self.remove(path, recursive, Access::Delete);
    }

    /// Notes where a file that is renamed goes. One that leaves the project is also lost to it.
    fn note_destination(&mut self, source: &Path, to: &Path) {
        let leaves = self.is_in_project(source) && !self.is_in_project(to);
        if let Some(&at) = self.positions.get(&FileKey::new(source, false)) {
            let file = &mut self.touched.files[at];
            file.destination = Some(normalize_path(Path::new("/"), to));
            file.exact_access.extend(leaves.then_some(Access::Delete));
        }
    }

    fn is_in_project(&self, path: &Path) -> bool {
        self.world.roots().in_project(&self.disk.real_path(path)).is_some()
    }

    fn remove(&mut self, path: &Path, recursive: bool, access: Access) {
        let may_be_tree = recursive && self.disk.find(path) != FileKind::File;
        let extent = if may_be_tree { Extent::Removed } else { Extent::File };
        self.add(path, &[access], extent, Some(Change::Delete));
    }

    fn add(&mut self, written: &Path, access: &[Access], extent: Extent, change: Option<Change>) {
        let key = FileKey::new(written, !access.iter().any(|access| access.is_write()));
        if let Some(&at) = self.positions.get(&key)
            && self.touched.files[at].extent == extent
        {
            let known = &mut self.touched.files[at];
            known.exact_access.extend(access);
            known.exact_access.sort();
            known.exact_access.dedup();
            known.access = broad_kinds(&known.exact_access);
            known.steps = *known.steps.start()..=self.step;
            Rc::make_mut(&mut known.changes).extend(change);
            return;
        }
        if self.touched.files.len() == MAX_FILES {
            self.note_too_many_files();
            return;
        }
        let file = self.new_file(written, access, extent, change);
        self.positions.insert(key, self.touched.files.len());
        self.touched.files.push(file);
    }

    fn new_file(
        &mut self,
        written: &Path,
        access: &[Access],
        extent: Extent,
        change: Option<Change>,
    ) -> TouchedFile {
        let (text, broad) = (written.to_string_lossy(), broad_kinds(access));
        // Deleting a symlink leaves its target alone, unless a trailing slash goes through it.
        let real = match (written.parent(), written.file_name()) {
            (Some(parent), Some(name)) if broad == [Access::Delete] && !text.ends_with('/') => {
                let known = self.real_directories.entry(parent.into());
                known.or_insert_with(|| self.disk.real_path(parent)).join(name)
            }
            _ => self.disk.real_path(written),
        };
        TouchedFile {
            path: normalize_path(Path::new("/"), written),
            real,
            access: broad,
            exact_access: access.into(),
            is_viewed_whole: false,
            destination: None,
            steps: self.step..=self.step,
            extent,
            changes: Rc::new(change.into_iter().collect()),
            is_done: self.is_done,
            is_inside: false,
            has_range: self.script.is_some() && NumberRange::is_in(&text),
            derived: Rc::default(),
        }
    }

    fn note_too_many_files(&mut self) {
        let why = format!("the call touches more than {MAX_FILES} files");
        self.note_incomplete(IncompleteCall::limit(why));
    }

    fn note_incomplete(&mut self, reason: IncompleteCall) {
        reason.add_to(&mut self.touched.incomplete);
    }
}
