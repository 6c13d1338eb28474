//! Whether a repository is safe to look at.

use std::path::Path;

use style_shell::read_only::RepositoryUse;

use super::{Checked, NotReadOnly, ReadOnly};
use crate::git::{GitQuery, WorkTree};
use crate::{FileKind, normalize_path};

impl ReadOnly<'_> {
    pub(super) fn check_repository(&self, usage: &RepositoryUse, directory: &Path) -> Checked {
        // A bare repository can be committed, with settings that run a program.
        let mut folders = directory
            .ancestors()
            .take_while(|folder| self.world.roots().in_project(folder).is_some());
        if folders.any(|folder| self.world.disk().find(&folder.join("HEAD")) == FileKind::File) {
            return Err(NotReadOnly::Repository("a bare repository".into()));
        }
        let Some(tree) = WorkTree::around(directory, self.world) else { return Ok(()) };
        self.check_settings(&tree, GitQuery::SettingsWithProgram)?;
        if usage.shows_remotes {
            self.check_settings(&tree, GitQuery::SettingsWithCredential)?;
        }
        if !usage.shows_content {
            return Ok(());
        }
        let are_paths =
            !usage.pathspecs.iter().any(|pathspec| pathspec.contains([':', '*', '?', '[', '\\']));
        let shown = Vec::from_iter(
            usage
                .pathspecs
                .iter()
                .filter(|_| are_paths)
                .map(|path| normalize_path(directory, path)),
        );
        for file in tree
            .files(GitQuery::Tracked)
            .map_err(|error| NotReadOnly::Repository(error.to_string()))?
        {
            if shown.is_empty() || shown.iter().any(|path| file.starts_with(path)) {
                self.check_name(&file)?;
            }
        }
        Ok(())
    }

    pub(super) fn check_settings(&self, tree: &WorkTree, query: GitQuery) -> Checked {
        match tree.names(query).as_deref() {
            Ok([]) => Ok(()),
            Ok([first, ..]) => Err(NotReadOnly::Repository(first.clone())),
            Err(error) => Err(NotReadOnly::Repository(error.to_string())),
        }
    }
}
