//! Sets of paths in gitignore syntax, as in `paths` and the `glob` operator.

use std::borrow::Cow;
use std::fmt::Debug;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{PathSetError, Pattern};

/// The places that a pattern can start from. Each has its spellings: as given, and with symlinks
/// followed where that differs.
#[derive(Debug, Clone, Default)]
pub struct Roots {
    /// The checkout that the session works in.
    pub project: Vec<PathBuf>,
    pub home: Vec<PathBuf>,
    pub style_home: Vec<PathBuf>,
    pub harness_config: Vec<PathBuf>,
    /// Without it, `project` is the only checkout.
    pub checkouts: Option<Arc<dyn Checkouts>>,
}

/// Finds the checkouts that a file is judged against, which need not be the session's.
pub trait Checkouts: Debug + Send + Sync {
    /// Those at or above this directory, innermost first.
    fn around(&self, dir: &Path) -> Vec<EnclosingCheckout>;

    /// The roots of the project's other checkouts that lie in this directory.
    fn inside(&self, _dir: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether a place in this checkout has to be taken as there. In the session's own it always does.
    fn may_have(&self, root: &Path, place: &Path) -> bool;

    /// Whether the files in this directory are left to the rules of another checkout.
    fn is_judged_elsewhere(&self, _dir: &Path, _starts_in_project: bool) -> bool {
        false
    }
}

/// A checkout that holds a file.
#[derive(Debug, Clone, PartialEq)]
pub struct EnclosingCheckout {
    pub root: PathBuf,
    /// Whether it is a checkout of the session's project, or of a project around that.
    pub is_related: bool,
}

impl Roots {
    /// The path from the project's root, if it is inside.
    pub fn in_project<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        self.project.iter().find_map(|root| path.strip_prefix(root).ok())
    }

    /// The path as rules see it: from the root of the project's checkout that holds it, else
    /// absolute.
    pub fn display(&self, path: &Path) -> String {
        let holder = self
            .holders(path.parent().unwrap_or(path))
            .into_iter()
            .find(|holder| holder.is_related);
        let in_holder = holder.and_then(|holder| path.strip_prefix(holder.root).ok());
        in_holder.or(self.in_project(path)).unwrap_or(path).to_string_lossy().into()
    }

    /// With the same files of these other checkouts as the session's own has.
    fn harness_config_with(&self, checkouts: &[PathBuf]) -> Vec<PathBuf> {
        let own = self.harness_config.iter().filter_map(|file| self.in_project(file));
        let others = checkouts.iter().filter(|root| !self.project.contains(root));
        let theirs = own.flat_map(|file| others.clone().map(move |root| root.join(file)));
        self.harness_config.iter().cloned().chain(theirs).collect()
    }

