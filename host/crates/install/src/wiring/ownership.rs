//! Which of the commands in a hook file this change may replace or remove. The others serve
//! another scope, home, checkout or user.

use std::path::Path;

use style_engine::harness::Layout;
use style_store::{HookScope, Scope};
use style_sys::disk::real_path;

use super::Wiring;
use crate::files::instructions::is_of_any;
use crate::wired_command::WiredCommand;

impl Wiring<'_> {
    /// For a file of this scope's own layout.
    pub(super) fn is_ours(&self, wired: &WiredCommand, file: &Path, layout: &Layout) -> bool {
        if wired.harness != self.harness_id() {
            return false;
        }
        match (&wired.scope, self.workspace.root()) {
            (HookScope::One(Scope::User), None) => true,
            (HookScope::Projects, None) => self.is_unused_entry_for_projects(wired, layout),
            (HookScope::One(scope @ Scope::Project(_)), Some(root)) => {
                !self.is_for_teammates(wired)
                    && !self.is_for_other_checkout(wired, scope, file, root)
            }
            _ => false,
        }
    }

    /// For the user's own hook file, when the scope is a project.
    pub(super) fn is_ours_in_user_file(
        &self,
        wired: &WiredCommand,
        profile: &Layout,
        wants_entry_for_projects: bool,
    ) -> bool {
        match &wired.scope {
            HookScope::Projects if wants_entry_for_projects => self.is_entry_for_projects(wired),
            HookScope::Projects => self.is_unused_entry_for_projects(wired, profile),
            HookScope::One(scope) => {
                let mut others = self.other_checkouts.of_project(scope);
                let others_fail_closed =
                    others.any(|other| other.lock.fails_closed(self.harness_id()));
                wired.fails_closed
                    && *scope == self.workspace.scope()
                    && (self.fails_closed || !others_fail_closed)
            }
        }
    }

    fn is_entry_for_projects(&self, wired: &WiredCommand) -> bool {
        wired.is_for_projects_of(&self.workspace.home) && wired.harness == self.harness_id()
    }

    fn is_unused_entry_for_projects(&self, wired: &WiredCommand, profile: &Layout) -> bool {
        self.is_entry_for_projects(wired)
            && !self.other_checkouts.use_profile(self.harness_id(), profile)
    }

    fn is_for_teammates(&self, wired: &WiredCommand) -> bool {
        match &wired.native_hook {
            Some(name) => is_of_any(name, self.unapproved_packages),
            None => self.serves_teammates && self.plan.is_none() && !wired.fails_closed,
        }
    }

    /// A project's files hold one project, even if its id has changed, unless a link shares them.
    fn is_for_other_checkout(
        &self,
        wired: &WiredCommand,
        scope: &Scope,
        file: &Path,
        root: &Path,
    ) -> bool {
        let sharing = self.other_checkouts.sharing(self.harness_id(), file);
        let is_shared = sharing.iter().any(|other| other.place.scope == *scope);
        if *scope == self.workspace.scope() {
            return is_shared && !self.is_still_wanted(wired);
        }
        let under_former_id = &self.other_checkouts.under_former_id;
        let is_former_id = under_former_id.iter().any(|former| former.place.scope == *scope);
        is_shared || !(is_former_id || real_path(file).starts_with(root))
    }

    fn is_still_wanted(&self, wired: &WiredCommand) -> bool {
        let Some(plan) = self.plan else { return false };
        match &wired.native_hook {
            Some(name) => plan.native_hooks.iter().any(|hook| hook.name() == *name),
            None => self.fails_closed || !wired.fails_closed,
        }
    }
}
