//! Finds the places whose rules apply to an event: where the session works, and where the files lie
//! that its call touches.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use style_engine::{Access, EventContext, normalize_path};
use style_runtime::RuleSite;
use style_store::checkouts::{CheckoutFinder, ProjectCheckout, ProjectFinder};
use style_store::{HookScope, Installation, Place, Scope, project};

use super::Call;
use super::rules::Rules;

/// The directories in which a call reads or writes, and the paths that it deletes.
#[derive(Default)]
pub(crate) struct Reach {
    pub dirs: BTreeSet<PathBuf>,
    deleted: Vec<PathBuf>,
}

impl Reach {
    pub(crate) fn of(cx: &EventContext) -> Self {
        let mut reach = Self::default();
        for touch in cx.event.tool.iter().flat_map(|_| &cx.touched_files().files) {
            reach.dirs.extend(
                [&touch.path, &touch.real]
                    .into_iter()
                    .filter_map(|path| path.parent().map(PathBuf::from)),
            );
            if touch.access.contains(&Access::Delete) && touch.real.is_dir() {
                reach.dirs.insert(touch.real.clone());
                reach.deleted.push(touch.real.clone());
            }
        }
        reach
    }

    /// Adds those of these checkouts that lie in a folder which is deleted.
    pub(crate) fn include_deleted<I: IntoIterator<Item = PathBuf>>(
        &mut self,
        roots: impl FnOnce() -> I,
    ) {
        if !self.deleted.is_empty() {
            let is_deleted = |root: &PathBuf| self.deleted.iter().any(|dir| root.starts_with(dir));
            self.dirs.extend(roots().into_iter().filter(is_deleted));
        }
    }
}

impl Call<'_> {
    /// Where the session is, where it started, and where we were started.
    fn whereabouts(&self, cwd: Option<&str>) -> impl Iterator<Item = PathBuf> {
        let own = env::current_dir().unwrap_or_else(|_| "/".into());
        let cwd = normalize_path(&own, cwd.unwrap_or_default());
        let start = std::iter::once_with(|| self.parts.start_dir()).flatten();
        let own = Some(own).filter(|own| *own != cwd);
        [cwd].into_iter().chain(start).chain(own)
    }

    /// The scopes that this entry answers for in this session.
    pub(super) fn scopes(&self, cwd: Option<&str>, projects: &mut ProjectFinder) -> Vec<Scope> {
        match &self.request.scope {
            HookScope::One(scope) => vec![scope.clone()],
            HookScope::Projects => projects.around(self.whereabouts(cwd)),
        }
    }

    /// Where the session works, as far as this scope goes. `None` if it has no rules there.
    pub(super) fn session_venue(
        &self,
        scope: &Scope,
        cwd: Option<&str>,
        depth: usize,
    ) -> Result<Option<(RuleSite, Rc<Rules>)>> {
        let home = &self.request.home;
        if *scope == Scope::User {
            return Ok(self.parts.rules(&Place::USER, depth)?.map(|rules| (RuleSite::USER, rules)));
        }
        let mut unapproved = None;
        for checkout in self.checkouts(scope, cwd) {
            let Some(rules) = self.parts.rules(&checkout.place, depth)? else { continue };
            let found = (RuleSite::in_checkout(home, checkout, true), rules);
            // An agent must not leave its checks behind by entering a copy that has none.
            if found.1.summary.is_approved {
                return Ok(Some(found));
            }
            unapproved.get_or_insert(found);
        }
        Ok(unapproved)
    }

    /// The checkouts that the session could be in, the likeliest first.
    pub(super) fn checkouts(
        &self,
        scope: &Scope,
        cwd: Option<&str>,
    ) -> impl Iterator<Item = ProjectCheckout> {
        let (home, own) = (&self.request.home, scope.clone());
        let mut found = self
            .whereabouts(cwd)
            .flat_map(move |dir| CheckoutFinder::new(home, &own).outwards(&dir));
        let first = found.next().or_else(|| self.any_checkout(scope, cwd));
        first.into_iter().chain(found)
    }

    /// A project's own entry is called from outside it once the agent has left, or if another
    /// project shares its hook file.
    fn any_checkout(&self, scope: &Scope, cwd: Option<&str>) -> Option<ProjectCheckout> {
        if self.request.scope == HookScope::Projects {
            return None;
        }
        let mut own = Installation::all_of(&self.request.home, scope);
        own.retain(Installation::is_in_use);
        let first = own.iter().min_by_key(|one| !one.record.is_synced)?;
        (!self.started_in_another_project(scope, cwd))
            .then(|| ProjectCheckout::at(scope, first.root()))
    }

    pub(super) fn started_in_another_project(&self, scope: &Scope, cwd: Option<&str>) -> bool {
        let start = self.whereabouts(cwd).take(2).last();
        let ids = start.as_deref().and_then(project::enclosing).map(project::ids_in);
        let scopes: Vec<Scope> = ids.into_iter().flatten().map(Scope::Project).collect();
        !scopes.contains(scope)
            && scopes.iter().any(|other| self.request.home.scope_dir(other).is_dir())
    }
}
