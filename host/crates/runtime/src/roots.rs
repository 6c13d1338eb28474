//! Finds the project that an event belongs to.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};

use style_engine::harness::HarnessSettings;
use style_engine::{Roots, normalize_path};
use style_store::checkouts::CheckoutFinder;
use style_store::{Home, Scope, ScopeData};
use style_sys::disk::real_path;
use style_sys::git::Checkout;

/// The bound project in the checkout at hand. In user scope, the enclosing work tree, else where
/// the session started if `cwd` is in there, else `cwd`.
pub fn project_root(
    home: &Home,
    scope: &Scope,
    cwd: Option<&str>,
    settings: &HarnessSettings,
    scope_data: &ScopeData,
) -> PathBuf {
    let process_dir = env::current_dir().unwrap_or_else(|_| "/".into());
    let cwd = normalize_path(&process_dir, cwd.unwrap_or_default());
    let start_dir = settings.start_dir_variable.as_ref().and_then(env::var_os).map(PathBuf::from);
    let session_dirs = Vec::from_iter([&cwd].into_iter().chain(&start_dir));

    if let Scope::Project(_) = scope {
        let finder = CheckoutFinder::new(home, scope);
        for dir in session_dirs.iter().copied().chain([&process_dir]) {
            if let Some(checkout) = finder.nearest(dir) {
                return checkout.root;
            }
        }
        if let Some(root) = scope_data.roots.iter().find(|root| root.is_dir()) {
            return root.clone();
        }
    }
    if let Some(checkout) = session_dirs.iter().find_map(|dir| Checkout::around(dir)) {
        return checkout.top;
    }
    start_dir.filter(|dir| cwd.starts_with(dir)).unwrap_or(cwd)
}

/// The places that paths start from, in this project.
pub fn all(project: PathBuf, home: &Home, scope_data: &ScopeData) -> Roots {
    Roots {
        harness_config: harness_config(&project, home, scope_data),
        project: spellings(project),
        home: spellings(home.user_home.clone()),
        style_home: spellings(home.root.clone()),
        checkouts: None,
    }
}

/// Few of the harnesses are on any one machine. One look at a folder that is not there settles all
/// of its files.
fn harness_config(project: &Path, home: &Home, scope_data: &ScopeData) -> Vec<PathBuf> {
    let mut has_folder = HashMap::new();
    let mut files = Vec::new();
    let tops = [project, &home.user_home].map(|top| (top, real_path(top)));
    for file in scope_data.harness_config.iter().map(|path| project.join(path)) {
        if let Some((top, real_top)) = tops.iter().find(|(top, _)| file.starts_with(top))
            && let Ok(rest) = file.strip_prefix(top)
            && let Some(folder) = rest.iter().next().map(|name| top.join(name))
            && !*has_folder.entry(folder).or_insert_with_key(|dir| dir.symlink_metadata().is_ok())
        {
            files.extend((real_top != top).then(|| real_top.join(rest)));
            files.push(file);
        } else {
            files.extend(spellings(file));
        }
    }
    files
}

/// The path, and where it leads if that differs.
fn spellings(path: PathBuf) -> Vec<PathBuf> {
    let real = real_path(&path);
    if real == path { vec![path] } else { vec![path, real] }
}
