//! Which of many touched files and directories a rule could be about, found without trying each.

use std::collections::BTreeSet;

use super::FileQuery;
use crate::TouchedFiles;
use crate::touched::{NameList, PathIndex};

/// For fewer directories, searching each is as quick.
const MIN_JOINED_DIRECTORIES: usize = 8;

impl TouchedFiles {
    /// For a rule whose files all have one of the literals in their paths.
    pub(super) fn candidates(&self, literals: &[String], query: &FileQuery) -> BTreeSet<usize> {
        let index = self.index.get_or_init(|| PathIndex::of(&self.files));
        let mut positions = BTreeSet::from_iter(index.paths.containing(literals));
        positions.extend(&index.ranges);
        match self.contents_of_all(index) {
            Some(contents) if !self.is_named_by_a_pattern(query) => {
                let holding = contents.containing(literals).into_iter();
                positions.extend(holding.map(|at| index.directories[at]));
            }
            _ => positions.extend(&index.directories),
        }
        positions
    }

    /// A place that a pattern names counts whether or not it exists, and so is in no listing.
    fn is_named_by_a_pattern(&self, query: &FileQuery) -> bool {
        let bases = query.paths.bases(&self.files[0].real, query.world.roots());
        bases.iter().any(|base| base.is_named)
    }

    /// Once earlier rules have had every directory listed in full.
    fn contents_of_all<'a>(&self, index: &'a PathIndex) -> Option<&'a NameList> {
        if index.contents.get().is_some() || index.directories.len() < MIN_JOINED_DIRECTORIES {
            return index.contents.get();
        }
        let mut listings = Vec::new();
        for at in &index.directories {
            let listing = self.listings.cached(self.files[*at].directory_to_list()?)?;
            if listing.is_cut {
                return None;
            }
            listings.push(listing);
        }
        let mut contents = NameList::default();
        for listing in listings {
            contents.push(listing.names.text());
        }
        Some(index.contents.get_or_init(|| contents))
    }
}
