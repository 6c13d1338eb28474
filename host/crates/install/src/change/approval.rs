//! What about a change the user has yet to agree to.

use std::path::{Path, PathBuf};

use style_store::InstalledPackage;
use style_sys::git::Checkout;
use style_text::list;

use super::Change;
use crate::workspace::Workspace;

impl Change {
    /// Each package, after what it was before.
    pub fn package_pairs(
        &self,
    ) -> impl Iterator<Item = (Option<&InstalledPackage>, &InstalledPackage)> {
        self.after.packages.iter().map(|package| (self.before.package(&package.name), package))
    }

    /// The packages that the change uninstalls.
    pub fn removed(&self) -> impl Iterator<Item = &InstalledPackage> {
        self.before.packages.iter().filter(|package| self.after.package(&package.name).is_none())
    }

    /// What would run that this user has not yet allowed. A command whose scripts have changed is
    /// a new command.
    pub fn new_commands(&self) -> Vec<&String> {
        let mut commands = Vec::new();
        for (earlier, package) in self.package_pairs() {
            let with_same_scripts = earlier.filter(|earlier| scripts(earlier) == scripts(package));
            for command in &package.approved {
                if with_same_scripts.is_none_or(|earlier| !earlier.approved.contains(command))
                    && !self.approvals.has_command(package, command)
                {
                    commands.push(command);
                }
            }
        }
        commands
    }

    /// Whether there is more to it than edits to the ordinary rules of a linked package, and than
    /// what has been approved in another checkout.
    pub fn needs_approval(&self) -> bool {
        !self.questions.is_empty()
            || !self.new_commands().is_empty()
            || self.has_unapproved_edit()
            || self.removed().next().is_some()
            || !self.package_pairs().all(|(earlier, package)| {
                is_routine(earlier, package) || self.is_approved_elsewhere(earlier, package)
            })
    }

    /// Refusals that end although no edit to a linked package explains it.
    pub(super) fn ask_about_losses(&mut self, workspace: &Workspace) {
        let mut released = self.released_refusals(&workspace.registry);
        released.retain(|rule| !self.is_of_followed_source(rule));
        if !released.is_empty() {
            let rules = list(released);
            self.questions.push(format!("These will no longer refuse as they did: {rules}."));
        }
        for former in &self.other_checkouts.under_former_id {
            let names = list(former.lock.packages.iter().map(|package| &package.name));
            self.questions.push(format!(
                "The project's id has changed. What it had under the old one goes: {names}."
            ));
        }
    }

    /// `rule` is `package/id`.
    fn is_of_followed_source(&self, rule: &str) -> bool {
        let Some((package, _)) = rule.split_once('/') else { return false };
        self.after.package(package).is_some_and(|package| package.follows_source)
    }

    fn has_unapproved_edit(&self) -> bool {
        let only_catches_up = self.only_catches_up();
        let mut edits = self.edits.files.iter().filter(|edit| edit.needs_approval);
        edits.any(|edit| !(only_catches_up && self.is_in_checkout(&edit.path)))
    }

    fn is_approved_elsewhere(
        &self,
        earlier: Option<&InstalledPackage>,
        package: &InstalledPackage,
    ) -> bool {
        let failed_closed = earlier.is_some_and(|earlier| earlier.fails_closed);
        self.approvals.has_content(package) && package.fails_closed == failed_closed
    }

    /// Whether this checkout only catches up with others, so that its wiring is no news either.
    fn only_catches_up(&self) -> bool {
        let is_first_sync = !self.stored.record.is_synced;
        let new: Vec<_> = (self.package_pairs())
            .filter(|(earlier, package)| is_first_sync || *earlier != Some(package))
            .collect();
        !new.is_empty()
            && new.into_iter().all(|(earlier, package)| {
                self.is_approved_elsewhere(earlier, package)
                    || (is_first_sync && is_routine(earlier, package))
            })
    }

    /// Git's own directory counts as part of the checkout.
    fn is_in_checkout(&self, path: &Path) -> bool {
        let Some(root) = &self.stored.place.root else { return false };
        path.starts_with(root)
            || Checkout::around(root)
                .is_some_and(|checkout| path.starts_with(checkout.common_dir()))
    }
}

/// Whether the package is as it was, or is linked and differs only in what its source says.
fn is_routine(earlier: Option<&InstalledPackage>, package: &InstalledPackage) -> bool {
    let Some(earlier) = earlier else { return false };
    if package.is_pinned {
        return package == earlier;
    }
    let edited = InstalledPackage {
        version: package.version.clone(),
        approved: package.approved.clone(),
        snapshot: package.snapshot.clone(),
        inventory: package.inventory.clone(),
        follows_source: package.follows_source,
        ..earlier.clone()
    };
    *package == edited
}

/// Each with its digest.
fn scripts(package: &InstalledPackage) -> Vec<(&PathBuf, &String)> {
    package.inventory.iter().flat_map(|inventory| inventory.scripts()).collect()
}
