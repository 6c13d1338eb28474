//! Finds the touched files that one rule is about. It opens a directory only if that rule needs it.

mod candidates;
mod query;

use std::collections::HashSet;
use std::ops::{ControlFlow, Range};
use std::path::Path;

pub(crate) use query::{FileQuery, required_by_paths};

use crate::literals::most_selective;
use crate::touched::{Extent, Listing, MAX_WALK, joined};
use crate::{Access, FileKind, IncompleteCall, PathSet, TouchedFile, TouchedFiles, When, World};

type Visit<'a> = dyn FnMut(&TouchedFile) -> ControlFlow<()> + 'a;

impl TouchedFiles {
    /// All that are in `paths`, and are touched in one of these ways.
    pub fn select(
        &self,
        paths: &PathSet,
        access: &[Access],
        when: &When,
        world: &dyn World,
    ) -> TouchedFiles {
        let mut files = Vec::new();
        let query = FileQuery { paths, access, when, world, may_hold_a_match: &|_| true };
        let incomplete = self.search(&query, &mut |file| {
            files.push(file.clone());
            ControlFlow::Continue(())
        });
        TouchedFiles { files, incomplete, ..TouchedFiles::default() }
    }

    /// Shows `visit` each file until it has seen enough. Returns why there may have been more.
    pub(crate) fn search(&self, query: &FileQuery, visit: &mut Visit) -> Option<IncompleteCall> {
        let of_paths = query.literals_of_paths();
        let positions = match &of_paths {
            Some(literals) => self.candidates(literals, query),
            None => (0..self.files.len()).collect(),
        };
        let mut search = Search {
            touched: self,
            query,
            visit,
            literals: most_selective([of_paths, query.literals_of_conditions()]),
            incomplete: self.incomplete.clone(),
        };
        let named = positions.into_iter().map(|at| &self.files[at]);
        for file in named.chain(&self.searched_by_find) {
            if query.wants_access_of(file) && search.visit_each_case(file).is_break() {
                break;
            }
        }
        search.incomplete
    }
}

struct Search<'a, 'visit> {
    touched: &'a TouchedFiles,
    query: &'a FileQuery<'a>,
    visit: &'a mut Visit<'visit>,
    /// A file in a directory can meet the rule only if some name in its path has one of these.
    literals: Option<Vec<String>>,
    incomplete: Option<IncompleteCall>,
}

impl Search<'_, '_> {
    /// A path with ranges stands for several.
    fn visit_each_case(&mut self, file: &TouchedFile) -> ControlFlow<()> {
        if !file.has_range {
            return self.visit_path(file);
        }
        self.visit_cases_of(&file.path, file)?;
        if file.real != file.path {
            self.visit_cases_of(&file.real, file)?;
        }
        ControlFlow::Continue(())
    }

    fn visit_cases_of(&mut self, spelling: &Path, file: &TouchedFile) -> ControlFlow<()> {
        let cases = self.query.cases(spelling).unwrap_or_else(|error| {
            IncompleteCall::limit(error.to_string()).add_to(&mut self.incomplete);
            Vec::new()
        });
        let disk = self.query.world.disk();
        for path in cases {
            // One that exists is among the touched files by itself.
            if self.query.when.runs_code() && disk.find(&path) != FileKind::Nothing {
                continue;
            }
            let case = TouchedFile { real: path.clone(), path, has_range: false, ..file.clone() };
            self.visit_path(&case)?;
        }
        ControlFlow::Continue(())
    }

    /// Visits a file, a directory as a whole, or the files in it.
    fn visit_path(&mut self, file: &TouchedFile) -> ControlFlow<()> {
        let FileQuery { paths, world, may_hold_a_match, .. } = self.query;
        let must_walk = match file.extent {
            Extent::File | Extent::Searched => false,
            Extent::Removed => {
                self.query.looks_at_each_file()
                    && world.disk().find(&file.real) == FileKind::Directory
            }
            Extent::FilledFrom(_) | Extent::Filtered(_) => true,
        };
        let listed = file.directory_to_list();
        let is_futile = listed.is_some() && !may_hold_a_match(file);
        if (!must_walk || is_futile) && file.is_among(paths, world.roots()) {
            return (self.visit)(file);
        }
        match listed {
            Some(listed) if !is_futile => self.visit_inside(file, listed, must_walk),
            _ => ControlFlow::Continue(()),
        }
    }

