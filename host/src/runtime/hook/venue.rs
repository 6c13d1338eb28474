//! Finds the places whose rules apply to an event: where the session works, and where the files lie
//! that its call touches.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use super::Call;
use super::rules::Rules;
use crate::engine::{Access, Subject, fold};
use crate::runtime::Venue;
use crate::store::checkouts::{self, Finder, Located, Projects};
use crate::store::{HookScope, Installation, Place, Scope, project};

/// The directories in which a call reads or writes, and the paths that it deletes.
#[derive(Default)]
pub struct Reach {
    pub dirs: BTreeSet<PathBuf>,
    deleted: Vec<PathBuf>,
}

impl Reach {
    pub fn of(subject: &Subject) -> Self {
        let mut reach = Self::default();
        for touch in subject.event.tool.iter().flat_map(|_| &subject.touches().files) {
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

    /// Adds the worktrees of this checkout that lie in a folder which is deleted.
    pub fn include_worktrees_of(&mut self, real_root: &Path) {
        if !self.deleted.is_empty() {
            let is_deleted = |root: &PathBuf| self.deleted.iter().any(|dir| root.starts_with(dir));
            self.dirs.extend(checkouts::siblings(real_root).into_iter().filter(is_deleted));
        }
    }
}

impl Call<'_> {
    /// Where the session is, where it started, and where we were started.
    fn whereabouts(&self, cwd: Option<&str>) -> impl Iterator<Item = PathBuf> {
        let own = env::current_dir().unwrap_or_else(|_| "/".into());
        let cwd = fold(&own, cwd.unwrap_or_default());
        let start = std::iter::once_with(|| self.parts.start_dir()).flatten();
        let own = Some(own).filter(|own| *own != cwd);
        [cwd].into_iter().chain(start).chain(own)
    }

    /// The scopes that this entry answers for in this session.
    pub(super) fn scopes(&self, cwd: Option<&str>, projects: &mut Projects) -> Vec<Scope> {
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
    ) -> Result<Option<(Venue, Rc<Rules>)>> {
        let home = &self.request.home;
        if *scope == Scope::User {
            return Ok(self.parts.rules(&Place::USER, depth)?.map(|rules| (Venue::USER, rules)));
        }
        let mut unapproved = None;
        for checkout in self.checkouts(scope, cwd) {
            let Some(rules) = self.parts.rules(&checkout.place, depth)? else { continue };
            let found = (Venue::in_checkout(home, checkout, true), rules);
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
    ) -> impl Iterator<Item = Located> {
        let finder = Finder::new(&self.request.home, scope);
        let mut found = self.whereabouts(cwd).filter_map(move |dir| finder.nearest(&dir));
        let first = found.next().or_else(|| self.any_checkout(scope, cwd));
        first.into_iter().chain(found)
    }

    /// A project's own entry is called from outside it once the agent has left, or if another
    /// project shares its hook file.
    fn any_checkout(&self, scope: &Scope, cwd: Option<&str>) -> Option<Located> {
        if self.request.scope == HookScope::Projects {
            return None;
        }
        let home = &self.request.home;
        let mut own = Installation::all_of(home, scope);
        own.retain(Installation::is_in_use);
        let first = own.iter().min_by_key(|one| !one.record.is_synced)?;
        let start = self.whereabouts(cwd).take(2).last()?;
        let in_another = project::enclosing(&start).map(project::ids_in).unwrap_or_default();
        let is_known = |id: &String| home.scope_dir(&Scope::Project(id.clone())).is_dir();
        (!in_another.iter().any(is_known)).then(|| Located::at(scope, first.root()))
    }
}
