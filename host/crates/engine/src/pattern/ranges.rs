//! Matches a text that holds ranges, such as `f{1…50000}`, by a few of the texts that it stands for.
//!
//! Two numbers that leave every pattern's automaton in the same state cannot be told apart, so one
//! stands for both.

use std::borrow::Cow;
use std::collections::BTreeMap;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use style_shell::NumberRange;

use super::{Pattern, byte_syntax};
use crate::MatchError;

/// How many texts are tried for one that holds ranges.
const MAX_CASES: usize = 10_000;
const MAX_RANGES: usize = 1000;

/// Where in the text a pattern's search may begin.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SearchStart {
    Text,
    /// After any slash too, since a path is matched from some root.
    AnyDirectory,
}

/// Texts that `text` stands for: one of each kind that the patterns can tell apart.
pub(crate) fn cases<'t>(
    text: &'t str,
    patterns: &[&Pattern],
    start: SearchStart,
) -> Result<Vec<Cow<'t, str>>, MatchError> {
    if !NumberRange::is_in(text) {
        return Ok(vec![text.into()]);
    }
    let patterns =
        Vec::from_iter(patterns.iter().copied().filter(|pattern| pattern.may_occur_in(text)));
    let cases = match Explorer::new(&patterns).and_then(|explorer| explorer.explore(text, start)) {
        Some(cases) => cases,
        // A pattern that names no digit can at most count them.
        None if !patterns.iter().any(|pattern| pattern.regex.contains(is_digit)) => {
            combinations(text, |range| Box::new(one_of_each_length(range)))?
        }
        None => every_case(text)?,
    };
    Ok(cases.into_iter().map(Cow::from).collect())
}

pub(crate) fn every_case(text: &str) -> Result<Vec<String>, MatchError> {
    combinations(text, |range| Box::new(range.first..=range.last))
}

fn combinations(
    text: &str,
    numbers: impl Fn(NumberRange) -> Box<dyn Iterator<Item = u32>>,
) -> Result<Vec<String>, MatchError> {
    let mut choices = vec![Vec::new()];
    for (_, range) in NumberRange::all_in(text) {
        let extended = choices.iter().flat_map(|earlier: &Vec<u32>| {
            numbers(range).map(move |number| [earlier, &[number][..]].concat())
        });
        choices = extended.take(MAX_CASES + 1).collect();
        if choices.len() > MAX_CASES || choices[0].len() > MAX_RANGES {
            return Err(MatchError::TooManyCases { max_cases: MAX_CASES });
        }
    }
    Ok(choices.iter().map(|chosen| filled(text, chosen)).collect())
}

fn one_of_each_length(range: NumberRange) -> impl Iterator<Item = u32> {
    let powers = (1..10).map(|exponent| 10_u32.pow(exponent));
    let inside = powers.filter(move |power| range.first < *power && *power <= range.last);
    [range.first].into_iter().chain(inside)
}

