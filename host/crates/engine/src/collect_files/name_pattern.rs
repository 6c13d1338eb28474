//! One step of a path that has wildcards or ranges.

use std::collections::BTreeSet;

use style_shell::NumberRange;

use crate::Pattern;

pub(super) struct NamePattern<'a> {
    source: &'a str,
    pieces: Vec<Piece<'a>>,
}

enum Piece<'a> {
    Text(&'a str),
    Glob(Pattern),
    Numbers(NumberRange),
}

impl<'a> NamePattern<'a> {
    /// `None` if the step is a plain name.
    pub(super) fn new(source: &'a str, is_glob: bool) -> Option<Self> {
        let (mut pieces, mut read) = (Vec::new(), 0);
        for (place, range) in NumberRange::all_in(source) {
            pieces.extend([Piece::new(&source[read..place.start], is_glob), Piece::Numbers(range)]);
            read = place.end;
        }
        pieces.push(Piece::new(&source[read..], is_glob));
        match pieces.as_slice() {
            [Piece::Text(_)] => None,
            _ => Some(Self { source, pieces }),
        }
    }

    pub(super) fn is_match(&self, name: &str) -> bool {
        // The word does not say which of its brackets were quoted, as in `"app/[id]"/*`.
        if name == self.source {
            return true;
        }
        if name.starts_with('.') && !self.source.starts_with('.') {
            return false;
        }
        match self.pieces.as_slice() {
            [only] => only.is_match(name),
            [Piece::Text(first), ..] if !name.starts_with(first) => false,
            pieces => {
                let mut ends = BTreeSet::from([0]);
                for piece in pieces {
                    ends = ends.into_iter().flat_map(|start| piece.ends(name, start)).collect();
                }
                ends.contains(&name.len())
            }
        }
    }
}

impl<'a> Piece<'a> {
    fn new(text: &'a str, is_glob: bool) -> Self {
        if is_glob
            && text.contains(['*', '?', '['])
            && let Ok(glob) = Pattern::glob(text, false)
        {
            return Self::Glob(glob);
        }
        Self::Text(text)
    }

    fn is_match(&self, text: &str) -> bool {
        match self {
            Self::Text(literal) => text == *literal,
            Self::Glob(glob) => glob.is_match(text) == Ok(true),
            Self::Numbers(range) => range.holds(text),
        }
    }

    /// Where in the name this piece can end, if it begins at `start`.
    fn ends(&self, name: &str, start: usize) -> impl Iterator<Item = usize> {
        let ends = (start..=name.len()).filter(|end| name.is_char_boundary(*end));
        ends.filter(move |end| self.is_match(&name[start..*end]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_as_they_do_in_a_shell() {
        for (source, name, matches) in [
            ("*.rs", "é.rs", true),
            ("*.rs", ".hidden.rs", false),
            (".*", ".env", true),
            ("[id]", "[id]", true),
            ("f{1…2000}.*", "f150.é", true),
            ("f{1…2000}.*", "f2001.txt", false),
        ] {
            let pattern = NamePattern::new(source, true).unwrap();
            assert_eq!(pattern.is_match(name), matches, "{source} on {name}");
        }
        assert!(NamePattern::new("*.rs", false).is_none());
    }
}
