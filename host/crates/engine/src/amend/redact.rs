//! `action: redact`.

use std::ops::Range;

use memchr::memmem;
use style_text::list;

use super::env_values::secret_values;
use super::{Amendment, Candidate, RuleSet};
use crate::matching::{Match, match_entry, with_exceptions};
use crate::randomness::secret_matches;
use crate::{Action, Effect, Pattern, RedactedOutput, Redaction, Verdict};

const MARK: &str = "[redacted]";

/// All that is to be hidden.
#[derive(Default)]
struct Redactor {
    patterns: Vec<Pattern>,
    secret_patterns: Vec<Pattern>,
    values: Vec<String>,
}

/// Also hides the same things in `so_far`, which may quote the output. `payload` is the harness's.
pub fn redact(sets: &[RuleSet], payload: &[u8], so_far: &mut Verdict) -> Amendment {
    let mut candidates = Candidate::all(sets, Action::Redact);
    let call = sets.first().and_then(|set| set.cx.call());
    let output = call.and_then(|call| call.output.as_deref()).unwrap_or_default();
    let (mut all, mut verdict) = (Redactor::default(), Verdict::PASS);
    let (mut found, mut names, mut can_redact) = (Vec::new(), Vec::new(), true);
    for candidate in &mut candidates {
        let text = match match_entry(candidate.entry, candidate.cx, &mut candidate.trace) {
            Match::Yes(rendered) => rendered.into_iter().find_map(|rendered| rendered.to_model),
            // Hiding too much is the smaller harm.
            Match::Failed(_) => None,
            Match::No => continue,
        };
        let own = Redactor::of(candidate, output);
        let ranges = own.find(output);
        if ranges.is_empty() {
            candidate.pass_over("the output has nothing to hide");
            continue;
        }
        let capabilities = candidate.capabilities;
        let text = text.filter(|_| capabilities.redact && capabilities.context);
        candidate.fire(text.clone());
        verdict.join(Verdict { context: text, ..Verdict::PASS });
        can_redact &= capabilities.redact;
        names.push(candidate.entry.name());
        found.extend(ranges);
        all.extend(own);
    }
    if found.is_empty() {
        return Amendment::new(verdict, sets, candidates);
    }
    for text in
        [&mut so_far.context, &mut verdict.context, &mut so_far.notice].into_iter().flatten()
    {
        *text = all.apply(text);
    }
    if can_redact {
        let payload = all.apply_to_json(&String::from_utf8_lossy(payload));
        verdict.redacted = Some(RedactedOutput { output: hide(output, found), payload });
    } else {
        verdict.add_notice(&format!(
            "style: a secret was shown to the model. {} found it in this call's output, which the harness does not let a hook redact.",
            list(names)
        ));
    }
    Amendment::new(verdict, sets, candidates)
}

impl Redactor {
    fn of(candidate: &Candidate, output: &str) -> Self {
        let narrower = with_exceptions(candidate.entry, candidate.cx);
        let mut redactor = Self::default();
        let Effect::Redact(redactions) = &narrower.as_ref().unwrap_or(candidate.entry).rule.effect
        else {
            return redactor;
        };
        for redaction in redactions.iter().filter(|_| !output.is_empty()) {
            match redaction {
                Redaction::Regex(pattern) => redactor.patterns.push(pattern.clone()),
                Redaction::SecretRegex(pattern) => redactor.secret_patterns.push(pattern.clone()),
                Redaction::ValuesIn(paths) => {
                    redactor.values.extend(secret_values(paths, candidate.cx))
                }
            }
        }
        redactor
    }

    fn extend(&mut self, other: Self) {
        self.patterns.extend(other.patterns);
        self.secret_patterns.extend(other.secret_patterns);
        self.values.extend(other.values);
    }

    /// A pattern that runs out of steps could have matched anywhere.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let everything = std::iter::once(0..text.len());
        let mut ranges = Vec::new();
        for pattern in &self.patterns {
            match pattern.all_matches(text) {
                Ok(found) => ranges.extend(found),
                Err(_) => return everything.collect(),
            }
        }
        for pattern in &self.secret_patterns {
            match secret_matches(pattern, text) {
                Ok(found) => {
                    ranges.extend(found.into_iter().map(|range| without_label(text, range)))
                }
                Err(_) => return everything.collect(),
            }
        }
        for value in &self.values {
            ranges.extend(memmem::find_iter(text.as_bytes(), value).map(|at| at..at + value.len()));
        }
        ranges.retain(|range| !range.is_empty());
        ranges
    }

    fn apply(&self, text: &str) -> String {
        hide(text, self.find(text))
    }

    /// Keys, and the values of `type`, give the reply its shape. A harness that does not know the
    /// shape shows the original.
    fn apply_to_json(&self, json: &str) -> String {
        let (mut redacted, mut rest, mut key) = (String::with_capacity(json.len()), json, "");
        while let Some(start) = rest.find('"') {
            let (string, after) = rest[start..].split_at(string_length(&rest[start..]));
            redacted.push_str(&rest[..start]);
            if after.trim_start().starts_with(':') {
                key = string;
                redacted.push_str(string);
            } else if std::mem::take(&mut key) == r#""type""# {
                redacted.push_str(string);
            } else {
                // Half of a surrogate pair makes no string, and its escapes then stay as text.
                let text = serde_json::from_str(string)
                    .unwrap_or_else(|_| string.trim_matches('"').to_owned());
                match self.find(&text) {
                    found if found.is_empty() => redacted.push_str(string),
                    found => {
                        redacted.push_str(&serde_json::Value::from(hide(&text, found)).to_string())
                    }
                }
            }
            rest = after;
        }
        redacted + rest
    }
}

/// With its quotes.
fn string_length(json: &str) -> usize {
    let mut at = 1;
    while let Some(next) =
        json.as_bytes().get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest))
    {
        if json.as_bytes()[at + next] == b'"' {
            return at + next + 1;
        }
        at += next + 2;
    }
    json.len()
}

/// The `NAME=` before a secret says what was hidden.
fn without_label(text: &str, range: Range<usize>) -> Range<usize> {
    const MAX_LABEL_BYTES: usize = 20;
    let matched = &text.as_bytes()[range.clone()];
    let label = matched
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic() || b"_;?& ".contains(byte))
        .count();
    let has_value =
        label <= MAX_LABEL_BYTES && matched.get(label) == Some(&b'=') && label * 2 < matched.len();
    if has_value { range.start + label + 1..range.end } else { range }
}

/// Ranges that overlap get one mark.
fn hide(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_unstable_by_key(|range| range.start);
    let (mut hidden, mut copied) = (String::with_capacity(text.len()), 0);
    for range in ranges {
        let (start, end) =
            (text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end));
        if start >= copied {
            hidden.extend([&text[copied..start], MARK]);
        }
        copied = copied.max(end);
    }
    hidden + &text[copied..]
}
