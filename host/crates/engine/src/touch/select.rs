//! The touched files that one rule is about.

use std::collections::HashSet;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::folder::Folder;
use super::literals::{needles_of_all, needles_of_paths};
use super::{Access, Disk, Extent, FileKind, MAX_WALK, TouchedFile, TouchedFiles};
use crate::judge::IncompleteCall;
use crate::literals::rarity;
use crate::pattern::ranges;
use crate::pattern::ranges::Start;
use crate::{Condition, Field, PathSet, Roots, When, World};

/// What a rule looks for.
pub(crate) struct Search<'a> {
    pub paths: &'a PathSet,
    pub access: &'a [Access],
    pub when: &'a When,
    pub world: &'a dyn World,
    /// False for a directory in which no file could meet the conditions, which is then not opened.
    pub may_hold_a_match: &'a dyn Fn(&TouchedFile) -> bool,
}

type Visit<'a> = dyn FnMut(&TouchedFile) -> ControlFlow<()> + 'a;

impl TouchedFiles {
    pub fn select(
        &self,
        paths: &PathSet,
        access: &[Access],
        when: &When,
        world: &dyn World,
    ) -> TouchedFiles {
        let mut files = Vec::new();
        let search = Search { paths, access, when, world, may_hold_a_match: &|_| true };
        let incomplete = self.search(&search, &mut |file| {
            files.push(file.clone());
            ControlFlow::Continue(())
        });
        TouchedFiles { files, incomplete, ..TouchedFiles::default() }
    }

    /// Shows `visit` each file until it has seen enough. Returns why there may have been more.
    pub(crate) fn search(&self, search: &Search, visit: &mut Visit) -> Option<IncompleteCall> {
        let of_paths = needles_of_paths(search.paths);
        let inner_needles = [of_paths.clone(), needles_of_all(&search.when.conditions)];
        let mut searcher = Searcher {
            touches: self,
            search,
            visit,
            inner_needles: inner_needles.into_iter().flatten().max_by_key(|set| rarity(set)),
            incomplete: self.incomplete.clone(),
        };
        let positions = match of_paths {
            Some(literals) => self.candidates(&literals, search),
            None => (0..self.files.len()).collect(),
        };
        let named = positions.into_iter().map(|at| &self.files[at]);
        let mut wanted =
            named.chain(&self.searched_for_deletion).filter(|touch| search.wants(touch));
        _ = wanted.try_for_each(|touch| searcher.each_case(touch));
        searcher.incomplete
    }

    /// The files that go with the call's directories or come with them, and each directory that
    /// has more than `most` entries.
    pub(crate) fn contents(&self, most: usize, disk: &dyn Disk) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let (mut files, mut large) = (Vec::new(), Vec::new());
        for directory in self.files.iter().chain(&self.searched_for_deletion) {
            let Some(listed) = directory.listed() else { continue };
            let folder = match directory.extent {
                Extent::Filtered(_) => self.folders.get(listed, disk),
                _ => Rc::new(Folder::list(listed, most, disk)),
            };
            if folder.is_cut {
                large.push(directory.path.clone());
                continue;
            }
            let inside = (0..folder.entries.len()).filter(|at| !folder.entries[*at].is_directory);
            let inside = inside.map(|at| folder.path(at)).filter(|path| directory.takes(path));
            files.extend(inside.map(|path| directory.path.join(path)));
        }
        (files, large)
    }
}