    fn holders(&self, dir: &Path) -> Vec<EnclosingCheckout> {
        self.checkouts.as_ref().map_or(Vec::new(), |checkouts| checkouts.around(dir))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Start {
    Project,
    FileSystem,
    Home,
    StyleHome,
    HarnessConfig,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Line {
    negated: bool,
    start: Start,
    pattern: Pattern,
    /// The leading components that hold no wildcard.
    fixed: String,
}

/// The last pattern that matches a path decides. With only negated ones, all else is in the set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PathSet(Vec<Line>);

impl PathSet {
    pub fn push(&mut self, source: &str) -> Result<(), PathSetError> {
        let (negated, text) = source.strip_prefix('!').map_or((false, source), |rest| (true, rest));
        let (start, glob) = split_start(text)?;
        let only_below = glob.ends_with('/');
        let glob = glob.trim_end_matches('/');
        let floats = start == Start::Project && !glob.contains('/');
        let glob = glob.strip_prefix("./").unwrap_or(glob).trim_start_matches('/');
        if glob.split('/').any(|component| component == "..") {
            return Err(PathSetError::ParentDirectory);
        }
        let glob = match glob {
            "" | "." => "**".into(),
            _ if floats => format!("**/{glob}"),
            _ => glob.to_owned(),
        };
        let is_fixed = |component: &&str| !component.contains(['*', '?', '[', '{', '\\']);
        self.0.push(Line {
            negated,
            start,
            pattern: Pattern::tree(source, &glob, only_below && glob != "**")?,
            fixed: glob.split('/').take_while(is_fixed).collect::<Vec<_>>().join("/"),
        });
        Ok(())
    }

    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|line| line.pattern.source())
    }

    /// `path` is absolute and folded. A directory stands for the files in it.
    pub fn contains(&self, path: &Path, is_directory: bool, roots: &Roots) -> bool {
        let dir = path.parent().filter(|_| !is_directory).unwrap_or(path);
        let checkouts = roots.checkouts.as_ref();
        if checkouts.is_some_and(|all| all.is_judged_elsewhere(dir, self.starts_in_project())) {
            return false;
        }
        let holders = self.holders(dir, is_directory, roots);
        if holders.is_empty() {
            return self.contains_from(&roots.project, path, is_directory, roots);
        }
        holders.chunks(1).any(|project| self.contains_from(project, path, is_directory, roots))
    }

    /// Whether some pattern is taken from a project's root.
    pub fn starts_in_project(&self) -> bool {
        self.0.iter().any(|line| matches!(line.start, Start::Project | Start::HarnessConfig))
    }

    /// Another repository has a say on its files, but not on itself: agents make scratch clones,
    /// and delete them or their `.git` again.
    fn holders(&self, dir: &Path, is_whole: bool, roots: &Roots) -> Vec<PathBuf> {
        if !self.starts_in_project() {
            return Vec::new();
        }
        let is_itself =
            |root: &Path| (is_whole && dir == root) || dir.starts_with(root.join(".git"));
        let holders = roots.holders(dir).into_iter();
        holders.filter(|one| one.is_related || !is_itself(&one.root)).map(|one| one.root).collect()
    }

    fn contains_from(
        &self,
        project: &[PathBuf],
        path: &Path,
        is_directory: bool,
        roots: &Roots,
    ) -> bool {
        let matches = |line: &&Line| {
            line.starts(project, roots).iter().any(|start| {
                path.strip_prefix(start).is_ok_and(|rest| {
                    let slash = if is_directory { "/" } else { "" };
                    let rest = format!("{}{slash}", rest.to_string_lossy());
                    line.pattern.is_match(&rest) == Ok(true)
                })
            })
        };
        match self.0.iter().rev().find(matches) {
            Some(line) => !line.negated,
            None => self.0.iter().all(|line| line.negated),
        }
    }

    /// For each pattern, the places under which all of its matches in `directory` lie.
    pub(super) fn homes(&self, directory: &Path, roots: &Roots) -> Vec<Home> {
        let mut projects = self.holders(directory, true, roots);
        let checkouts = roots.checkouts.as_ref().filter(|_| self.starts_in_project());
        projects.extend(checkouts.iter().flat_map(|all| all.inside(directory)));
        projects.extend(roots.project.iter().cloned());
        projects.sort();
        projects.dedup();
        let mut homes: Vec<Home> = Vec::new();
        for line in self.0.iter().filter(|line| !line.negated) {
            for start in line.starts(&projects, roots).iter() {
                let path = normalize_path(start, &line.fixed);
                let root = projects.iter().rfind(|root| start.starts_with(root));
                let may_be_there =
                    checkouts.zip(root).is_none_or(|(all, root)| all.may_have(root, &path));
                let is_named =
                    may_be_there && (line.start != Start::Project || !line.fixed.is_empty());
                homes.push(Home { path, is_named });
            }
        }
        homes
    }

    /// Each pattern, and whether it takes files out again.
    pub(super) fn patterns(&self) -> impl Iterator<Item = (&Pattern, bool)> {
        self.0.iter().map(|line| (&line.pattern, line.negated))
    }

    /// Whether the patterns at the end take out all that is in this directory.
    pub(super) fn excludes_all_in(&self, directory: &Path, roots: &Roots) -> bool {
        let last = self.0.iter().rev().take_while(|line| line.negated);
        let last = Self(last.cloned().collect());
        let mut projects = self.holders(directory, false, roots);
        if projects.is_empty() {
            projects.clone_from(&roots.project);
        }
        !last.0.is_empty()
            && !projects.is_empty()
            && projects
                .chunks(1)
                .all(|project| !last.contains_from(project, directory, true, roots))
    }

    pub fn names_harness_config(&self) -> bool {
        self.0.iter().any(|line| line.start == Start::HarnessConfig)
    }
}

pub(super) struct Home {
    pub path: PathBuf,
    /// False for a pattern such as `*.sql`, which says nothing about where its files are.
    pub is_named: bool,
}

impl Line {
    fn starts<'a>(&self, project: &'a [PathBuf], roots: &'a Roots) -> Cow<'a, [PathBuf]> {
        match self.start {
            Start::Project => project.into(),
            Start::Home => roots.home.as_slice().into(),
            Start::StyleHome => roots.style_home.as_slice().into(),
            Start::HarnessConfig => roots.harness_config_with(project).into(),
            Start::FileSystem => vec!["/".into()].into(),
        }
    }
}

fn split_start(text: &str) -> Result<(Start, &str), PathSetError> {
    let (first, rest) = text.split_once('/').unwrap_or((text, ""));
    Ok(match first {
        _ if text.is_empty() => return Err(PathSetError::Empty),
        "" if rest.starts_with('/') => (Start::FileSystem, rest),
        "~" => (Start::Home, rest),
        "@style-home" => (Start::StyleHome, rest),
        "@harness-config" => (Start::HarnessConfig, rest),
        _ => (Start::Project, text),
    })
}

/// `path` taken against `base`, with `.` and `..` folded away.
pub fn normalize_path(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut folded = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(folded.pop()),
            other => folded.push(other),
        }
    }
    folded
}
