//! `action: rewrite`.

use serde_json::Value;
use style_shell::{ScriptEditor, Uneditable};
use style_text::{json_string, shortened};

use super::{Amendment, Candidate, RuleSet};
use crate::evaluator::Evaluator;
use crate::matching::{LET_THROUGH, Match, match_entry, matches_quietly, muted, with_exceptions};
use crate::{
    Action, CommandTest, Condition, Decision, Dialect, Effect, Entry, EventContext, Rewrite,
    RewrittenCall, Stage, StageResult, Template, ToolCall, Verdict,
};

const UNEDITABLE: &str = "Nothing was run, because style cannot correct this command where it stands. Write it out as the rule wants:";

/// Each rule that matches the call as it was made has one turn, in the order of the sets.
pub fn rewrite(sets: &[RuleSet]) -> Amendment {
    let mut candidates = Candidate::all(sets, Action::Rewrite);
    let call = sets.first().and_then(|set| set.cx.call());
    let Some((call, original)) = call.and_then(|call| Some((call, &call.script.as_ref()?.text)))
    else {
        return Amendment::new(Verdict::PASS, sets, candidates);
    };
    let (mut script, mut texts, mut verdict) = (original.clone(), Vec::new(), Verdict::PASS);
    for candidate in &mut candidates {
        let Match::Yes(rendered) = match_entry(candidate.entry, candidate.cx, &mut candidate.trace)
        else {
            continue;
        };
        let text = rendered.into_iter().find_map(|rendered| rendered.to_model);
        match apply(candidate.entry, &script, candidate.cx) {
            Ok(edited) if edited == script => candidate.pass_over("there is nothing to change"),
            Ok(edited) if candidate.capabilities.rewrite => {
                script = edited;
                candidate.fire(text.clone());
                candidate.trace.rewritten = Some(script.clone());
                candidate.trace.evidence.matched =
                    Some(format!("becomes {}", shortened(&script, Template::EVENT_CHARS)));
                texts.extend(text);
            }
            Ok(_) | Err(Uneditable) if candidate.cx.world.is_let_through() => {
                _ = muted(&mut candidate.trace, LET_THROUGH)
            }
            Ok(_) | Err(Uneditable) => verdict.join(refuse(candidate, text)),
        }
    }
    if verdict.decision == Decision::Deny {
        for candidate in
            candidates.iter_mut().filter(|candidate| candidate.trace.rewritten.is_some())
        {
            candidate.trace.set(Stage::Output, StageResult::NotEvaluated);
            candidate.trace.stop(
                Stage::Block,
                StageResult::BlockPrecedence,
                "another rule refused the event",
            );
        }
    } else if script != *original {
        let quoted = json_string(&shortened(&script, Template::EVENT_CHARS), &[]);
        texts.insert(0, format!("style changed this call to {quoted}."));
        verdict.context = Some(texts.join(" "));
        verdict.rewritten =
            Some(RewrittenCall { input: input_with(call, original, &script), script });
    }
    Amendment::new(verdict, sets, candidates)
}

/// Whether an entry has a say on the rewritten call. Guidance that the first call has drawn is not
/// given twice, and a command is not run twice.
pub fn judges_again(entry: &Entry, first: &EventContext) -> bool {
    let properties = entry.rule.action.properties();
    properties.is_guard || properties.amends || matches_quietly(entry, first) == Some(false)
}

fn refuse(candidate: &mut Candidate, text: Option<String>) -> Verdict {
    let wanted = text.or_else(|| Some(candidate.entry.rule.effect.as_rewrite()?.to_string()));
    let reason = candidate.entry.cited(format!("{UNEDITABLE} {}", wanted.unwrap_or_default()));
    candidate.fire(Some(reason.clone()));
    candidate.trace.set(Stage::Block, StageResult::Blocked);
    candidate.trace.stop(
        Stage::Output,
        StageResult::Blocked,
        "the command cannot be edited in place",
    );
    Verdict { decision: Decision::Deny, reason: Some(reason), ..Verdict::PASS }
}

fn apply(entry: &Entry, script: &str, cx: &EventContext) -> Result<String, Uneditable> {
    let narrower = with_exceptions(entry, cx);
    let entry = narrower.as_ref().unwrap_or(entry);
    let Effect::Rewrite(rewrite) = &entry.rule.effect else { return Err(Uneditable) };
    if cx.raw_script().is_none_or(|script| script.dialect != Dialect::Posix) {
        return Err(Uneditable);
    }
    let tests = deciding_tests(&entry.rule.when.conditions, &Evaluator::new(cx, entry, None));
    let edited = edit(script, &tests, rewrite, cx)?;
    // Anything that is still to do was not where the edits took it to be.
    if edited != script && edit(&edited, &tests, rewrite, cx)? != edited {
        return Err(Uneditable);
    }
    Ok(edited)
}

/// The `command` conditions by which the rule has matched.
fn deciding_tests<'a>(conditions: &'a [Condition], evaluator: &Evaluator) -> Vec<&'a CommandTest> {
    let mut tests = Vec::new();
    for condition in conditions {
        match condition {
            Condition::Command(test) => tests.push(&**test),
            // A check or a plugin is not run a second time.
            Condition::All(parts) | Condition::Any(parts)
                if condition.runs_code() || evaluator.holds(condition) =>
            {
                tests.extend(deciding_tests(parts, evaluator));
            }
            _ => {}
        }
    }
    tests
}

fn edit(
    text: &str,
    tests: &[&CommandTest],
    rewrite: &Rewrite,
    cx: &EventContext,
) -> Result<String, Uneditable> {
    let script = cx.analyze(text);
    if script.analysis.incomplete.is_some() {
        return Err(Uneditable);
    }
    let (paths, mut editor) = (cx.paths_in(&script), ScriptEditor::new(text));
    let (mut edited, mut untouched) = (Vec::new(), Vec::new());
    for command in script.analysis.commands.iter().filter(|command| !command.is_as_written()) {
        let mut found = None;
        for test in tests {
            found = found
                .or(test.find(command, &paths).map_err(|_| Uneditable)?.map(|found| (test, found)));
        }
        let Some((test, (words, matched))) = found else {
            untouched.push(command);
            continue;
        };
        if matched.is_guess() {
            return Err(Uneditable);
        }
        editor.rewrite(&matched, words, rewrite.for_shell(&test.all_value_flags()))?;
        edited.push(command);
    }
    // A loop may run the same text as a command that matches, and as one that does not.
    if edited.iter().any(|command| {
        untouched
            .iter()
            .any(|other| other.has_source_of(command) && other.program() == command.program())
    }) {
        return Err(Uneditable);
    }
    editor.finish()
}

/// The input, with the new script wherever it had the old one.
fn input_with(call: &ToolCall, old: &str, new: &str) -> String {
    let Ok(mut input) = serde_json::from_str::<Value>(&call.input) else {
        return call.input.clone();
    };
    let mut pending = vec![&mut input];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) if text == old => *text = new.into(),
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => pending.extend(members.values_mut()),
            _ => {}
        }
    }
    input.to_string()
}
