//! From a path as a script spells it to the paths that it stands for.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use style_shell::{FilePath, NumberRange};

use super::Collector;
use super::name_pattern::NamePattern;
use crate::touched::MAX_WALK;
use crate::{FileKind, IncompleteCall};

impl Collector<'_> {
    /// What the shell would make of the path: a glob's matches, or the text if there are none. For
    /// a range, the files that exist, and the text for those that do not.
    pub(super) fn expand(&mut self, path: &FilePath) -> Vec<PathBuf> {
        let (base, text) = self.paths.split_base(path);
        if !path.glob && !NumberRange::is_in(text) {
            return vec![base.join(text)];
        }
        let mut found = vec![base.clone()];
        let mut is_known_to_exist = false;
        for step in text.split('/').filter(|step| !step.is_empty()) {
            if step == "**" && path.glob && !text.ends_with("**") {
                found = self.with_all_below(found);
                continue;
            }
            let pattern = NamePattern::new(step, path.glob);
            is_known_to_exist = pattern.is_some();
            if let Some(pattern) = pattern {
                found = self.matches_in(&found, &pattern);
                continue;
            }
            for so_far in &mut found {
                so_far.push(step);
            }
        }
        found.retain(|path| is_known_to_exist || self.disk.find(path) != FileKind::Nothing);
        if found.is_empty() || (!path.glob && found.len() < NumberRange::combinations_in(text)) {
            found.push(base.join(text));
        }
        found
    }

    /// The path with no pattern or range resolved.
    pub(super) fn unexpanded(&self, path: &FilePath) -> PathBuf {
        let (base, text) = self.paths.split_base(path);
        base.join(text)
    }

    fn matches_in(&mut self, directories: &[PathBuf], pattern: &NamePattern) -> Vec<PathBuf> {
        let mut matches = Vec::new();
        for directory in directories {
            for (name, _) in self.list(directory).iter() {
                if pattern.is_match(name) {
                    matches.push(directory.join(name));
                }
            }
        }
        matches
    }

    /// As zsh reads `**/`. That takes in what bash would match.
    fn with_all_below(&mut self, mut directories: Vec<PathBuf>) -> Vec<PathBuf> {
        let mut next = 0;
        while let Some(directory) = directories.get(next).cloned() {
            for (name, kind) in self.list(&directory).iter() {
                if *kind == FileKind::Directory && !name.starts_with('.') {
                    directories.push(directory.join(name));
                }
            }
            next += 1;
        }
        directories
    }

    /// Each listing is read once, but counts against the limit whenever it is gone through.
    fn list(&mut self, directory: &Path) -> Rc<[(String, FileKind)]> {
        let left = MAX_WALK.saturating_sub(self.walked);
        if left == 0 {
            return Rc::default();
        }
        let listing = self.listings.entry(directory.into());
        let names = Rc::clone(listing.or_insert_with(|| self.disk.list(directory, left).into()));
        self.walked += names.len();
        if self.walked >= MAX_WALK {
            let why = format!("the call's globs lead through more than {MAX_WALK} files");
            self.note_incomplete(IncompleteCall::limit(why));
        }
        names
    }
}
