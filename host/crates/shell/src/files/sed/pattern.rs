//! The part of sed's regexes that needs no backtracking, and means the same with and without `-E`.

use std::ops::Range;

/// Matching costs the line's length times the pattern's.
const MAX_LENGTH: usize = 200;

pub(super) struct Pattern {
    /// `None` is any character.
    characters: Vec<Option<char>>,
    start: Edge,
    end: Edge,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    Free,
    /// `^` or `$`.
    Anchored,
    /// `.*`, which stretches the match to that end of the line.
    Stretched,
}

impl Pattern {
    pub(super) fn compile(source: &str) -> Option<Self> {
        if !(1..=MAX_LENGTH).contains(&source.len()) {
            return None;
        }
        let (start, rest) = match (source.strip_prefix('^'), source) {
            (Some(rest), _) | (None, rest) if rest.starts_with(".*") => {
                (Edge::Stretched, &rest[2..])
            }
            (Some(rest), _) => (Edge::Anchored, rest),
            (None, rest) => (Edge::Free, rest),
        };
        let mut end = Edge::Free;
        let mut characters = Vec::new();
        let mut rest = rest.chars();
        while let Some(character) = rest.next() {
            match (character, rest.as_str()) {
                ('$', "") => end = Edge::Anchored,
                ('.', "*" | "*$") => {
                    end = Edge::Stretched;
                    break;
                }
                ('.', _) => characters.push(None),
                ('\\', _) => {
                    characters.push(Some(rest.next().filter(|&c| r"./*[]^$\".contains(c))?))
                }
                _ if "*[^$+?(){}|".contains(character) => return None,
                _ => characters.push(Some(character)),
            }
        }
        Some(Self { characters, start, end })
    }

    pub(super) fn find(&self, line: &str, from: usize) -> Option<Range<usize>> {
        let starts = (from..=line.len()).filter(|&start| line.is_char_boundary(start));
        let mut matches = starts
            .filter(|&start| self.start != Edge::Anchored || start == 0)
            .filter_map(|start| Some(start..self.end_of_match(line, start)?));
        if self.start == Edge::Stretched {
            matches.next_back().map(|last| from..last.end)
        } else {
            matches.next()
        }
    }

    fn end_of_match(&self, line: &str, start: usize) -> Option<usize> {
        let mut rest = line[start..].chars();
        for expected in &self.characters {
            let found = rest.next()?;
            if expected.unwrap_or(found) != found {
                return None;
            }
        }
        match (self.end, rest.as_str().len()) {
            (Edge::Anchored, 1..) => None,
            (Edge::Stretched, _) => Some(line.len()),
            (_, left) => Some(line.len() - left),
        }
    }

    /// The match goes between the stretches of `replacement`. Fails when `fuel` runs out.
    pub(super) fn replace(
        &self,
        line: &str,
        replacement: &[String],
        global: bool,
        fuel: &mut usize,
    ) -> Option<String> {
        let mut replaced = String::new();
        let mut done = 0;
        while let Some(found) = self.find(line, done) {
            let sizes = replacement.iter().map(|text| text.len() + found.len());
            *fuel = fuel.checked_sub(sizes.sum())?;
            replaced.push_str(&line[done..found.start]);
            replaced.push_str(&replacement.join(&line[found.clone()]));
            done = found.end;
            if !global || found.is_empty() || done == line.len() {
                break;
            }
        }
        Some(replaced + &line[done..])
    }
}
