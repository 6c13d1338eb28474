//! What about a change the user has yet to agree to.

use std::path::PathBuf;

use super::Change;
use crate::store::Installed;

impl Change {
    /// Each package, with what it was before.
    pub fn pairs(&self) -> impl Iterator<Item = (Option<&Installed>, &Installed)> {
        self.after.packages.iter().map(|package| (self.before.package(&package.name), package))
    }

    pub fn removed(&self) -> impl Iterator<Item = &Installed> {
        self.before.packages.iter().filter(|package| self.after.package(&package.name).is_none())
    }

    /// What would run that this user has not yet allowed. A command whose scripts have changed is
    /// a new command.
    pub fn new_commands(&self) -> Vec<&String> {
        let mut commands = Vec::new();
        for (earlier, package) in self.pairs() {
            let known = earlier.filter(|earlier| scripts(earlier) == scripts(package));
            let is_new =
                |command: &&String| known.is_none_or(|known| !known.approved.contains(*command));
            commands.extend(package.approved.iter().filter(is_new));
        }
        commands
    }

    /// Whether there is more to it than edits to the ordinary rules of a linked package.
    pub fn needs_approval(&self) -> bool {
        let is_routine = |earlier: &Installed, package: &Installed| {
            let edited = Installed {
                version: package.version.clone(),
                approved: package.approved.clone(),
                snapshot: package.snapshot.clone(),
                inventory: package.inventory.clone(),
                ..earlier.clone()
            };
            *package == *if package.is_pinned { earlier } else { &edited }
        };
        !self.questions.is_empty()
            || !self.new_commands().is_empty()
            || self.edits.files.iter().any(|edit| edit.needs_approval)
            || self.removed().next().is_some()
            || !self
                .pairs()
                .all(|(earlier, now)| earlier.is_some_and(|earlier| is_routine(earlier, now)))
    }
}

fn scripts(package: &Installed) -> Vec<(&PathBuf, &String)> {
    package.inventory.iter().flat_map(|inventory| inventory.scripts()).collect()
}
