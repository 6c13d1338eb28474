//! The settings that make it unsafe to approve a git command which only looks.

use style_sys::git::{Checkout, GitError};
use style_text::secrets::has_credential;

use super::read_only::ReadOnlyGit;

/// `git status` starts it when it refreshes the index.
const HOOK: &str = "post-index-change";

pub(super) fn with_program(
    git: &ReadOnlyGit,
    checkout: &Checkout,
) -> Result<Vec<String>, GitError> {
    let mut found = Vec::new();
    // Nearly no repository has one at all, which spares a second call of git.
    if git.settings()?.iter().any(|(name, _)| names_a_program(name)) {
        found = git.local_names()?;
        found.retain(|name| names_a_program(name));
    }
    let hooks = git
        .setting("core.hookspath")?
        .map_or(checkout.common_dir().join("hooks"), |path| checkout.top.join(path));
    found.extend(hooks.join(HOOK).exists().then(|| HOOK.into()));
    Ok(found)
}

fn names_a_program(name: &str) -> bool {
    matches!(name, "core.fsmonitor" | "diff.external" | "diff.submodule" | "log.showsignature")
        || (name.starts_with("gpg.") && name.ends_with(".program"))
        || (name.starts_with("diff.")
            && (name.ends_with(".command") || name.ends_with(".textconv")))
        || (name.starts_with("filter.") && !name.starts_with("filter.lfs."))
}

pub(super) fn with_credential(git: &ReadOnlyGit) -> Result<Vec<String>, GitError> {
    let settings = git.settings()?.iter();
    let found = settings.filter(|(name, value)| {
        has_credential(value) || has_credential(name) || name.ends_with(".extraheader")
    });
    Ok(found
        .map(|(name, _)| name.split('.').next().unwrap_or_default().to_owned() + ".*")
        .collect())
}
