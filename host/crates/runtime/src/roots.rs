//! Finds the project that an event belongs to.

use std::env;
use std::path::PathBuf;

use style_engine::harness::HarnessSettings;
use style_engine::{Roots, normalize_path};
use style_store::checkouts::CheckoutFinder;
use style_store::{Home, Scope, ScopeData};
use style_sys::disk::real_path;
use style_sys::git::Checkout;

/// The bound project in the checkout at hand; in user scope, the enclosing work tree, else
/// where the session started if `cwd` is in there, else `cwd`.
pub fn project_root(
    home: &Home,
    scope: &Scope,
    cwd: Option<&str>,
    settings: &HarnessSettings,
    scope_data: &ScopeData,
) -> PathBuf {
    let own_dir = env::current_dir().unwrap_or_else(|_| "/".into());
    let cwd = normalize_path(&own_dir, cwd.unwrap_or_default());
    let started_in = settings.start_dir_variable.as_ref().and_then(env::var_os).map(PathBuf::from);
    let places = || [Some(&cwd), started_in.as_ref()].into_iter().flatten();
    let bound = match scope {
        Scope::User => None,
        Scope::Project(_) => (places().chain([&own_dir]))
            .find_map(|place| Some(CheckoutFinder::new(home, scope).nearest(place)?.root))
            .or_else(|| scope_data.roots.iter().find(|root| root.is_dir()).cloned()),
    };
    bound
        .or_else(|| Some(places().find_map(|place| Checkout::around(place))?.top))
        .or_else(|| started_in.clone().filter(|dir| cwd.starts_with(dir)))
        .unwrap_or(cwd)
}

pub fn all(project: PathBuf, home: &Home, scope_data: &ScopeData) -> Roots {
    let config = scope_data.harness_config.iter();
    Roots {
        harness_config: config.flat_map(|path| spellings(project.join(path))).collect(),
        project: spellings(project),
        home: spellings(home.user_home.clone()),
        style_home: spellings(home.root.clone()),
        checkouts: None,
    }
}

fn spellings(path: PathBuf) -> Vec<PathBuf> {
    let real = real_path(&path);
    if real == path { vec![path] } else { vec![path, real] }
}
