//! The three faces of an answer's trace.

use serde_json::{Value, json};
use style_engine::{Decision, Stage, StageResult, Trace};
use style_runtime::Answer;
use style_text::{Vocabulary, json_string};

use super::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint};

pub(super) fn to_json(trace: &Trace) -> Value {
    let mut object = json!({"id": trace.id, "action": trace.action});
    for stage in Stage::ALL {
        object[stage.as_str()] = trace.step(*stage).as_str().into();
    }
    for (key, value) in [("why", &trace.why), ("uncertain", &trace.uncertain)] {
        if let Some(value) = value {
            object[key] = value.as_str().into();
        }
    }
    object
}

pub(super) fn for_pipe(Answer { traces, reply, .. }: &Answer) -> String {
    let quoted = |text: &str| json_string(text, &[]);
    let entry = |trace: &Trace| {
        let uncertain = trace
            .uncertain
            .as_ref()
            .map_or(String::new(), |why| format!(" uncertain={}", quoted(why)));
        let steps: String =
            Stage::ALL.iter().map(|stage| format!(" {stage}={}", trace.step(*stage))).collect();
        format!("entry {}{uncertain}{steps}\n", quoted(&trace.id))
    };
    let entries: String = traces.iter().map(entry).collect();
    format!(
        "{entries}wire stdout={}\nwire stderr={}\nwire exit_code={}",
        quoted(&reply.stdout),
        quoted(&reply.stderr),
        reply.exit_code
    )
}

pub(super) fn for_terminal(Answer { event, traces, reply, verdict, .. }: &Answer) -> String {
    let mut table = Table::new(&["rule", "action", "result"]);
    for trace in traces {
        let reached = Stage::ALL
            .iter()
            .rev()
            .map(|stage| (stage, trace.step(*stage)))
            .find(|(_, step)| *step != StageResult::NotEvaluated);
        let result = match reached {
            Some((_, StageResult::Blocked)) if trace.step(Stage::When) == StageResult::Error => {
                (BAD, "could not be checked".into())
            }
            Some((_, StageResult::Blocked)) => (BAD, "fired".into()),
            Some((_, StageResult::Output)) => (GOOD, "fired".into()),
            Some((
                stage,
                step @ (StageResult::Error | StageResult::CapDrop | StageResult::MissingData),
            )) => (CAUTION, format!("{stage}: {step}")),
            Some((stage, step)) => (DIM, format!("{stage}: {step}")),
            None => (DIM, String::new()),
        };
        let name = trace.rule();
        let notes = trace
            .why
            .clone()
            .into_iter()
            .chain(trace.uncertain.iter().map(|why| format!("uncertain: {why}")));
        table.row(vec![(PLAIN, name.into()), (PLAIN, trace.action.to_string()), result], notes);
    }
    let mut lines = vec![paint(BOLD, format!("{} ({})", event.native, event.kind)), String::new()];
    lines.push(if traces.is_empty() {
        "No rule sits on this event.".into()
    } else {
        table.render()
    });
    lines.push(String::new());
    let reason_label =
        if verdict.decision == Decision::Ask { "The user is asked:" } else { "Refused:" };
    for (style, label, text) in [
        (BAD, reason_label, &verdict.reason),
        (GOOD, "To the model:", &verdict.context),
        (CAUTION, "To the user:", &verdict.notice),
    ] {
        if let Some(text) = text {
            lines.push(paint(style.bold(), label));
            lines.extend(text.lines().map(|line| format!("  {}", paint(PLAIN, line))));
        }
    }
    lines.push(match reply.stdout.as_str() {
        "" => "The hook says nothing, and the event goes ahead.".into(),
        stdout => format!("\n{}", paint(DIM, format!("Reply: {stdout}"))),
    });
    lines.join("\n")
}
