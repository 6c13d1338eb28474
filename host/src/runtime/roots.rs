//! Finds the project that an event belongs to.

use std::env;
use std::path::{Path, PathBuf};

use crate::disk::real_path;
use crate::engine::{Roots, fold};
use crate::git::Checkout;
use crate::harness::Traits;
use crate::store::{Home, Scope, Surroundings, project};

/// The bound project in the checkout at hand; in user scope, the enclosing work tree, else
/// where the session started if `cwd` is in there, else `cwd`.
pub fn project_root(
    scope: &Scope,
    cwd: Option<&str>,
    traits: &Traits,
    surroundings: &Surroundings,
) -> PathBuf {
    let own_dir = env::current_dir().unwrap_or_else(|_| "/".into());
    let cwd = fold(&own_dir, cwd.unwrap_or_default());
    let started_in = traits.start_dir_variable.as_ref().and_then(env::var_os).map(PathBuf::from);
    let places = || [Some(&cwd), started_in.as_ref()].into_iter().flatten();
    let bound = match scope {
        Scope::User => None,
        Scope::Project(id) => (places().chain([&own_dir]))
            .find_map(|place| checkout_of(id, place, surroundings))
            .or_else(|| surroundings.roots.iter().find(|root| root.is_dir()).cloned()),
    };
    bound
        .or_else(|| Some(places().find_map(|place| Checkout::around(place))?.top))
        .or_else(|| started_in.clone().filter(|dir| cwd.starts_with(dir)))
        .unwrap_or(cwd)
}

fn checkout_of(id: &str, place: &Path, surroundings: &Surroundings) -> Option<PathBuf> {
    let marked = place.ancestors().find(|dir| project::has_id(dir, id));
    let here = Checkout::around(place);
    // A worktree lacks the project's file until that is committed, and may lie inside the project.
    let worktree = here
        .filter(|here| marked.is_none_or(|marked| !marked.starts_with(&here.top)))
        .and_then(|here| {
            surroundings.roots.iter().find_map(|root| {
                let known = Checkout::around(root)
                    .filter(|known| known.common_dir() == here.common_dir())?;
                Some(fold(&here.top, root.strip_prefix(&known.top).ok()?))
            })
        });
    worktree.or(marked.map(PathBuf::from))
}

pub fn all(project: PathBuf, home: &Home, surroundings: &Surroundings) -> Roots {
    let config = surroundings.harness_config.iter();
    Roots {
        harness_config: config.flat_map(|path| spellings(project.join(path))).collect(),
        project: spellings(project),
        home: spellings(home.user_home.clone()),
        style_home: spellings(home.root.clone()),
        checkouts: None,
    }
}

pub(super) fn spellings(path: PathBuf) -> Vec<PathBuf> {
    let real = real_path(&path);
    if real == path { vec![path] } else { vec![path, real] }
}
