//! Bounds the work of a backtracking pattern that its step limit does not count: a repetition such
//! as `\w*` scans as far as it can in one step, and may do so from every position.

use fancy_regex::{Assertion, Expr};
use regex_automata::meta::Regex;

const MAX_SCANNED_BYTES: usize = 1 << 30;
/// A repetition that is capped below this costs too little to measure.
const SHORT: usize = 64;

pub(super) fn is_affordable(regex: &str, text: &str) -> bool {
    if triangle(text.len()) <= MAX_SCANNED_BYTES {
        return true;
    }
    let Ok(tree) = Expr::parse_tree(regex) else {
        return true;
    };
    let mut estimate = Estimate { text, bytes: 0 };
    estimate.add(&tree.expr, starts(&tree.expr, text));
    estimate.bytes <= MAX_SCANNED_BYTES
}

/// The bytes read by scanning to the end of a run from each of its positions.
fn triangle(length: usize) -> usize {
    length.saturating_mul(length) / 2
}

struct Estimate<'a> {
    text: &'a str,
    bytes: usize,
}

impl Estimate<'_> {
    /// Counts the scans of a part that is tried so many times. Returns how often the next part is.
    fn add(&mut self, expr: &Expr, tries: usize) -> usize {
        match expr {
            Expr::Repeat { child, hi, .. } if *hi > SHORT => {
                let runs = runs(child, self.text);
                let longest = runs.iter().copied().max().unwrap_or(0).min(hi.saturating_mul(4));
                let from_everywhere = runs.into_iter().map(triangle).fold(0, usize::saturating_add);
                let scanned = from_everywhere.min(tries.saturating_mul(longest));
                self.bytes = self.bytes.saturating_add(scanned);
                self.add(child, tries.saturating_mul(longest + 1))
            }
            Expr::LookAround(inner, _) => {
                self.add(inner, tries);
                tries
            }
            Expr::Alt(branches) => {
                branches.iter().map(|branch| self.add(branch, tries)).max().unwrap_or(tries)
            }
            _ => expr.children_iter().fold(tries, |tries, part| self.add(part, tries)),
        }
    }
}

/// How many positions get past the anchor or the characters that the pattern begins with.
fn starts(expr: &Expr, text: &str) -> usize {
    let parts = match expr {
        Expr::Concat(parts) => parts.as_slice(),
        other => std::slice::from_ref(other),
    };
    if matches!(parts.first(), Some(Expr::Assertion(Assertion::StartText))) {
        return 1;
    }
    let leading = parts.iter().skip_while(|part| is_short_test(part));
    let leading: Vec<String> = leading.map_while(character).collect();
    match Regex::new(&leading.concat()) {
        // Occurrences can overlap, and the search finds only those that do not.
        Ok(prefix) if !leading.is_empty() => prefix.find_iter(text).count() * leading.len(),
        _ => text.len(),
    }
}

/// Whether the part consumes nothing and repeats nothing, as `\b` does.
fn is_short_test(expr: &Expr) -> bool {
    match expr {
        Expr::Assertion(_) => true,
        Expr::LookAround(inner, _) => !repeats(inner),
        Expr::Concat(parts) | Expr::Alt(parts) => parts.iter().all(is_short_test),
        _ => false,
    }
}

fn repeats(expr: &Expr) -> bool {
    matches!(expr, Expr::Repeat { .. }) || expr.children_iter().any(repeats)
}

/// The lengths of the stretches of text that hold only characters which this part can consume.
fn runs(expr: &Expr, text: &str) -> Vec<usize> {
    let alternatives = characters(expr).join("|");
    if alternatives.is_empty() {
        return Vec::new();
    }
    match Regex::new(&format!("(?:{alternatives})+")) {
        Ok(run) => run.find_iter(text).map(|found| found.len()).collect(),
        Err(_) => vec![text.len()],
    }
}

/// Each [`character`] that this part can consume.
fn characters(expr: &Expr) -> Vec<String> {
    if let Expr::LookAround(..) = expr {
        return Vec::new();
    }
    character(expr).into_iter().chain(expr.children_iter().flat_map(characters)).collect()
}

/// A part that consumes one character, as a linear regex.
fn character(expr: &Expr) -> Option<String> {
    if !matches!(expr, Expr::Any { .. } | Expr::Literal { .. } | Expr::Delegate { .. }) {
        return None;
    }
    let mut regex = String::new();
    expr.to_str(&mut regex, 2);
    Some(regex)
}
