//! One pass over a text that tells which rules could match it. It may let too much through,
//! never too little.

use regex_automata::meta::{self, Regex};
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::syntax;
use regex_automata::{Input, MatchKind, PatternID, PatternSet};
use style_engine::literals::{required_by_all, selectivity};
use style_engine::{Condition, Entry, Field, Pattern, Test};

/// Literals shorter than this are in nearly every file.
const RARE_BYTES: usize = 4;
const MOST_APART: usize = 4;
const CACHE_BYTES: usize = 16 << 20;

pub(super) struct FilePrefilter {
    /// For each entry, the members of the set of which its text must match one, if that is known.
    signs: Vec<Option<Vec<PatternID>>>,
    /// `None` if the rules are too large for an automaton.
    set: Option<Set>,
}

enum Set {
    /// Alone, a regex can skip ahead to a literal anywhere in it, and stops at its first match.
    Apart(Vec<Regex>),
    Together(Regex),
}

impl FilePrefilter {
    pub(super) fn new(entries: &[Entry]) -> Self {
        let mut members = Vec::new();
        let mut enter = |regex: String| {
            let known = members.iter().position(|member| *member == regex);
            PatternID::must(known.unwrap_or_else(|| {
                members.push(regex);
                members.len() - 1
            }))
        };
        let each =
            entries.iter().map(|entry| required_by_all(&entry.rule.when.conditions, of_leaf));
        let signs = each.map(|signs| Some(signs?.into_iter().map(&mut enter).collect())).collect();
        Self { signs, set: Set::new(&members) }
    }

    /// Keeps the positions of the entries that could match the text of a new file.
    pub(super) fn sift(&self, text: &str, positions: &mut Vec<usize>) {
        let Some(set) =
            self.set.as_ref().filter(|_| positions.iter().any(|at| self.signs[*at].is_some()))
        else {
            return;
        };
        let seen = set.members_in(text);
        let is_seen = |signs: &Vec<PatternID>| signs.iter().any(|sign| seen.contains(*sign));
        positions.retain(|at| self.signs[*at].as_ref().is_none_or(is_seen));
    }
}

impl Set {
    fn new(members: &[String]) -> Option<Self> {
        let config = meta::Config::new().which_captures(WhichCaptures::Implicit);
        let mut builder = meta::Builder::new();
        builder.configure(config.hybrid_cache_capacity(CACHE_BYTES));
        builder.syntax(syntax::Config::new().utf8(false));
        if members.len() <= MOST_APART {
            let each = members.iter().map(|member| builder.build(member).ok());
            return each.collect::<Option<_>>().map(Self::Apart);
        }
        builder.configure(meta::Config::new().match_kind(MatchKind::All).utf8_empty(false));
        builder.build_many(members).ok().map(Self::Together)
    }

    fn members_in(&self, text: &str) -> PatternSet {
        match self {
            Self::Apart(members) => {
                let mut seen = PatternSet::new(members.len());
                for at in (0..members.len()).filter(|at| members[*at].is_match(text)) {
                    seen.insert(PatternID::must(at));
                }
                seen
            }
            Self::Together(all) => {
                let mut seen = PatternSet::new(all.pattern_len());
                all.which_overlapping_matches(&Input::new(text), &mut seen);
                seen
            }
        }
    }
}

/// Regexes of which the added text must match one.
type Signs = Option<Vec<String>>;

fn of_leaf(condition: &Condition) -> Signs {
    let Condition::Field(Field::FileAdded, test) = condition else {
        return None;
    };
    match test {
        Test::Contains(_) | Test::Equals(_) | Test::StartsWith(_) | Test::EndsWith(_) => {
            Some(literals(&test.required_literals()?))
        }
        Test::Regex(pattern) => of_regex(pattern),
        Test::Ast(pattern) => Some(literals(&pattern.required_literals()?)),
        Test::NotContains(_) | Test::ShellRegex(_) | Test::Glob(_) => None,
    }
}

/// Literals are found fastest, and cannot make the automaton explode.
fn of_regex(pattern: &Pattern) -> Signs {
    // A pattern with `$` is also tried on the text without its last line feed.
    let whole = pattern.as_linear().filter(|regex| !regex.contains('$'));
    match (pattern.required_literals(), whole) {
        (Some(required), whole) if whole.is_none() || selectivity(required) >= RARE_BYTES => {
            Some(literals(required))
        }
        (_, whole) => Some(vec![whole?.into()]),
    }
}

fn literals(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| regex_syntax::escape(text)).collect()
}