    fn visit_inside(
        &mut self,
        directory: &TouchedFile,
        listed: &Path,
        must_walk: bool,
    ) -> ControlFlow<()> {
        let FileQuery { paths, world, .. } = self.query;
        let bases = paths.bases(&directory.real, world.roots());
        if !bases.is_empty() && !bases.iter().any(|base| overlaps(directory, &base.path)) {
            return ControlFlow::Continue(());
        }
        // A pattern that names a place in the directory decides it, with no walk.
        let named = bases.iter().filter(|base| base.is_named && !must_walk);
        let named = Vec::from_iter(named.filter_map(|base| relative_to(directory, &base.path)));
        for relative in &named {
            (self.visit)(&directory.child(relative, world.disk()))?;
        }
        if !named.is_empty() || self.excludes_all_in(directory, Path::new("")) {
            return ControlFlow::Continue(());
        }
        let listing = self.touched.listings.get(listed, world.disk());
        if listing.is_cut {
            let why = format!("the call's directories hold more than {MAX_WALK} files");
            IncompleteCall::limit(why).add_to(&mut self.incomplete);
        }
        self.visit_listing(directory, &listing)
    }

    fn visit_listing(&mut self, directory: &TouchedFile, listing: &Listing) -> ControlFlow<()> {
        let FileQuery { paths, world, .. } = self.query;
        let has_negation = paths.has_negation();
        let mut seen_parents = HashSet::new();
        let mut next = 0;
        for at in self.candidates(directory, listing).into_iter().flatten() {
            if at < next || listing.entries[at].is_directory {
                continue;
            }
            next = at + 1;
            if has_negation
                && let Some(parent) =
                    self.excluded_parent(directory, listing, at, &mut seen_parents)
            {
                next = listing.entries[parent].end;
                continue;
            }
            let relative = listing.path(at);
            if !directory.affects(&relative) {
                continue;
            }
            let file = directory.child(&relative, world.disk());
            if file.is_among(paths, world.roots()) && self.query.wants_access_of(&file) {
                (self.visit)(&file)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// The outermost directory around an entry that is excluded as a whole. Each is tried once.
    fn excluded_parent(
        &self,
        directory: &TouchedFile,
        listing: &Listing,
        at: usize,
        seen: &mut HashSet<usize>,
    ) -> Option<usize> {
        let unseen = Vec::from_iter(listing.parents(at).take_while(|parent| seen.insert(*parent)));
        unseen.into_iter().rfind(|parent| self.excludes_all_in(directory, &listing.path(*parent)))
    }

    /// Runs of entries, ordered by their starts.
    fn candidates(&self, directory: &TouchedFile, listing: &Listing) -> Vec<Range<usize>> {
        let spellings = format!("{}/{}", directory.path.display(), directory.real.display());
        match &self.literals {
            Some(literals) if !literals.iter().any(|literal| spellings.contains(literal)) => {
                let found = listing.names.containing(literals);
                found.into_iter().map(|at| at..listing.entries[at].end).collect()
            }
            _ => std::iter::once(0..listing.entries.len()).collect(),
        }
    }

    fn excludes_all_in(&self, directory: &TouchedFile, relative: &Path) -> bool {
        let FileQuery { paths, world, .. } = self.query;
        let spellings = [&directory.path, &directory.real];
        spellings.iter().all(|top| paths.excludes_all_in(&joined(top, relative), world.roots()))
    }
}

/// The rest of a path that leads through the directory, by either of its spellings.
fn relative_to<'p>(directory: &TouchedFile, path: &'p Path) -> Option<&'p Path> {
    path.strip_prefix(&directory.path).or_else(|_| path.strip_prefix(&directory.real)).ok()
}

/// Whether one of the two lies in the other.
fn overlaps(directory: &TouchedFile, path: &Path) -> bool {
    directory.path.starts_with(path)
        || directory.real.starts_with(path)
        || relative_to(directory, path).is_some()
}