impl Search<'_> {
    fn wants(&self, touch: &TouchedFile) -> bool {
        touch.access.iter().any(|one| self.access.contains(one))
    }

    /// A directory can stand for its files, unless the rule looks at each one.
    fn looks_at_files(&self) -> bool {
        let differs_by_file = |leaf: &&Condition| matches!(leaf, Condition::Field(field, _) if field.is_of_file() && *field != Field::FileInProject);
        self.when.has_check() || self.when.leaves().iter().any(differs_by_file)
    }

    /// The paths that one with ranges stands for, as far as the rule can tell them apart.
    fn cases(&self, path: &Path) -> Result<Vec<PathBuf>, crate::MatchError> {
        let text = path.to_string_lossy();
        let mut patterns = Vec::from_iter(self.paths.patterns().map(|(one, _)| one.clone()));
        for leaf in self.when.leaves() {
            if let Condition::Field(Field::FilePath, test) = leaf {
                patterns.extend(test.patterns()?);
            }
        }
        let cases = ranges::cases(&text, &Vec::from_iter(&patterns), Start::AnyDirectory)?;
        let cases = Vec::from_iter(cases.iter().map(|case| PathBuf::from(&**case)));
        // What a check or a plugin can tell apart is not known.
        if self.when.runs_code()
            && cases.iter().any(|case| self.paths.contains(case, false, self.world.roots()))
        {
            return Ok(ranges::every_case(&text)?.into_iter().map(PathBuf::from).collect());
        }
        Ok(cases)
    }
}

struct Searcher<'a, 'visit> {
    touches: &'a TouchedFiles,
    search: &'a Search<'a>,
    visit: &'a mut Visit<'visit>,
    /// A file in a directory can meet the rule only if some name in its path has one of these.
    inner_needles: Option<Vec<String>>,
    incomplete: Option<IncompleteCall>,
}

impl Searcher<'_, '_> {
    fn each_case(&mut self, touch: &TouchedFile) -> ControlFlow<()> {
        if !touch.has_range {
            return self.examine(touch);
        }
        let disk = self.search.world.disk();
        let real = Some(&touch.real).filter(|real| **real != touch.path);
        for spelling in [&touch.path].into_iter().chain(real) {
            let cases = self.search.cases(spelling).unwrap_or_else(|why| {
                IncompleteCall::of_limit(why.to_string()).add_to(&mut self.incomplete);
                Vec::new()
            });
            for path in cases {
                // One that exists is among the touched files by itself.
                if self.search.when.runs_code() && disk.find(&path) != FileKind::Nothing {
                    continue;
                }
                self.examine(&TouchedFile {
                    real: path.clone(),
                    path,
                    has_range: false,
                    ..touch.clone()
                })?;
            }
        }
        ControlFlow::Continue(())
    }

    fn examine(&mut self, touch: &TouchedFile) -> ControlFlow<()> {
        let Search { paths, world, may_hold_a_match, .. } = self.search;
        let must_walk = match touch.extent {
            Extent::File | Extent::Searched => false,
            Extent::Removed => {
                self.search.looks_at_files()
                    && world.disk().find(&touch.real) == FileKind::Directory
            }
            Extent::FilledFrom(_) | Extent::Filtered(_) => true,
        };
        let is_futile = touch.listed().is_some() && !may_hold_a_match(touch);
        if (!must_walk || is_futile) && touch.is_among(paths, world.roots()) {
            return (self.visit)(touch);
        }
        match touch.listed() {
            Some(listed) if !is_futile => self.look_inside(touch, listed, must_walk),
            _ => ControlFlow::Continue(()),
        }
    }

