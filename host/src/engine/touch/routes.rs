//! From file tools, patches and shell commands to the files that they touch.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Access, Change, Disk, Extent, Found, MAX_FILES, MAX_WALK, Touch, Touches};
use crate::engine::condition::Doubt;
use crate::engine::{Event, FileOperation, Kind, OperationKind, Pattern, World, fold};
use crate::patch::{self, Operation, Patch};
use crate::shell::{self, Analysis, Base, Destination, FileAccess, FilePath};

pub fn find(event: &Event, script: Option<&Analysis>, world: &dyn World) -> Touches {
    let mut finder = Finder {
        world,
        disk: world.disk(),
        start: event.cwd.as_deref().unwrap_or("/").into(),
        is_done: matches!(event.kind, Kind::ToolPost | Kind::ToolError),
        touches: Touches::default(),
        positions: HashMap::new(),
    };
    for operation in event.tool.iter().flat_map(|call| &call.files) {
        finder.tool(operation);
    }
    if let Some(script) = script {
        finder.touches.uncertain = script.uncertain.map(Doubt::from);
        script.files.iter().for_each(|access| finder.shell(access));
    }
    finder.touches
}

struct Finder<'a> {
    world: &'a dyn World,
    disk: &'a dyn Disk,
    start: PathBuf,
    is_done: bool,
    touches: Touches,
    /// Where each path is in `touches`, as a read or not.
    positions: HashMap<(PathBuf, bool), usize>,
}

