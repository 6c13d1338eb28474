//! Where the paths in a script lead on this machine.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use style_shell::{Analysis, Base, Command, FilePath, Word};

use crate::{FileKind, PathSet, World, normalize_path};

pub struct ScriptPaths<'a> {
    pub(crate) world: &'a dyn World,
    /// The directory that the script starts in.
    pub(crate) start: PathBuf,
    pub(crate) analysis: Option<&'a Analysis>,
    new_folders: OnceCell<HashSet<PathBuf>>,
}

impl<'a> ScriptPaths<'a> {
    pub fn new(analysis: Option<&'a Analysis>, start: &Path, world: &'a dyn World) -> Self {
        Self { world, start: start.into(), analysis, new_folders: OnceCell::new() }
    }

    /// With no pattern expanded.
    pub fn resolve(&self, path: &FilePath) -> PathBuf {
        let (base, text) = self.split_base(path);
        normalize_path(&base, text)
    }

    pub(crate) fn is_folder(&self, command: &Command, operand: &Word) -> bool {
        if operand.text().ends_with('/') || matches!(operand.text(), "." | "..") {
            return true;
        }
        let Some(path) = command.path_of(operand) else { return false };
        let path = self.resolve(&path);
        self.world.roots().project.iter().any(|root| root.starts_with(&path))
            || self.world.disk().find(&path) == FileKind::Directory
    }

    /// Whether the operand is one of these paths, or a folder on the way to one from the project
    /// or the home.
    pub(crate) fn reaches(&self, command: &Command, operand: &Word, set: &PathSet) -> bool {
        let Some(path) = command.path_of(operand) else { return false };
        let (path, roots) = (self.resolve(&path), self.world.roots());
        if set.contains(&path, self.is_folder(command, operand), roots) {
            return true;
        }
        let is_top = roots.project.iter().chain(&roots.home).any(|top| top.starts_with(&path));
        let bases = set.bases(&path, roots);
        !is_top && bases.iter().any(|base| base.is_named && base.path.starts_with(&path))
    }

    /// Whether the command works only in folders that the script itself makes.
    pub(crate) fn is_scratch(&self, command: &Command, operands: &[Word]) -> bool {
        // An unknown operand is more likely a revision or a name than a path that leads elsewhere.
        let known = operands.iter().filter(|operand| !is_unknown(operand));
        let mut paths = Vec::from_iter(known.map(|operand| command.path_of(operand)));
        if paths.is_empty() || paths.len() < operands.len() {
            paths.push(command.directory());
        }
        paths.iter().all(|path| {
            path.as_ref().is_some_and(|path| self.is_in_new_folder(&self.resolve(path)))
        })
    }

    pub(crate) fn is_new_folder(&self, path: &Path) -> bool {
        self.new_folders().contains(path)
    }

    fn is_in_new_folder(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.is_new_folder(folder))
    }

    /// `git init` in a folder that exists makes nothing of what is in it.
    fn new_folders(&self) -> &HashSet<PathBuf> {
        self.new_folders.get_or_init(|| {
            let named = self.analysis.iter().flat_map(|analysis| &analysis.new_folders);
            let mut folders = HashSet::from_iter(named.map(|folder| self.resolve(folder)));
            folders.retain(|folder: &PathBuf| {
                !self.start.starts_with(folder)
                    && self.world.disk().find(folder) == FileKind::Nothing
            });
            folders
        })
    }

    /// The directory that the path starts from, and its text from there.
    pub(crate) fn split_base<'p>(&self, path: &'p FilePath) -> (PathBuf, &'p str) {
        if let Some(split) = self.split_inherited_base(path) {
            return split;
        }
        let base = match path.base {
            Base::Home => self.world.roots().home.first().unwrap_or(&self.start),
            Base::Top => self.world.roots().project.first().unwrap_or(&self.start),
            Base::Start => &self.start,
            Base::Root => Path::new("/"),
        };
        (base.into(), &path.text)
    }

    /// For `$NAME/rest`, where the script has not set the variable: its value, and the rest.
    fn split_inherited_base<'p>(&self, path: &'p FilePath) -> Option<(PathBuf, &'p str)> {
        let expansion = path.text.strip_prefix('$')?;
        let (name, rest) = match expansion.strip_prefix('{') {
            Some(braced) => braced.split_once('}')?,
            None => expansion.split_at(expansion.find('/').unwrap_or(expansion.len())),
        };
        if !(rest.is_empty() || rest.starts_with('/')) {
            return None;
        }
        // `${NAME:-default}` and `${NAME:?}` are the variable's value when it has one.
        let name = name.split(":-").next()?.split(":?").next()?;
        let value = PathBuf::from(self.world.variable(name)?);
        value.is_absolute().then_some((value, rest.trim_start_matches('/')))
    }
}

fn is_unknown(word: &Word) -> bool {
    word.text().starts_with(['$', '`']) && !word.text().contains('/')
}
