//! Whether a repository is safe to look at.

use std::path::Path;

use style_shell::read_only::RepositoryUse;

use super::{Checked, NotReadOnly, ReadOnly};
use crate::git::{GitQuery, WorkTree};

const MAX_REPOSITORIES: usize = 32;

impl ReadOnly<'_> {
    pub(super) fn check_repository(&self, usage: &RepositoryUse, directory: &Path) -> Checked {
        // A bare repository can be committed, with settings that run a program.
        if self.folders_around(directory).any(|folder| self.has_file(&folder.join("HEAD"))) {
            return Err(NotReadOnly::Repository("a bare repository".into()));
        }
        let Some(tree) = WorkTree::around(directory, self.world) else { return Ok(()) };
        self.check_settings(&tree, GitQuery::SettingsWithProgram)?;
        if usage.shows_remotes {
            self.check_settings(&tree, GitQuery::SettingsWithCredential)?;
        }
        let Some(arguments) = &usage.listing else { return Ok(()) };
        let shown = tree.names(GitQuery::Listed { directory, arguments });
        for name in shown.map_err(|error| NotReadOnly::Repository(error.to_string()))? {
            // `git grep` puts the revision in front.
            for path in [name.as_str(), name.split_once(':').map_or("", |(_, path)| path)] {
                self.check_name(&tree.top.join(path.trim_start_matches('\n')))?;
            }
        }
        Ok(())
    }

    /// Those of its submodules too, which git enters.
    pub(super) fn check_settings(&self, tree: &WorkTree, query: GitQuery) -> Checked {
        let mut pending = vec![tree.clone()];
        for _ in 0..MAX_REPOSITORIES {
            let Some(tree) = pending.pop() else { return Ok(()) };
            match tree.names(query).as_deref() {
                Ok([]) => pending.extend(tree.submodules()),
                Ok([first, ..]) => return Err(NotReadOnly::Repository(first.clone())),
                Err(error) => return Err(NotReadOnly::Repository(error.to_string())),
            }
        }
        Err(NotReadOnly::Repository("too many submodules".into()))
    }
}
