//! Which of many touched files and directories a rule could be about, found without trying each.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::{Extent, Names, Search, TouchedFiles};

/// For fewer directories, searching each is as quick.
const MIN_JOINED_DIRECTORIES: usize = 8;

/// Positions are those of `Touches::files`.
#[derive(Default)]
pub(super) struct Catalogue {
    /// Both spellings of each path.
    paths: Names,
    /// Paths that stand for others, and so concern any rule.
    ranges: Vec<usize>,
    directories: Vec<usize>,
    /// For each of `directories`, all the names in it.
    contents: OnceCell<Names>,
}

impl TouchedFiles {
    /// For a rule whose files all have one of the needles in their paths.
    pub(super) fn candidates(&self, literals: &[String], search: &Search) -> BTreeSet<usize> {
        let catalogue = self.catalogue();
        let required_literals = || literals.iter().map(String::as_str);
        let mut positions = BTreeSet::from_iter(catalogue.paths.containing(required_literals()));
        positions.extend(&catalogue.ranges);
        // A place that a pattern names counts whether or not it exists.
        let names_a_place = || {
            let homes = search.paths.homes(&self.files[0].real, search.world.roots());
            homes.iter().any(|home| home.is_named)
        };
        match self.contents_of_all(catalogue).filter(|_| !names_a_place()) {
            Some(contents) => {
                let holding = contents.containing(required_literals()).into_iter();
                positions.extend(holding.map(|at| catalogue.directories[at]));
            }
            None => positions.extend(&catalogue.directories),
        }
        positions
    }

    fn catalogue(&self) -> &Catalogue {
        self.catalogue.get_or_init(|| {
            let mut catalogue = Catalogue::default();
            for (at, file) in self.files.iter().enumerate() {
                catalogue.paths.push(&format!("{}/{}", file.path.display(), file.real.display()));
                if file.has_range {
                    catalogue.ranges.push(at);
                } else if !matches!(file.extent, Extent::File | Extent::Searched) {
                    catalogue.directories.push(at);
                }
            }
            catalogue
        })
    }

    /// Once earlier rules have had every directory listed in full.
    fn contents_of_all<'a>(&self, catalogue: &'a Catalogue) -> Option<&'a Names> {
        if catalogue.contents.get().is_some()
            || catalogue.directories.len() < MIN_JOINED_DIRECTORIES
        {
            return catalogue.contents.get();
        }
        let listed =
            |at: &usize| self.folders.if_listed(self.files[*at].listed()?).filter(|it| !it.is_cut);
        let folders: Vec<_> = catalogue.directories.iter().map(listed).collect::<Option<_>>()?;
        let mut contents = Names::default();
        folders.iter().for_each(|folder| contents.push(folder.names.text()));
        Some(catalogue.contents.get_or_init(|| contents))
    }
}
