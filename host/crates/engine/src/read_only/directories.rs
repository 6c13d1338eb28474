//! Looks for secrets among the files that a search of a directory would open.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use style_shell::read_only::Descent;

use super::{Checked, NotReadOnly, ReadOnly};
use crate::git::{GitQuery, WorkTree};
use crate::{FileKind, Pattern};

const MAX_ENTRIES: usize = 50_000;
const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".rgignore"];

/// Globs on a name.
#[derive(Default)]
struct Names(Vec<Pattern>);

impl Names {
    fn of(globs: &[String]) -> Checked<Self> {
        let patterns = globs
            .iter()
            .map(|glob| Pattern::glob(glob, false).map_err(|_| NotReadOnly::Unknown(glob.clone())));
        patterns.collect::<Checked<_>>().map(Self)
    }

    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.is_match(name) == Ok(true))
    }
}

struct Filter {
    only: Names,
    forced: Names,
    skipped_files: Names,
    skipped_directories: Names,
    skips_hidden: bool,
    ignored: HashSet<PathBuf>,
}

impl Filter {
    fn skips(&self, name: &str, path: &Path, is_directory: bool) -> bool {
        let is_left_out = if is_directory {
            self.skipped_directories.has(name)
        } else {
            self.skipped_files.has(name) || !(self.only.0.is_empty() || self.only.has(name))
        };
        let is_passed_over =
            (self.skips_hidden && name.starts_with('.')) || self.ignored.contains(path);
        is_left_out || (is_passed_over && !self.forced.has(name))
    }
}

impl ReadOnly<'_> {
    /// Without a `descent`, a program may still open the files at the top, as `diff` does.
    pub(super) fn check_directory(&self, top: &Path, descent: Option<&Descent>) -> Checked {
        let at_top = Descent { follows_links: true, ..Descent::default() };
        let options = descent.unwrap_or(&at_top);
        let mut filter = self.filter(top, options)?;
        let (mut pending, mut room) = (vec![top.to_owned()], MAX_ENTRIES);
        let mut seen = HashSet::from([top.to_owned()]);
        while let Some(directory) = pending.pop() {
            let entries = self.world.disk().list(&directory, room);
            room = room
                .checked_sub(entries.len() + 1)
                .filter(|room| *room > 0)
                .ok_or(NotReadOnly::TooManyFiles)?;
            if entries.iter().any(|(name, _)| IGNORE_FILES.contains(&name.as_str())) {
                self.add_unignored(&directory, &mut filter)?;
            }
            for (name, mut kind) in entries {
                let mut path = directory.join(&name);
                if options.follows_links {
                    kind = self.world.disk().find(&path);
                }
                if filter.skips(&name, &path, kind == FileKind::Directory) {
                    continue;
                }
                if options.follows_links {
                    path = self.check_opened(&path)?;
                }
                match kind {
                    FileKind::Directory if descent.is_none() => {}
                    FileKind::Directory if name == ".git" => {
                        self.check_git_directory(&directory, &filter.only.0)?
                    }
                    FileKind::Directory if seen.insert(path.clone()) => pending.push(path),
                    FileKind::Directory => {}
                    FileKind::File | FileKind::Nothing => self.check_name(&path)?,
                }
            }
        }
        Ok(())
    }

    /// Its objects are compressed, and only its settings can be found by a search.
    fn check_git_directory(&self, top: &Path, only: &[Pattern]) -> Checked {
        let is_searched =
            only.is_empty() || only.iter().any(|glob| glob.is_match("config") == Ok(true));
        match WorkTree::around(top, self.world).filter(|_| is_searched) {
            Some(tree) => self.check_settings(&tree, GitQuery::SettingsWithCredential),
            None => Ok(()),
        }
    }

    fn filter(&self, top: &Path, descent: &Descent) -> Checked<Filter> {
        // That file could tell ripgrep to skip nothing.
        let has_defaults = self.world.variable("RIPGREP_CONFIG_PATH").is_none();
        let mut filter = Filter {
            only: Names::of(&descent.only)?,
            forced: Names::of(&descent.forced)?,
            skipped_files: Names::of(&descent.skipped_files)?,
            skipped_directories: Names::of(&descent.skipped_directories)?,
            skips_hidden: descent.skips_hidden && has_defaults,
            ignored: HashSet::new(),
        };
        if let Some(tree) =
            WorkTree::around(top, self.world).filter(|_| descent.skips_ignored && has_defaults)
        {
            filter.ignored.extend(tree.files(GitQuery::AllIgnored).unwrap_or_default());
        }
        for above in self.folders_around(top).skip(1) {
            self.add_unignored(above, &mut filter)?;
        }
        Ok(filter)
    }

    /// A line such as `!.env` makes ripgrep search the file, hidden or not.
    fn add_unignored(&self, directory: &Path, filter: &mut Filter) -> Checked {
        if !filter.skips_hidden && filter.ignored.is_empty() {
            return Ok(());
        }
        for text in
            IGNORE_FILES.iter().filter_map(|name| self.world.disk().read(&directory.join(name)))
        {
            let unignored = text.lines().filter_map(|line| {
                line.strip_prefix('!')?.trim_end().trim_end_matches('/').rsplit('/').next()
            });
            filter.forced.0.extend(Names::of(&Vec::from_iter(unignored.map(String::from)))?.0);
        }
        Ok(())
    }
}
