//! Many names in one text, so that finding those which a rule could match is one fast search.

use std::cell::OnceCell;

/// A shorter text is searched faster than its triples are noted.
const MIN_FILTERED_BYTES: usize = 16 << 10;
const TRIPLES: usize = 1 << 18;

#[derive(Default)]
pub(crate) struct NameList {
    /// Each name, and a zero.
    text: String,
    starts: Vec<usize>,
    /// Which runs of three bytes the text may have. Most rules are thus ruled out with no search.
    triples: OnceCell<Vec<bool>>,
}

impl NameList {
    pub(crate) fn push(&mut self, name: &str) {
        self.starts.push(self.text.len());
        self.text.extend([name, "\0"]);
    }

    /// All the names as one.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn get(&self, at: usize) -> &str {
        let end = self.starts.get(at + 1).copied().unwrap_or(self.text.len());
        &self.text[self.starts[at]..end - 1]
    }

    /// The positions of the names that contain one of the literals, in order.
    pub(crate) fn containing(&self, literals: &[String]) -> Vec<usize> {
        let mut found = Vec::new();
        for literal in literals.iter().filter(|literal| self.may_contain(literal)) {
            let offsets = memchr::memmem::find_iter(self.text.as_bytes(), literal);
            found.extend(
                offsets.map(|offset| self.starts.partition_point(|start| *start <= offset) - 1),
            );
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn may_contain(&self, literal: &str) -> bool {
        if self.text.len() < MIN_FILTERED_BYTES {
            return true;
        }
        let triples = self.triples.get_or_init(|| {
            let (mut triples, mut triple) = (vec![false; TRIPLES], 0);
            for byte in self.text.as_bytes() {
                triple = shifted(triple, *byte);
                triples[triple] = true;
            }
            triples
        });
        literal.as_bytes().windows(3).all(|run| triples[run.iter().copied().fold(0, shifted)])
    }
}

/// Six bits of each of the last three bytes.
fn shifted(triple: usize, byte: u8) -> usize {
    (triple << 6 | usize::from(byte & 63)) % TRIPLES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_by_a_part_however_many_there_are() {
        for count in [10, MIN_FILTERED_BYTES] {
            let mut names = NameList::default();
            for number in 0..count {
                names.push(if number == 7 { "sécret.env" } else { "main.rs" });
            }
            assert_eq!(names.containing(&["écret".into(), ".env".into()]), [7]);
            assert_eq!(names.get(7), "sécret.env");
            assert!(names.containing(&["rsmain".into()]).is_empty());
        }
    }
}
