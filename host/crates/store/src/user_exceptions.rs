//! The exceptions that a project's file makes to the user's own rules. Each holds while it is in the
//! file, and once the user has approved it.

use std::path::Path;

use style_package::Override;

use crate::project::ProjectFile;
use crate::{Approvals, Home, Scope};

/// Each by `package/rule`, where the rule may be `*`.
pub fn in_force(home: &Home, root: &Path) -> Vec<(String, Override)> {
    let Ok(Some(file)) = ProjectFile::read(root) else { return Vec::new() };
    let mut written =
        Vec::from_iter(file.overrides.exceptions().map(|(rule, changes)| (rule, changes.clone())));
    if !written.is_empty() {
        let approvals = Approvals::read(home, &Scope::User, &[]);
        written.retain(|(rule, changes)| approvals.has_exception(root, rule, changes));
    }
    written
}

/// Whether an override under this name is about `rule`.
pub fn is_about(name: &str, rule: &str) -> bool {
    name == rule
        || name.strip_suffix(Override::ALL_RULES).is_some_and(|package| rule.starts_with(package))
}
