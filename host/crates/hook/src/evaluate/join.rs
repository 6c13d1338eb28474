//! One verdict from those of several sets of rules.

use std::cmp::Ordering;

use style_engine::{Cap, Decision, Verdict};

/// The stricter decision wins, with its reason. All context and all notices are kept.
pub(super) fn join(so_far: &mut Verdict, next: Verdict) {
    match strictness(next.decision).cmp(&strictness(so_far.decision)) {
        Ordering::Greater => (so_far.decision, so_far.reason) = (next.decision, next.reason),
        Ordering::Equal => append(&mut so_far.reason, next.reason, "\n"),
        Ordering::Less => {}
    }
    append(&mut so_far.context, next.context, Cap::SEPARATOR);
    append(&mut so_far.notice, next.notice, "\n");
}

fn strictness(decision: Decision) -> u8 {
    match decision {
        Decision::Pass => 0,
        Decision::Ask => 1,
        Decision::Deny => 2,
    }
}

/// The same text is not said twice.
fn append(text: &mut Option<String>, next: Option<String>, separator: &str) {
    match (text.as_mut(), next) {
        (Some(text), Some(next)) if *text != next => text.extend([separator, &next]),
        (Some(_), _) => {}
        (None, next) => *text = next,
    }
}

#[cfg(test)]
mod tests {
    use style_engine::Decision::{Ask, Deny};

    use super::*;

    fn verdict(decision: Decision, text: &str) -> Verdict {
        let text = Some(text.to_string());
        Verdict { decision, reason: text.clone(), context: text.clone(), notice: text }
    }

    #[test]
    fn the_stricter_decision_gives_the_reason_and_no_other_text_is_lost() {
        for (first, second, decision, reason) in
            [(Ask, Deny, Deny, "b"), (Deny, Ask, Deny, "a"), (Ask, Ask, Ask, "a\nb")]
        {
            let mut joined = Verdict::PASS;
            join(&mut joined, verdict(first, "a"));
            join(&mut joined, verdict(second, "b"));
            let [reason, context, notice] = [reason, "a\n\nb", "a\nb"].map(|it| Some(it.into()));
            assert_eq!(joined, Verdict { decision, reason, context, notice });
        }
    }

    #[test]
    fn two_checkouts_that_say_the_same_say_it_once() {
        let mut joined = verdict(Ask, "a");
        join(&mut joined, verdict(Ask, "a"));
        assert_eq!(joined, verdict(Ask, "a"));
    }
}
