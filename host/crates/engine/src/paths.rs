//! Sets of paths in gitignore syntax, as in `paths` and the `glob` operator.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{PathSetError, Pattern, Roots, normalize_path};

/// The last pattern that matches a path decides. With only negated ones, all else is in the set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PathSet(Vec<Line>);

/// A place under which all of one pattern's matches lie.
pub(crate) struct PatternBase {
    pub path: PathBuf,
    /// False for a pattern such as `*.sql`, which says nothing about where its files are.
    pub is_named: bool,
}

impl PathSet {
    pub fn push(&mut self, source: &str) -> Result<(), PathSetError> {
        self.0.push(Line::parse(source)?);
        Ok(())
    }

    pub(crate) fn remove(&mut self, other: &Self) {
        self.0.extend(other.0.iter().map(|line| Line { negated: true, ..line.clone() }));
    }

    /// The same patterns for one project alone, whose root has these spellings.
    pub(crate) fn bound_to(mut self, root: &[PathBuf]) -> Self {
        for line in self.0.iter_mut().filter(|line| line.start == Anchor::Project) {
            (line.start, line.root) = (Anchor::OneProject, root.into());
        }
        self
    }

    /// For an approval: other repositories do not count, and what lies outside the project has to
    /// be named.
    pub(crate) fn contains_for_certain(&self, path: &Path, roots: &Roots) -> bool {
        includes(&self.0, &roots.project, path, false, roots)
            && (self.including_patterns().next().is_some() || roots.in_project(path).is_some())
    }

    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.patterns().map(Pattern::source)
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.0.iter().map(|line| &line.pattern)
    }

    /// Those that are not negated.
    pub(crate) fn including_patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.0.iter().filter(|line| !line.negated).map(|line| &line.pattern)
    }

    pub fn has_negation(&self) -> bool {
        self.0.iter().any(|line| line.negated)
    }

    /// Whether some pattern is taken from a project's root.
    pub fn starts_in_project(&self) -> bool {
        self.0.iter().any(|line| matches!(line.start, Anchor::Project | Anchor::HarnessConfig))
    }

    pub fn names_harness_config(&self) -> bool {
        self.0.iter().any(|line| line.start == Anchor::HarnessConfig)
    }

    /// `path` is absolute and normalized. A directory stands for the files in it.
    pub fn contains(&self, path: &Path, is_directory: bool, roots: &Roots) -> bool {
        let dir = if is_directory { path } else { path.parent().unwrap_or(path) };
        if let Some(checkouts) = &roots.checkouts
            && checkouts.belongs_to_another(dir, self.starts_in_project())
        {
            return false;
        }
        let projects = self.project_roots_around(dir, is_directory, roots);
        if projects.is_empty() {
            return includes(&self.0, &roots.project, path, is_directory, roots);
        }
        projects.chunks(1).any(|project| includes(&self.0, project, path, is_directory, roots))
    }

    /// Another repository has a say on its files, but not on itself: agents make scratch clones,
    /// and delete them or their `.git` again.
    fn project_roots_around(&self, dir: &Path, is_whole: bool, roots: &Roots) -> Vec<PathBuf> {
        if !self.starts_in_project() {
            return Vec::new();
        }
        let mut projects = Vec::new();
        for checkout in roots.checkouts_around(dir) {
            let root = checkout.root;
            if checkout.is_related
                || !((is_whole && dir == root) || dir.starts_with(root.join(".git")))
            {
                projects.push(root);
            }
        }
        projects
    }

    /// For each pattern, the places under which all of its matches in `directory` lie.
    pub(crate) fn bases(&self, directory: &Path, roots: &Roots) -> Vec<PatternBase> {
        let checkouts = if self.starts_in_project() { roots.checkouts.as_ref() } else { None };
        let mut projects = self.project_roots_around(directory, true, roots);
        if let Some(checkouts) = checkouts {
            projects.extend(checkouts.inside(directory));
        }
        projects.extend(roots.project.iter().cloned());
        projects.sort();
        projects.dedup();

        let mut bases = Vec::new();
        for line in self.0.iter().filter(|line| !line.negated) {
            for start in line.starts(&projects, roots).iter() {
                let path = normalize_path(start, &line.fixed);
                let root = projects.iter().rfind(|root| start.starts_with(root));
                let may_be_there = match (checkouts, root) {
                    (Some(checkouts), Some(root)) => checkouts.may_have(root, &path),
                    _ => true,
                };
                let names_a_place = line.start != Anchor::Project || !line.fixed.is_empty();
                bases.push(PatternBase { path, is_named: may_be_there && names_a_place });
            }
        }
        bases
    }

    /// Whether the patterns at the end take out all that is in this directory.
    pub(crate) fn excludes_all_in(&self, directory: &Path, roots: &Roots) -> bool {
        let count = self.0.iter().rev().take_while(|line| line.negated).count();
        let exclusions = &self.0[self.0.len() - count..];
        let mut projects = self.project_roots_around(directory, false, roots);
        if projects.is_empty() {
            projects.clone_from(&roots.project);
        }
        !exclusions.is_empty()
            && !projects.is_empty()
            && !projects.chunks(1).any(|root| includes(exclusions, root, directory, true, roots))
    }
}

