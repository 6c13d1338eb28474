//! Which files a `find` command deletes.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use style_shell::{FindFilter, FindTest};

use crate::Pattern;

/// In `-path`, a wildcard matches slashes too, so both sides have this in their place.
const SLASH: &str = "\u{1}";

#[derive(PartialEq)]
pub(crate) struct DeletionFilter {
    source: Arc<FindFilter>,
    patterns: HashMap<FindTest, Pattern>,
}

/// What may come of a test.
#[derive(Clone, Copy)]
struct Outcomes {
    passes: bool,
    fails: bool,
    deletes: bool,
}

impl Outcomes {
    const UNKNOWN: Self = Self { passes: true, fails: true, deletes: false };

    fn known(passes: bool) -> Self {
        Self { passes, fails: !passes, deletes: false }
    }

    fn negated(self) -> Self {
        Self { passes: self.fails, fails: self.passes, ..self }
    }

    /// `next` is tried only on a file that has passed.
    fn and(self, next: Self) -> Self {
        Self {
            passes: self.passes && next.passes,
            fails: self.fails || (self.passes && next.fails),
            deletes: self.deletes || (self.passes && next.deletes),
        }
    }
}

impl DeletionFilter {
    pub(crate) fn new(source: &Arc<FindFilter>) -> Self {
        let mut patterns = HashMap::new();
        let mut pending = vec![&source.test];
        while let Some(test) = pending.pop() {
            let pattern = match test {
                FindTest::Name { glob, ignores_case } | FindTest::Path { glob, ignores_case } => {
                    Pattern::glob(&glob.replace('/', SLASH), *ignores_case)
                }
                FindTest::Regex(source) => Pattern::regex(source),
                FindTest::Not(inner) => {
                    pending.push(inner);
                    continue;
                }
                FindTest::All(parts) | FindTest::Any(parts) => {
                    pending.extend(parts);
                    continue;
                }
                FindTest::Known(_) | FindTest::Unknown | FindTest::Delete => continue,
            };
            patterns.extend(pattern.map(|pattern| (test.clone(), pattern)));
        }
        Self { source: Arc::clone(source), patterns }
    }

    /// For a file at this path from the starting point.
    pub(crate) fn may_delete(&self, relative: &Path) -> bool {
        let path = format!("{}/{}", self.source.start.trim_end_matches('/'), relative.display());
        self.source.depths.contains(&relative.iter().count())
            && self.outcomes(&self.source.test, &path).deletes
    }

    fn match_pattern(&self, test: &FindTest, text: &str) -> Outcomes {
        match self.patterns.get(test).map(|pattern| pattern.is_match(text)) {
            Some(Ok(passes)) => Outcomes::known(passes),
            Some(Err(_)) | None => Outcomes::UNKNOWN,
        }
    }

    fn outcomes(&self, test: &FindTest, path: &str) -> Outcomes {
        match test {
            FindTest::Name { .. } => {
                self.match_pattern(test, path.rsplit('/').next().unwrap_or(path))
            }
            FindTest::Path { .. } => self.match_pattern(test, &path.replace('/', SLASH)),
            FindTest::Regex(_) => self.match_pattern(test, path),
            FindTest::Known(passes) => Outcomes::known(*passes),
            FindTest::Unknown => Outcomes::UNKNOWN,
            FindTest::Delete => Outcomes { deletes: true, ..Outcomes::known(true) },
            FindTest::Not(inner) => self.outcomes(inner, path).negated(),
            FindTest::All(parts) => {
                let each = parts.iter().map(|part| self.outcomes(part, path));
                each.fold(Outcomes::known(true), Outcomes::and)
            }
            FindTest::Any(parts) => {
                let each = parts.iter().map(|part| self.outcomes(part, path).negated());
                each.fold(Outcomes::known(true), Outcomes::and).negated()
            }
        }
    }
}
