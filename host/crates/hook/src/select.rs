//! Finds the places whose rules apply to an event: where the session works, and the other checkouts
//! that hold a file of its call.

mod session;
mod touched_dirs;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

pub(crate) use session::SessionFinder;
use style_engine::{Event, EventContext};
use style_runtime::{FilesOnlyWorld, RuleLocation};
use style_store::checkouts::{CheckoutFinder, ProjectCheckout, ProjectFinder, sibling_worktrees};
use style_store::{HookScope, Installation, Scope};
pub(crate) use touched_dirs::TouchedDirs;

use crate::call::Call;
use crate::error::HookError;
use crate::rules::{ChangeCheck, Rules};

/// Rules, and where they are applied.
#[derive(Clone)]
pub(crate) struct LocatedRules {
    pub location: RuleLocation,
    pub rules: Rc<Rules>,
}

impl LocatedRules {
    pub(crate) fn scope(&self) -> &Scope {
        &self.location.place.scope
    }
}

/// A place that has rules for the event, loaded or not. If they cannot be loaded, those of the others still count.
pub(crate) struct Selection {
    pub scope: Scope,
    pub located_rules: Result<LocatedRules, HookError>,
}

/// How far the evaluation of an event has got.
pub(crate) struct Progress<'a> {
    pub event: &'a Event,
    pub is_refused: bool,
    pub evaluated: &'a [LocatedRules],
    /// The scopes that the other hook entry answers for.
    pub left_to_other_entry: &'a BTreeSet<Scope>,
    /// Known once a project's rules have been evaluated.
    pub touched_dirs: Option<TouchedDirs>,
}

pub(crate) struct Selector<'a> {
    call: &'a Call<'a>,
    projects: ProjectFinder<'a>,
}

impl<'a> Selector<'a> {
    pub(crate) fn new(call: &'a Call<'a>) -> Self {
        Self { call, projects: ProjectFinder::new(call.home()) }
    }

    /// One for each scope that this hook entry answers for and that has rules here.
    pub(crate) fn for_session(&mut self, event: &Event) -> Vec<Selection> {
        let finder = SessionFinder::new(self.call, event.cwd.as_deref());
        let check = if event.kind.has_tool() { ChangeCheck::Quick } else { ChangeCheck::Full };
        let mut selections = Vec::new();
        for scope in finder.scopes(&mut self.projects) {
            if let Some(located_rules) = finder.located_rules(&scope, check).transpose() {
                selections.push(Selection { scope, located_rules });
            }
        }
        selections
    }

    /// The rules of every scope where the session works, whichever hook answers for it: the projects'
    /// and then the user's. False if some could not be loaded.
    pub(crate) fn of_all_scopes(
        &mut self,
        event: &Event,
        own: &[LocatedRules],
    ) -> (Vec<LocatedRules>, bool) {
        let finder = SessionFinder::new(self.call, event.cwd.as_deref());
        let own = Vec::from_iter(own.iter().filter(|rules| rules.location.has_session));
        let mut scopes = finder.projects(&mut self.projects);
        for scope in own.iter().map(|rules| rules.scope()).chain([&Scope::User]) {
            if !scopes.contains(scope) {
                scopes.push(scope.clone());
            }
        }
        let (mut all, mut is_complete) = (Vec::new(), true);
        for scope in scopes {
            if let Some(&rules) = own.iter().find(|rules| *rules.scope() == scope) {
                all.push(rules.clone());
                continue;
            }
            match finder.located_rules(&scope, ChangeCheck::Quick) {
                // A repository that the user has never approved gets no say through the user's hook.
                Ok(found) => all.extend(
                    found.filter(|found| scope == Scope::User || found.rules.status.is_approved),
                ),
                Err(_) => is_complete = false,
            }
        }
        (all, is_complete)
    }

    /// One for each checkout with rules that holds a file of the call, and has not been evaluated.
    pub(crate) fn for_touched_files(&mut self, progress: Progress) -> Vec<Selection> {
        if progress.event.tool.is_none() || progress.is_refused {
            return Vec::new();
        }
        let mut selections = Vec::new();
        for checkout in self.touched_checkouts(progress) {
            let scope = checkout.place.scope.clone();
            let located_rules = match self.call.loader.rules(&checkout.place, ChangeCheck::Quick) {
                Ok(Some(rules)) => {
                    let location = RuleLocation::of_touched_files(self.call.home(), checkout);
                    Ok(LocatedRules { location, rules })
                }
                Ok(None) => continue,
                Err(error) => Err(error),
            };
            selections.push(Selection { scope, located_rules });
        }
        selections
    }

    fn touched_checkouts(&mut self, progress: Progress) -> Vec<ProjectCheckout> {
        let (home, hook_scope) = (self.call.home(), &self.call.request.scope);
        let mut touched = match (progress.touched_dirs, hook_scope) {
            (Some(touched), _) => touched,
            (None, HookScope::One(_)) => return Vec::new(),
            (None, HookScope::Projects) => {
                let world = FilesOnlyWorld::new(home);
                TouchedDirs::of(&EventContext::new(progress.event, &world, false))
            }
        };
        if touched.deletes_a_directory() {
            touched.add_if_deleted(self.known_checkout_roots());
        }

        let mut checkouts = Vec::new();
        for located_rules in progress.evaluated {
            let Some(single) = &located_rules.location.checkout else { continue };
            if touched.deletes_a_directory() {
                touched.add_if_deleted(sibling_worktrees(&single.checkout.real_root));
            }
            checkouts.extend(single.others_around(touched.dirs()));
        }
        if *hook_scope == HookScope::Projects {
            for scope in self.projects.around(touched.dirs().map(PathBuf::from)) {
                let is_done = progress.left_to_other_entry.contains(&scope)
                    || progress
                        .evaluated
                        .iter()
                        .any(|located_rules| *located_rules.scope() == scope);
                if !is_done {
                    let finder = CheckoutFinder::new(home, &scope);
                    checkouts.extend(touched.dirs().flat_map(|dir| finder.all_around(dir)));
                }
            }
        }
        let mut seen = BTreeSet::new();
        checkouts.retain(|found| seen.insert((found.place.scope.clone(), found.real_root.clone())));
        checkouts
    }

    fn known_checkout_roots(&self) -> Vec<PathBuf> {
        let installations = match &self.call.request.scope {
            HookScope::One(scope) => Installation::all_of(self.call.home(), scope),
            HookScope::Projects => Installation::all(self.call.home()),
        };
        installations.into_iter().map(|installation| installation.record.root).collect()
    }
}
