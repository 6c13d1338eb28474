//! What about a change the user has yet to agree to.

use std::path::{Path, PathBuf};

use style_store::InstalledPackage;
use style_sys::git::Checkout;
use style_text::list;

use super::{Change, Workspace};

impl Change {
    /// Each package, with what it was before.
    pub fn package_pairs(
        &self,
    ) -> impl Iterator<Item = (Option<&InstalledPackage>, &InstalledPackage)> {
        self.after.packages.iter().map(|package| (self.before.package(&package.name), package))
    }

    pub fn removed(&self) -> impl Iterator<Item = &InstalledPackage> {
        self.before.packages.iter().filter(|package| self.after.package(&package.name).is_none())
    }

    /// What would run that this user has not yet allowed. A command whose scripts have changed is
    /// a new command.
    pub fn new_commands(&self) -> Vec<&String> {
        let mut commands = Vec::new();
        for (earlier, package) in self.package_pairs() {
            let known = earlier.filter(|earlier| scripts(earlier) == scripts(package));
            let is_new = |command: &&String| {
                known.is_none_or(|known| !known.approved.contains(*command))
                    && !self.approvals.has_command(package, command)
            };
            commands.extend(package.approved.iter().filter(is_new));
        }
        commands
    }

    /// Whether there is more to it than edits to the ordinary rules of a linked package, and than
    /// what has been approved in another checkout.
    pub fn needs_approval(&self) -> bool {
        let mut edits = self.edits.files.iter().filter(|edit| edit.needs_approval);
        let is_wiring_approved = self.is_approved_elsewhere();
        !self.questions.is_empty()
            || !self.new_commands().is_empty()
            || edits.any(|edit| !(is_wiring_approved && self.is_in_checkout(&edit.path)))
            || self.removed().next().is_some()
            || !self.package_pairs().all(|(earlier, now)| {
                earlier.is_some_and(|earlier| is_routine(earlier, now))
                    || self.is_known(earlier, now)
            })
    }

    /// Refusals that end although no edit to a linked package explains it.
    pub(super) fn ask_about_losses(&mut self, workspace: &Workspace) {
        let mut released = self.released_refusals(&workspace.registry);
        released.retain(|name| {
            let package = name.split_once('/').and_then(|(package, _)| self.after.package(package));
            package.is_none_or(|package| !package.follows_source)
        });
        if !released.is_empty() {
            self.questions
                .push(format!("These will no longer refuse as they did: {}.", list(released)));
        }
        for former in &self.neighbours.replaced {
            let names = list(former.lock.packages.iter().map(|package| &package.name));
            self.questions.push(format!(
                "The project's id has changed. What it had under the old one goes: {names}."
            ));
        }
    }

    fn is_known(&self, earlier: Option<&InstalledPackage>, package: &InstalledPackage) -> bool {
        self.approvals.has_content(package)
            && package.fails_closed == earlier.is_some_and(|earlier| earlier.fails_closed)
    }

    /// Whether this checkout only catches up with others, so that its wiring is no news either.
    fn is_approved_elsewhere(&self) -> bool {
        let is_first = !self.stored.record.is_synced;
        let mut new = self
            .package_pairs()
            .filter(|(earlier, now)| is_first || *earlier != Some(now))
            .peekable();
        new.peek().is_some()
            && new.all(|(earlier, now)| {
                self.is_known(earlier, now)
                    || earlier.is_some_and(|one| is_first && is_routine(one, now))
            })
    }

    fn is_in_checkout(&self, path: &Path) -> bool {
        self.stored.place.root.as_ref().is_some_and(|root| {
            path.starts_with(root)
                || Checkout::around(root).is_some_and(|own| path.starts_with(own.common_dir()))
        })
    }
}

fn is_routine(earlier: &InstalledPackage, package: &InstalledPackage) -> bool {
    let edited = InstalledPackage {
        version: package.version.clone(),
        approved: package.approved.clone(),
        snapshot: package.snapshot.clone(),
        inventory: package.inventory.clone(),
        follows_source: package.follows_source,
        ..earlier.clone()
    };
    *package == *if package.is_pinned { earlier } else { &edited }
}

fn scripts(package: &InstalledPackage) -> Vec<(&PathBuf, &String)> {
    package.inventory.iter().flat_map(|inventory| inventory.scripts()).collect()
}