    fn look_inside(
        &mut self,
        directory: &TouchedFile,
        listed: &Path,
        must_walk: bool,
    ) -> ControlFlow<()> {
        let Search { paths, world, .. } = self.search;
        let homes = paths.homes(&directory.real, world.roots());
        let spellings = [&directory.path, &directory.real];
        let below = |home: &'_ Path| {
            spellings.iter().find_map(|own| Some(home.strip_prefix(own).ok()?.to_owned()))
        };
        let is_within = |home: &Path| spellings.iter().any(|own| own.starts_with(home));
        if !homes.is_empty()
            && !homes.iter().any(|home| is_within(&home.path) || below(&home.path).is_some())
        {
            return ControlFlow::Continue(());
        }
        // A pattern that names a place in the directory settles it, with no walk.
        let named = homes.iter().filter(|home| home.is_named && !must_walk);
        let named: Vec<PathBuf> = named.filter_map(|home| below(&home.path)).collect();
        if !named.is_empty() {
            return named
                .iter()
                .try_for_each(|rest| (self.visit)(&directory.child(rest, world.disk())));
        }
        if self.excludes(directory, Path::new("")) {
            return ControlFlow::Continue(());
        }
        let folder = self.touches.folders.get(listed, world.disk());
        if folder.is_cut {
            let why = format!("the call's directories hold more than {MAX_WALK} files");
            IncompleteCall::of_limit(why).add_to(&mut self.incomplete);
        }
        self.each_file(directory, &folder)
    }

    fn each_file(&mut self, directory: &TouchedFile, folder: &Folder) -> ControlFlow<()> {
        let Search { paths, world, .. } = self.search;
        let has_negation = paths.patterns().any(|(_, is_negated)| is_negated);
        let mut included = HashSet::new();
        let mut next = 0;
        for at in self.candidates(directory, folder).into_iter().flatten() {
            if at < next || folder.entries[at].is_directory {
                continue;
            }
            next = at + 1;
            let unseen =
                folder.parents(at).take_while(|parent| has_negation && included.insert(*parent));
            let mut outermost_first = Vec::from_iter(unseen).into_iter().rev();
            if let Some(parent) =
                outermost_first.find(|it| self.excludes(directory, &folder.path(*it)))
            {
                next = folder.entries[parent].end;
                continue;
            }
            let relative = folder.path(at);
            if !directory.takes(&relative) {
                continue;
            }
            let file = directory.child(&relative, world.disk());
            if file.is_among(paths, world.roots()) && self.search.wants(&file) {
                (self.visit)(&file)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Runs of entries, ordered by their starts.
    fn candidates(&self, directory: &TouchedFile, folder: &Folder) -> Vec<Range<usize>> {
        let own = format!("{}/{}", directory.path.display(), directory.real.display());
        match &self.inner_needles {
            Some(literals) if !literals.iter().any(|needle| own.contains(needle)) => {
                let found = folder.names.containing(literals.iter().map(String::as_str));
                found.into_iter().map(|at| at..folder.entries[at].end).collect()
            }
            _ => std::iter::once(0..folder.entries.len()).collect(),
        }
    }

    fn excludes(&self, directory: &TouchedFile, relative: &Path) -> bool {
        let Search { paths, world, .. } = self.search;
        [&directory.path, &directory.real]
            .iter()
            .all(|top| paths.excludes_all_in(&joined(top, relative), world.roots()))
    }
}

fn joined(directory: &Path, relative: &Path) -> PathBuf {
    directory.components().chain(relative.components()).collect()
}

impl TouchedFile {
    fn is_among(&self, paths: &PathSet, roots: &Roots) -> bool {
        let is_directory = self.extent != Extent::File;
        paths.contains(&self.path, is_directory, roots)
            || (self.real != self.path && paths.contains(&self.real, is_directory, roots))
    }

    /// The directory whose listing says which files are touched.
    pub(super) fn listed(&self) -> Option<&Path> {
        match &self.extent {
            Extent::File | Extent::Searched => None,
            Extent::Removed | Extent::Filtered(_) => Some(&self.real),
            Extent::FilledFrom(source) => Some(source),
        }
    }

    fn takes(&self, relative: &Path) -> bool {
        match &self.extent {
            Extent::Filtered(filter) => filter.may_delete(relative),
            _ => true,
        }
    }

    fn child(&self, relative: &Path, disk: &dyn Disk) -> Self {
        let real = joined(&self.real, relative);
        let access = match self.extent {
            Extent::FilledFrom(_) if !self.is_done => match disk.find(&real) {
                FileKind::Nothing => vec![Access::Create],
                _ => vec![Access::Modify],
            },
            _ => self.access.clone(),
        };
        Self {
            path: joined(&self.path, relative),
            real,
            access,
            extent: Extent::File,
            changes: Rc::clone(&self.changes),
            is_done: self.is_done,
            is_inside: true,
            has_range: false,
            derived: Rc::default(),
        }
    }
}
