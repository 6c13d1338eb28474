//! Surroundings with no rules in them, for finding out which files a call touches.

use style_engine::{
    AssistantText, CheckResult, CheckRun, Disk, Effort, PredicateResult, PredicateRun, Roots,
    Session, World,
};
use style_store::Home;

use crate::RealDisk;

pub struct EmptyWorld<'a> {
    home: &'a Home,
    roots: Roots,
}

impl<'a> EmptyWorld<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self { home, roots: Roots { home: vec![home.user_home.clone()], ..Roots::default() } }
    }
}

impl World for EmptyWorld<'_> {
    fn harness_name(&self) -> &str {
        ""
    }

    fn harness_version(&self) -> Option<String> {
        None
    }

    fn model(&self) -> Result<Option<String>, String> {
        Ok(None)
    }

    fn provider(&self) -> Result<Option<String>, String> {
        Ok(None)
    }

    fn effort(&self) -> Result<Option<Effort>, String> {
        Ok(None)
    }

    fn roots(&self) -> &Roots {
        &self.roots
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.home.variable(name)
    }

    fn disk(&self) -> &dyn Disk {
        &RealDisk
    }

    fn check(&self, _: &CheckRun) -> CheckResult {
        CheckResult::Skipped
    }

    fn predicate(&self, _: &PredicateRun) -> Result<PredicateResult, String> {
        Ok(PredicateResult { holds: None, message: None })
    }

    fn new_words(&self) -> Result<AssistantText, String> {
        Ok(AssistantText::default())
    }

    fn is_muted(&self, _: &str, _: bool) -> bool {
        false
    }

    fn with_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<(), String> {
        update(&mut Session::default());
        Ok(())
    }
}
