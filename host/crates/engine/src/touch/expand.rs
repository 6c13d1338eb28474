//! From a path as a script spells it to the paths that it stands for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use style_shell::{Base, FilePath, NumberRange};

use super::routes::Finder;
use super::{FileKind, MAX_WALK};
use crate::Pattern;
use crate::judge::IncompleteCall;

impl Finder<'_> {
    /// What the shell would make of the path: a glob's matches, or the text if there are none. For
    /// a range, the files that exist, and the text for those that do not.
    pub(super) fn expand(&mut self, path: &FilePath) -> Vec<PathBuf> {
        let (base, text) = self.base_of(path);
        let has_range = NumberRange::is_in(text);
        if !path.glob && !has_range {
            return vec![base.join(text)];
        }
        let mut found = vec![base.clone()];
        let mut is_listed = false;
        for step in text.split('/').filter(|step| !step.is_empty()) {
            let Some(pattern) = NamePattern::new(step, path.glob) else {
                found.iter_mut().for_each(|so_far| so_far.push(step));
                is_listed = false;
                continue;
            };
            for directory in std::mem::take(&mut found) {
                let names = self.list(&directory);
                let matching = names.iter().filter(|(name, _)| pattern.is_match(name));
                found.extend(matching.map(|(name, _)| directory.join(name)));
            }
            is_listed = true;
        }
        found.retain(|path| is_listed || self.disk.find(path) != FileKind::Nothing);
        if found.is_empty() || (!path.glob && found.len() < NumberRange::combinations_in(text)) {
            found.push(base.join(text));
        }
        found
    }

    /// The path with no pattern or range resolved.
    pub(super) fn unexpanded(&self, path: &FilePath) -> PathBuf {
        let (base, text) = self.base_of(path);
        base.join(text)
    }

    fn base_of<'p>(&self, path: &'p FilePath) -> (PathBuf, &'p str) {
        self.inherited_base(path).unwrap_or_else(|| {
            let base = match path.base {
                Base::Home => self.world.roots().home.first().unwrap_or(&self.start),
                Base::Start => &self.start,
                Base::Root => Path::new("/"),
            };
            (base.into(), &path.text)
        })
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
            self.doubt(IncompleteCall::of_limit(format!(
                "the call's globs lead through more than {MAX_WALK} files"
            )));
        }
        names
    }

    /// For `$NAME/rest`, where the script has not set the variable: its value, and the rest.
    fn inherited_base<'p>(&self, path: &'p FilePath) -> Option<(PathBuf, &'p str)> {
        let expansion = path.text.strip_prefix('$')?;
        let (name, rest) = match expansion.strip_prefix('{') {
            Some(braced) => braced.split_once('}')?,
            None => expansion.split_at(expansion.find('/').unwrap_or(expansion.len())),
        };
        // `${NAME:-default}` and `${NAME:?}` are the variable's value when it has one.
        let name = name
            .split(":-")
            .next()?
            .split(":?")
            .next()
            .filter(|_| rest.is_empty() || rest.starts_with('/'))?;
        let value = PathBuf::from(self.world.variable(name)?);
        value.is_absolute().then_some((value, rest.trim_start_matches('/')))
    }
}

/// One step of a path that has wildcards or ranges.
struct NamePattern<'a> {
    source: &'a str,
    parts: Vec<Part<'a>>,
}

enum Part<'a> {
    Text(&'a str),
    Glob(Pattern),
    Numbers(NumberRange),
}

impl<'a> NamePattern<'a> {
    /// `None` if the step is a plain name.
    fn new(source: &'a str, is_glob: bool) -> Option<Self> {
        let between = |text: &'a str| match is_glob && text.contains(['*', '?', '[']) {
            true => Pattern::glob(text, false).map_or(Part::Text(text), Part::Glob),
            false => Part::Text(text),
        };
        let (mut parts, mut read) = (Vec::new(), 0);
        for (place, range) in NumberRange::all_in(source) {
            parts.extend([between(&source[read..place.start]), Part::Numbers(range)]);
            read = place.end;
        }
        parts.push(between(&source[read..]));
        (!matches!(parts.as_slice(), [Part::Text(_)])).then_some(Self { source, parts })
    }

    fn is_match(&self, name: &str) -> bool {
        match self.parts.as_slice() {
            // The word does not say which of its brackets were quoted, as in `"app/[id]"/*`.
            _ if name == self.source => true,
            _ if name.starts_with('.') && !self.source.starts_with('.') => false,
            [Part::Glob(glob)] => glob.is_match(name) == Ok(true),
            [Part::Text(first), ..] if !name.starts_with(first) => false,
            parts => {
                let mut ends = BTreeSet::from([0]);
                for part in parts {
                    ends = ends.into_iter().flat_map(|start| part.ends(name, start)).collect();
                }
                ends.contains(&name.len())
            }
        }
    }
}

impl Part<'_> {
    /// Where in the name this part can end, if it begins at `start`.
    fn ends(&self, name: &str, start: usize) -> impl Iterator<Item = usize> {
        (start..=name.len()).filter(move |end| match (self, name.get(start..*end)) {
            (_, None) => false,
            (Self::Text(text), Some(piece)) => piece == *text,
            (Self::Glob(glob), Some(piece)) => glob.is_match(piece) == Ok(true),
            (Self::Numbers(range), Some(piece)) => range.holds(piece),
        })
    }
}
