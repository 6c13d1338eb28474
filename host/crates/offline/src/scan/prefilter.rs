//! One pass over a text that tells which rules could match it. It may let too much through,
//! never too little.

use regex_automata::meta::{self, Regex};
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::syntax;
use regex_automata::{Input, MatchKind, PatternID, PatternSet};
use style_engine::literals::selectivity;
use style_engine::literals_required_by;
use style_engine::{Condition, Entry, Field, Pattern, Test};

/// Literals shorter than this are in nearly every file.
const MIN_RARE_BYTES: usize = 4;
const MAX_SEPARATE_REGEXES: usize = 4;
const CACHE_BYTES: usize = 16 << 20;

pub(super) struct FilePrefilter {
    /// For each entry, the regexes of which its text must match one, if that is known.
    required: Vec<Option<Vec<PatternID>>>,
    /// `None` if the rules are too large for an automaton.
    regexes: Option<RegexSet>,
}

enum RegexSet {
    /// Alone, a regex can skip ahead to a literal anywhere in it, and stops at its first match.
    Separate(Vec<Regex>),
    Combined(Regex),
}

impl FilePrefilter {
    pub(super) fn new(entries: &[Entry]) -> Self {
        let mut distinct = Vec::new();
        let mut required = Vec::new();
        for entry in entries {
            let regexes = literals_required_by(&entry.rule.when.conditions, required_by_leaf);
            required.push(regexes.map(|regexes| intern(regexes, &mut distinct)));
        }
        let regexes = RegexSet::new(&distinct);
        tracing::debug!(regexes = distinct.len(), built = regexes.is_some(), "made the prefilter");
        Self { required, regexes }
    }

    /// Keeps the positions of the entries that could match the text of a new file.
    pub(super) fn retain_possible(&self, text: &str, positions: &mut Vec<usize>) {
        let Some(regexes) = &self.regexes else { return };
        if positions.iter().all(|position| self.required[*position].is_none()) {
            return;
        }
        let matching = regexes.matching(text);
        positions.retain(|position| match &self.required[*position] {
            Some(ids) => ids.iter().any(|id| matching.contains(*id)),
            None => true,
        });
    }
}

/// The positions of these regexes in `distinct`, which gains those that it lacks.
fn intern(regexes: Vec<String>, distinct: &mut Vec<String>) -> Vec<PatternID> {
    let mut ids = Vec::new();
    for regex in regexes {
        let position = distinct.iter().position(|known| *known == regex);
        ids.push(PatternID::must(position.unwrap_or(distinct.len())));
        if position.is_none() {
            distinct.push(regex);
        }
    }
    ids
}

impl RegexSet {
    fn new(regexes: &[String]) -> Option<Self> {
        let config = meta::Config::new().which_captures(WhichCaptures::Implicit);
        let mut builder = meta::Builder::new();
        builder.configure(config.hybrid_cache_capacity(CACHE_BYTES));
        builder.syntax(syntax::Config::new().utf8(false));
        if regexes.len() <= MAX_SEPARATE_REGEXES {
            let built = regexes.iter().map(|regex| builder.build(regex).ok());
            return Some(Self::Separate(built.collect::<Option<_>>()?));
        }
        builder.configure(meta::Config::new().match_kind(MatchKind::All).utf8_empty(false));
        Some(Self::Combined(builder.build_many(regexes).ok()?))
    }

    fn matching(&self, text: &str) -> PatternSet {
        match self {
            Self::Separate(regexes) => {
                let mut matching = PatternSet::new(regexes.len());
                for (position, regex) in regexes.iter().enumerate() {
                    if regex.is_match(text) {
                        matching.insert(PatternID::must(position));
                    }
                }
                matching
            }
            Self::Combined(regex) => {
                let mut matching = PatternSet::new(regex.pattern_len());
                regex.which_overlapping_matches(&Input::new(text), &mut matching);
                matching
            }
        }
    }
}

/// Regexes of which the added text must match one, if the condition is to hold.
fn required_by_leaf(condition: &Condition) -> Option<Vec<String>> {
    let Condition::Field(Field::FileAdded, test) = condition else {
        return None;
    };
    match test {
        Test::Contains(_) | Test::Equals(_) | Test::StartsWith(_) | Test::EndsWith(_) => {
            Some(as_regexes(&test.required_literals()?))
        }
        Test::Regex(pattern) | Test::SecretRegex(pattern) => required_by_regex(pattern),
        Test::Ast(pattern) => Some(as_regexes(&pattern.required_literals()?)),
        Test::NotContains(_)
        | Test::ShellRegex(_)
        | Test::Glob(_)
        | Test::Greater(_)
        | Test::Less(_) => None,
    }
}

/// Prefers literals, which are found fastest and cannot make the automaton explode.
fn required_by_regex(pattern: &Pattern) -> Option<Vec<String>> {
    // A pattern with `$` is also tried on the text without its last line feed.
    let whole = pattern.as_linear().filter(|regex| !regex.contains('$'));
    if let Some(literals) = pattern.required_literals()
        && (whole.is_none() || selectivity(literals) >= MIN_RARE_BYTES)
    {
        return Some(as_regexes(literals));
    }
    Some(vec![whole?.into()])
}

fn as_regexes(literals: &[String]) -> Vec<String> {
    literals.iter().map(|literal| regex_syntax::escape(literal)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separate_and_combined_regexes_find_overlapping_matches_alike() {
        let regexes = ["ab", "abc", "x", "b+c", "y"].map(String::from);
        for count in [MAX_SEPARATE_REGEXES, MAX_SEPARATE_REGEXES + 1] {
            let matching = RegexSet::new(&regexes[..count]).unwrap().matching("abc");
            assert_eq!(Vec::from_iter(matching.iter().map(|id| id.as_usize())), [0, 1, 3]);
        }
    }
}