/// `project` holds the spellings of one project's root.
fn includes(
    lines: &[Line],
    project: &[PathBuf],
    path: &Path,
    is_directory: bool,
    roots: &Roots,
) -> bool {
    for line in lines.iter().rev() {
        let starts = line.starts(project, roots);
        if starts.iter().any(|start| line.matches_from(start, path, is_directory)) {
            return !line.negated;
        }
    }
    lines.iter().all(|line| line.negated)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Line {
    negated: bool,
    start: Anchor,
    pattern: Pattern,
    /// The leading components that hold no wildcard.
    fixed: String,
    /// For [`Anchor::OneProject`].
    root: Vec<PathBuf>,
}

/// Where a pattern starts from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Anchor {
    Project,
    OneProject,
    FileSystem,
    Home,
    StyleHome,
    HarnessConfig,
}

impl Line {
    fn parse(source: &str) -> Result<Self, PathSetError> {
        let text = source.strip_prefix('!').unwrap_or(source);
        if text.is_empty() {
            return Err(PathSetError::Empty);
        }
        let (start, glob) = split_anchor(text);
        let only_below = glob.ends_with('/');
        let glob = glob.trim_end_matches('/');
        let is_at_any_depth = start == Anchor::Project && !glob.contains('/');
        let glob = glob.strip_prefix("./").unwrap_or(glob).trim_start_matches('/');
        if glob.split('/').any(|component| component == "..") {
            return Err(PathSetError::ParentDirectory);
        }
        let glob = match glob {
            "" | "." => "**".into(),
            _ if is_at_any_depth => format!("**/{glob}"),
            _ => glob.to_owned(),
        };
        let fixed = glob.split('/').take_while(|step| !step.contains(['*', '?', '[', '{', '\\']));
        Ok(Self {
            negated: source.starts_with('!'),
            start,
            pattern: Pattern::tree(source, &glob, only_below && glob != "**")?,
            fixed: Vec::from_iter(fixed).join("/"),
            root: Vec::new(),
        })
    }

    fn starts<'a>(&'a self, project: &'a [PathBuf], roots: &'a Roots) -> Cow<'a, [PathBuf]> {
        match self.start {
            Anchor::Project => project.into(),
            Anchor::OneProject => self.root.as_slice().into(),
            Anchor::Home => roots.home.as_slice().into(),
            Anchor::StyleHome => roots.style_home.as_slice().into(),
            Anchor::HarnessConfig => roots.harness_config_with(project).into(),
            Anchor::FileSystem => vec!["/".into()].into(),
        }
    }

    fn matches_from(&self, start: &Path, path: &Path, is_directory: bool) -> bool {
        let Ok(rest) = path.strip_prefix(start) else {
            return false;
        };
        let slash = if is_directory { "/" } else { "" };
        self.pattern.is_match(&format!("{}{slash}", rest.to_string_lossy())) == Ok(true)
    }
}

fn split_anchor(text: &str) -> (Anchor, &str) {
    let (first, rest) = text.split_once('/').unwrap_or((text, ""));
    match first {
        "" if rest.starts_with('/') => (Anchor::FileSystem, rest),
        "~" => (Anchor::Home, rest),
        "@style-home" => (Anchor::StyleHome, rest),
        "@harness-config" => (Anchor::HarnessConfig, rest),
        _ => (Anchor::Project, text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_start_from_their_anchor_and_the_last_match_decides() {
        let roots =
            Roots { project: vec!["/p".into()], home: vec!["/h".into()], ..Roots::default() };
        for (sources, inside, outside) in [
            ("*.rs", "/p/a/b.rs", "/q/b.rs"),
            ("/a", "/p/a/b", "/p/b/a"),
            ("a/", "/p/b/a/c", "/p/a"),
            ("~/.ssh", "/h/.ssh/key", "/p/.ssh/key"),
            ("//etc/*", "/etc/hosts", "/p/etc/hosts"),
            ("src !*.md", "/p/src/a.rs", "/p/src/a.md"),
            ("!*.md src", "/p/src/a.md", "/p/a.rs"),
            ("!*.md", "/p/a.rs", "/p/a.md"),
        ] {
            let mut paths = PathSet::default();
            for source in sources.split(' ') {
                paths.push(source).unwrap();
            }
            assert!(paths.contains(Path::new(inside), false, &roots), "{sources}");
            assert!(!paths.contains(Path::new(outside), false, &roots), "{sources}");
        }
    }

    #[test]
    fn a_pattern_that_can_never_match_is_refused() {
        assert_eq!(PathSet::default().push("!"), Err(PathSetError::Empty));
        assert_eq!(PathSet::default().push("a/../b"), Err(PathSetError::ParentDirectory));
        assert!(matches!(PathSet::default().push("[a"), Err(PathSetError::Glob(_))));
    }
}