fn filled(text: &str, numbers: &[u32]) -> String {
    let (mut filled, mut copied) = (String::new(), 0);
    for ((place, range), number) in NumberRange::all_in(text).zip(numbers) {
        filled.extend([&text[copied..place.start], &range.spell(*number)]);
        copied = place.end;
    }
    filled + &text[copied..]
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

impl Pattern {
    /// Whether it matches one of the texts that `text` stands for.
    pub(crate) fn matches_some(&self, text: &str) -> Result<bool, MatchError> {
        self.has_case(text, true)
    }

    pub(crate) fn matches_every(&self, text: &str) -> Result<bool, MatchError> {
        Ok(!self.has_case(text, false)?)
    }

    fn has_case(&self, text: &str, matches: bool) -> Result<bool, MatchError> {
        for case in cases(text, &[self], SearchStart::Text)? {
            if self.is_match(&case)? == matches {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn may_occur_in(&self, text: &str) -> bool {
        let Some(literals) = self.required_literals() else {
            return true;
        };
        literals.iter().any(|literal| literal.split(is_digit).all(|part| text.contains(part)))
    }

    fn stepwise(&self) -> Option<&DFA> {
        let automaton = self.compiled.stepwise.get_or_init(|| {
            // Clearing the cache would renumber the states that we hold.
            let config = DFA::config().minimum_cache_clear_count(Some(0));
            let mut builder = DFA::builder();
            builder.configure(config).syntax(byte_syntax());
            builder.thompson(thompson::Config::new().utf8(false)).build(self.as_linear()?).ok()
        });
        automaton.as_ref()
    }
}

/// The searches under way: each a pattern's position and its state, or `None` once it
/// has matched.
type Searches = Vec<(usize, Option<LazyStateID>)>;

/// For each distinct state of the searches, numbers that lead there.
type Frontier = BTreeMap<Searches, Vec<u32>>;

/// Runs the patterns' automata over all the texts that one with ranges stands for, at once.
struct Explorer<'a>(Vec<(&'a DFA, Cache)>);

impl<'a> Explorer<'a> {
    /// `None` here and below: a pattern has no automaton, or too large a one.
    fn new(patterns: &[&'a Pattern]) -> Option<Self> {
        let mut automata = Vec::new();
        for pattern in patterns {
            let automaton = pattern.stepwise()?;
            automata.push((automaton, automaton.create_cache()));
        }
        Some(Self(automata))
    }

    fn explore(mut self, text: &str, start: SearchStart) -> Option<Vec<String>> {
        let ranges = Vec::from_iter(NumberRange::all_in(text).take(MAX_RANGES + 1));
        if ranges.len() > MAX_RANGES {
            return None;
        }
        let mut read = ranges.first()?.0.start;
        let mut frontier = Frontier::from([(self.begin(&text[..read], start)?, Vec::new())]);
        for (place, range) in ranges {
            let mut next = Frontier::new();
            for (searches, chosen) in frontier {
                let searches = self.advance(&searches, &text[read..place.start])?;
                for (after, number) in self.through(&searches, range)? {
                    next.entry(after).or_insert_with(|| [&chosen, &[number][..]].concat());
                }
            }
            if next.len() > MAX_CASES {
                return None;
            }
            (frontier, read) = (next, place.end);
        }
        let mut choices = Vec::from_iter(frontier.into_values());
        choices.sort();
        Some(choices.iter().map(|chosen| filled(text, chosen)).collect())
    }

    fn begin(&mut self, text: &str, start: SearchStart) -> Option<Searches> {
        let mut fresh = Searches::new();
        for (at, (automaton, cache)) in self.0.iter_mut().enumerate() {
            fresh.push((at, Some(automaton.start_state(cache, &start::Config::new()).ok()?)));
        }
        let mut searches = self.advance(&fresh, text)?;
        if start == SearchStart::AnyDirectory {
            for (slash, _) in text.match_indices('/') {
                searches.extend(self.advance(&fresh, &text[slash + 1..])?);
            }
        }
        // What has matched before the first number tells none apart.
        searches.retain(|(_, state)| state.is_some());
        searches.sort();
        searches.dedup();
        Some(searches)
    }

    fn advance(&mut self, searches: &Searches, text: &str) -> Option<Searches> {
        let mut advanced = searches.clone();
        for (at, search) in &mut advanced {
            let (automaton, cache) = &mut self.0[*at];
            for byte in text.bytes() {
                let Some(state) = search.filter(|state| !state.is_dead()) else { break };
                let next = automaton.next_state(cache, state, byte).ok()?;
                *search = if next.is_match() { None } else { Some(next) };
            }
        }
        Some(advanced)
    }

    /// The states that the range's numbers lead to, each with one of them.
    fn through(
        &mut self,
        searches: &Searches,
        range: NumberRange,
    ) -> Option<BTreeMap<Searches, u32>> {
        if searches.iter().all(|(_, state)| state.is_none_or(|state| state.is_dead())) {
            return Some([(searches.clone(), range.first)].into());
        }
        let mut reached = BTreeMap::new();
        for Block { first, free_digits } in blocks(range) {
            let digits = range.spell(first);
            let fixed = &digits[..digits.len() - free_digits as usize];
            let mut block = BTreeMap::from([(self.advance(searches, fixed)?, first)]);
            for place in (0..free_digits).rev() {
                for (searches, number) in std::mem::take(&mut block) {
                    for digit in 0..10 {
                        let after = self.advance(&searches, &digit.to_string())?;
                        block.entry(after).or_insert(number + digit * 10_u32.pow(place));
                    }
                }
            }
            for (after, number) in block {
                reached.entry(after).or_insert(number);
            }
        }
        Some(reached)
    }
}

/// A run of numbers in which only the last digits vary, and freely.
struct Block {
    first: u32,
    free_digits: u32,
}

/// As in 98, 99, 100–199, 200–209, 210.
fn blocks(range: NumberRange) -> Vec<Block> {
    let (mut first, last) = (u64::from(range.first), u64::from(range.last));
    let mut blocks = Vec::new();
    while first <= last {
        let fitting = (1..10).take_while(|digits| {
            let size = 10_u64.pow(*digits);
            first > 0 && first.is_multiple_of(size) && first + size - 1 <= last
        });
        let free_digits = fitting.last().unwrap_or(0);
        blocks.push(Block { first: first as u32, free_digits });
        first += 10_u64.pow(free_digits);
    }
    blocks
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;

    use super::*;

    #[test]
    fn a_few_cases_give_every_outcome_that_all_of_them_give() {
        let sources =
            r"^f15$ ^f1 7$ [5-9]\d\d- ^f\d{3}\b 0-1 f0 ^f(12|345)-2\.x$ -\d\d 1(?!5) f(?=\d\d-) y";
        let patterns =
            Vec::from_iter(sources.split(' ').map(|source| Pattern::regex(source).unwrap()));
        let mut random = Rng::with_seed(1);
        for _ in 0..60 {
            let mut range = |most: usize| {
                let first = random.usize(..most) as u32;
                NumberRange {
                    first,
                    last: first + random.usize(..most) as u32,
                    width: random.usize(..4),
                }
            };
            let text = format!(
                "f{}{}",
                range(400),
                ["".into(), format!("-{}.x", range(8))][range(2).first as usize]
            );
            let chosen = [random.choice(&patterns).unwrap(), random.choice(&patterns).unwrap()];
            let outcome = |case: &str| chosen.map(|pattern| pattern.is_match(case).unwrap());
            let few = cases(&text, &chosen, SearchStart::Text).unwrap();
            assert_eq!(
                BTreeSet::from_iter(few.iter().map(|case| outcome(case))),
                BTreeSet::from_iter(every_case(&text).unwrap().iter().map(|case| outcome(case))),
                "{text} {chosen:?}"
            );
        }
    }

    #[test]
    fn billions_of_texts_are_matched_by_a_few() {
        let pattern = Pattern::regex("^d-77777-(12|5000)$").unwrap();
        assert_eq!(pattern.matches_some("d-{1…2000000000}-{13…5000}"), Ok(true));
        assert_eq!(pattern.matches_some("d-{1…2000000000}-{13…4999}"), Ok(false));
    }
}