impl Finder<'_> {
    fn tool(&mut self, operation: &FileOperation) {
        let path = self.start.join(&operation.path);
        let (old, new) = (
            operation.old.clone(),
            operation.text.clone().unwrap_or_default(),
        );
        match operation.kind {
            OperationKind::Read => self.read(&path),
            OperationKind::Delete => self.delete(&path, true),
            OperationKind::Patch => self.patch(&self.start.clone(), &patch::parse(&new)),
            OperationKind::Create => self.add(
                &path,
                &[Access::Create],
                Extent::File,
                Some(Change::Append(new)),
            ),
            OperationKind::Write if old.is_some() => {
                self.modify(&path, Change::Overwrite { old, new })
            }
            OperationKind::Write => self.write(&path, Change::Overwrite { old, new }),
            OperationKind::Edit | OperationKind::EditAll => {
                // Replacing nothing is how an edit tool makes a file.
                let may_create = old.as_deref() == Some("");
                let everywhere = operation.kind == OperationKind::EditAll;
                let change = Change::Edit {
                    old: old.unwrap_or_default(),
                    new,
                    everywhere,
                };
                if may_create {
                    self.write(&path, change)
                } else {
                    self.modify(&path, change)
                }
            }
        }
    }

    fn patch(&mut self, directory: &Path, patch: &Patch) {
        self.touches.has_patch = true;
        if patch.unreadable {
            self.doubt("the patch cannot be read in full".into(), false);
        }
        for file in &patch.files {
            let path = directory.join(&file.path);
            let hunk = || Change::Hunk {
                old: file.removed_text(),
                new: file.added_text(),
            };
            let content = || Change::Overwrite {
                old: None,
                new: file.added_text(),
            };
            match &file.operation {
                Operation::Add if self.is_done => {
                    self.add(&path, &[Access::Create], Extent::File, Some(content()))
                }
                Operation::Add => self.write(&path, content()),
                Operation::Update => self.modify(&path, hunk()),
                Operation::Delete => self.delete(&path, false),
                Operation::Move { to } => {
                    self.add(&path, &[Access::Delete], Extent::File, Some(hunk()));
                    self.arrive(&directory.join(to), Extent::File, hunk());
                }
            }
        }
    }

    fn shell(&mut self, access: &FileAccess) {
        for path in self.expand(&access.path) {
            match &access.kind {
                shell::Access::Read { .. } => self.read(&path),
                shell::Access::Delete { recursive } => self.delete(&path, *recursive),
                shell::Access::Patch(patch) => self.patch(&path, patch),
                shell::Access::Touch => self.write(&path, Change::Append(String::new())),
                shell::Access::Edit { script } => {
                    self.modify(&path, script.clone().map_or(Change::Unknown, Change::Sed))
                }
                shell::Access::Append { text: Some(text) } => {
                    self.write(&path, Change::Append(text.text().into()))
                }
                shell::Access::Overwrite { text: Some(text) } => {
                    self.write(
                        &path,
                        Change::Overwrite {
                            old: None,
                            new: text.text().into(),
                        },
                    );
                }
                shell::Access::Append { text: None } | shell::Access::Overwrite { text: None } => {
                    self.write(&path, Change::Unknown)
                }
                shell::Access::Copy {
                    source,
                    recursive,
                    destination,
                } => {
                    for source in self.expand(source) {
                        self.copy(&source, &path, *recursive, *destination);
                    }
                }
            }
        }
    }

    fn copy(&mut self, source: &Path, to: &Path, recursive: bool, destination: Destination) {
        let goes_inside = match destination {
            Destination::Exact => false,
            Destination::Inside => true,
            Destination::InsideIfDirectory => self.disk.find(to) == Found::Directory,
        };
        // `dir/.` stands for what is in the directory.
        let name = source
            .file_name()
            .filter(|_| goes_inside && !source.to_string_lossy().ends_with("/."));
        let is_tree = recursive && self.disk.find(source) == Found::Directory;
        let extent = if is_tree {
            Extent::FilledFrom(source.into())
        } else {
            Extent::File
        };
        self.arrive(
            &name.map_or(to.into(), |name| to.join(name)),
            extent,
            Change::Unknown,
        );
    }

    /// A copy or move creates its destination, and may also overwrite it.
    fn arrive(&mut self, path: &Path, extent: Extent, change: Change) {
        let overwrites = !self.is_done && self.disk.find(path) != Found::Nothing;
        let access: &[_] = if overwrites {
            &[Access::Create, Access::Modify]
        } else {
            &[Access::Create]
        };
        self.add(path, access, extent, Some(change));
    }

    fn read(&mut self, path: &Path) {
        let extent = if self.disk.find(path) == Found::Directory {
            Extent::Searched
        } else {
            Extent::File
        };
        self.add(path, &[Access::Read], extent, None);
    }

    fn delete(&mut self, path: &Path, recursive: bool) {
        let extent = if recursive && self.disk.find(path) != Found::File {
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
            Found::Nothing => &[Access::Create],
            _ => &[Access::Modify],
        };
        self.add(path, access, Extent::File, Some(change));
    }

    fn add(&mut self, written: &Path, access: &[Access], extent: Extent, change: Option<Change>) {
        let path = fold(Path::new("/"), written);
        let key = (path.clone(), access == [Access::Read]);
        if let Some(&at) = self
            .positions
            .get(&key)
            .filter(|at| self.touches.files[**at].extent == extent)
        {
            let known = &mut self.touches.files[at];
            known.access.extend(access);
            known.access.sort();
            known.access.dedup();
            known.changes.extend(change);
            return;
        }
        if self.touches.files.len() == MAX_FILES {
            return self.doubt(
                format!("the call touches more than {MAX_FILES} files"),
                true,
            );
        }
        // Deleting a symlink leaves its target alone, unless a trailing slash goes through it.
        let real = match (written.parent(), written.file_name()) {
            (Some(parent), Some(name))
                if access == [Access::Delete] && !written.to_string_lossy().ends_with('/') =>
            {
                self.disk.real_path(parent).join(name)
            }
            _ => self.disk.real_path(written),
        };
        self.positions.insert(key, self.touches.files.len());
        self.touches.files.push(Touch {
            path,
            real,
            access: access.into(),
            extent,
            changes: change.into_iter().collect(),
            is_done: self.is_done,
            lines: OnceCell::new(),
        });
    }

    /// What the shell would make of the path: a glob's matches, or the text if there are none.
    fn expand(&mut self, path: &FilePath) -> Vec<PathBuf> {
        let (base, text) = self.inherited_base(path).unwrap_or_else(|| {
            let base = match path.base {
                Base::Home => self.world.roots().home.first().unwrap_or(&self.start),
                Base::Start => &self.start,
                Base::Root => Path::new("/"),
            };
            (base.into(), &path.text)
        });
        let mut found = Vec::from_iter(path.glob.then(|| base.clone()));
        let mut budget = MAX_WALK;
        for step in text.split('/').filter(|step| path.glob && !step.is_empty()) {
            let Some(glob) = step
                .contains(['*', '?', '['])
                .then(|| Pattern::glob(step, false).ok())
                .flatten()
            else {
                found.iter_mut().for_each(|so_far| so_far.push(step));
                continue;
            };
            let is_match = |name: &str| {
                (step.starts_with('.') || !name.starts_with('.')) && glob.is_match(name) == Ok(true)
            };
            for directory in std::mem::take(&mut found) {
                let names = self.disk.list(&directory, budget);
                budget -= names.len();
                found.extend(
                    names
                        .iter()
                        .filter(|(name, _)| is_match(name))
                        .map(|(name, _)| directory.join(name)),
                );
            }
        }
        if budget == 0 {
            self.doubt(
                format!("a glob leads through more than {MAX_WALK} files"),
                true,
            );
        }
        found.retain(|path| self.disk.find(path) != Found::Nothing);
        if found.is_empty() {
            vec![base.join(text)]
        } else {
            found
        }
    }

    /// For `$NAME/rest`, where the script has not set the variable: its value, and the rest.
    fn inherited_base<'p>(&self, path: &'p FilePath) -> Option<(PathBuf, &'p str)> {
        let expansion = path.text.strip_prefix('$')?;
        let (name, rest) = match expansion.strip_prefix('{') {
            Some(braced) => braced.split_once('}')?,
            None => expansion.split_at(expansion.find('/').unwrap_or(expansion.len())),
        };
        // `${NAME:-default}` and `${NAME:?}` are the variable's value when it has one.
        let name = name
            .split(":-")
            .next()?
            .split(":?")
            .next()
            .filter(|_| rest.is_empty() || rest.starts_with('/'))?;
        let value = PathBuf::from(self.world.variable(name)?);
        value
            .is_absolute()
            .then_some((value, rest.trim_start_matches('/')))
    }

    fn doubt(&mut self, why: String, is_limit: bool) {
        self.touches
            .uncertain
            .get_or_insert(Doubt { why, is_limit });
    }
}
