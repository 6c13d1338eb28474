//! Finds the project and the checkout in which a session works.

use std::path::PathBuf;
use std::{env, iter};

use style_engine::normalize_path;
use style_runtime::RuleLocation;
use style_store::checkouts::{CheckoutFinder, ProjectCheckout, ProjectFinder};
use style_store::{HookScope, Installation, Place, Scope, project};

use super::LocatedRules;
use crate::call::Call;
use crate::error::HookError;
use crate::rules::ChangeCheck;

pub(crate) struct SessionFinder<'a> {
    call: &'a Call<'a>,
    /// The event's, where there is an event.
    cwd: Option<&'a str>,
}

impl<'a> SessionFinder<'a> {
    pub(crate) fn new(call: &'a Call<'a>, cwd: Option<&'a str>) -> Self {
        Self { call, cwd }
    }

    /// The scopes that this hook entry answers for in this session.
    pub(crate) fn scopes(&self, projects: &mut ProjectFinder) -> Vec<Scope> {
        match &self.call.request.scope {
            HookScope::One(scope) => vec![scope.clone()],
            HookScope::Projects => self.projects(projects),
        }
    }

    pub(crate) fn projects(&self, finder: &mut ProjectFinder) -> Vec<Scope> {
        finder.around(self.session_dirs())
    }

    /// The scope's rules where the session works. `None` if it has none there.
    pub(crate) fn located_rules(
        &self,
        scope: &Scope,
        check: ChangeCheck,
    ) -> Result<Option<LocatedRules>, HookError> {
        let loader = &self.call.loader;
        if *scope == Scope::User {
            let rules = loader.rules(&Place::USER, check)?;
            return Ok(rules.map(|rules| LocatedRules { location: RuleLocation::USER, rules }));
        }
        let mut first_unapproved = None;
        for checkout in self.checkouts(scope) {
            let Some(rules) = loader.rules(&checkout.place, check)? else { continue };
            let location = RuleLocation::of_session(self.call.home(), checkout);
            // An agent must not leave its checks behind by entering a copy that has none.
            if rules.status.is_approved {
                return Ok(Some(LocatedRules { location, rules }));
            }
            first_unapproved.get_or_insert(LocatedRules { location, rules });
        }
        Ok(first_unapproved)
    }

    /// Where the session most likely is, found without loading any rules.
    pub(crate) fn likeliest_place(&self, scope: &Scope) -> Option<Place> {
        match scope {
            Scope::User => Some(Place::USER),
            Scope::Project(_) => Some(self.checkouts(scope).next()?.place),
        }
    }

    /// True if a symlink has given another of the user's projects this one's hook file too.
    pub(crate) fn started_in_another_project(&self, scope: &Scope) -> bool {
        let Some(start_dir) = self.session_dirs().take(2).last() else { return false };
        let Some(root) = project::enclosing(&start_dir) else { return false };
        let scopes = Vec::from_iter(project::ids_in(root).into_iter().map(Scope::Project));
        !scopes.contains(scope)
            && scopes.iter().any(|other| self.call.home().scope_dir(other).is_dir())
    }

    /// Where the session is, where it started, and where this process was started. The second
    /// takes a call of the codec, so it is looked up only if the first has not been enough.
    fn session_dirs(&self) -> impl Iterator<Item = PathBuf> {
        let process_dir = env::current_dir().unwrap_or_else(|_| "/".into());
        let cwd = normalize_path(&process_dir, self.cwd.unwrap_or_default());
        let start_dir = iter::once_with(|| self.call.loader.start_dir()).flatten();
        let process_dir = if process_dir == cwd { None } else { Some(process_dir) };
        [cwd].into_iter().chain(start_dir).chain(process_dir)
    }

    /// The checkouts that the session could be in, the likeliest first.
    fn checkouts(&self, scope: &Scope) -> impl Iterator<Item = ProjectCheckout> {
        let home = self.call.home();
        let mut around_session = self
            .session_dirs()
            .flat_map(move |dir| CheckoutFinder::new(home, scope).outwards(&dir));
        let first = around_session.next().or_else(|| self.checkout_left_behind(scope));
        first.into_iter().chain(around_session)
    }

    /// A project's own hook entry is still called once the agent has left the project.
    fn checkout_left_behind(&self, scope: &Scope) -> Option<ProjectCheckout> {
        if self.call.request.scope == HookScope::Projects {
            return None;
        }
        let installations = Installation::all_of(self.call.home(), scope);
        let in_use = installations.iter().filter(|installation| installation.is_in_use());
        let best = in_use.min_by_key(|installation| !installation.record.is_synced)?;
        if self.started_in_another_project(scope) {
            return None;
        }
        Some(ProjectCheckout::at(scope, best.root()))
    }
}
