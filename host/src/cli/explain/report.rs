//! An answer and its traces: as JSON, for a pipe, and for a terminal.

use serde_json::{Value, json};
use style_engine::{Stage, StageResult, Trace};
use style_runtime::Answer;
use style_text::{Vocabulary, json_string};

use crate::cli::table::{BAD, BOLD, CAUTION, Cell, DIM, GOOD, PLAIN, Table, paint};

pub(super) fn trace_to_json(trace: &Trace) -> Value {
    let mut object = json!({"id": trace.id, "action": trace.action});
    for stage in Stage::ALL {
        object[stage.as_str()] = trace.step(*stage).as_str().into();
    }
    for (key, value) in
        [("why", &trace.why), ("uncertain", &trace.uncertain), ("rewritten", &trace.rewritten)]
    {
        if let Some(value) = value {
            object[key] = value.as_str().into();
        }
    }
    if !trace.history.is_empty() {
        object["history"] = json!(trace.history);
    }
    object
}

pub(super) fn for_pipe(Answer { traces, reply, .. }: &Answer) -> String {
    let mut lines = Vec::new();
    for trace in traces {
        let mut line = format!("entry {}", quoted(&trace.id));
        if let Some(why) = &trace.uncertain {
            line += &format!(" uncertain={}", quoted(why));
        }
        for stage in Stage::ALL {
            line += &format!(" {stage}={}", trace.step(*stage));
        }
        lines.push(line);
        for finding in &trace.history {
            lines.push(format!("history {} {}", quoted(&trace.id), quoted(finding)));
        }
    }
    lines.push(format!("wire stdout={}", quoted(&reply.stdout)));
    lines.push(format!("wire stderr={}", quoted(&reply.stderr)));
    lines.push(format!("wire exit_code={}", reply.exit_code));
    lines.join("\n")
}

fn quoted(text: &str) -> String {
    json_string(text, &[])
}

/// For `--verbose`.
pub(super) fn stages(Answer { event, traces, reply, .. }: &Answer) -> String {
    let heading = paint(BOLD, format!("{} ({})", event.native, event.kind));
    let rules =
        if traces.is_empty() { "No rule is placed on this event.".into() } else { table(traces) };
    let reply = if reply.stdout.is_empty() { "none" } else { &reply.stdout };
    [heading, rules, paint(DIM, format!("Reply: {reply}"))].join("\n")
}

fn table(traces: &[Trace]) -> String {
    let mut table = Table::new(&["rule", "action", "result"]);
    for trace in traces {
        let cells =
            vec![(PLAIN, trace.rule().into()), (PLAIN, trace.action.to_string()), result(trace)];
        let mut notes =
            Vec::from_iter(trace.why.clone().filter(|why| !trace.history.contains(why)));
        notes.extend(trace.history.iter().cloned());
        if let Some(why) = &trace.uncertain {
            notes.push(format!("uncertain: {why}"));
        }
        table.row(cells, notes);
    }
    table.render()
}

/// What happened at the last stage that the rule reached.
fn result(trace: &Trace) -> Cell {
    for stage in Stage::ALL.iter().rev() {
        let result = trace.step(*stage);
        return match result {
            StageResult::NotEvaluated => continue,
            StageResult::Blocked if trace.step(Stage::When) == StageResult::Error => {
                (BAD, "could not be checked".into())
            }
            StageResult::Blocked => (BAD, "fired".into()),
            StageResult::Output => (GOOD, "fired".into()),
            StageResult::Error | StageResult::CapDrop | StageResult::MissingData => {
                (CAUTION, format!("{stage}: {result}"))
            }
            _ => (DIM, format!("{stage}: {result}")),
        };
    }
    (DIM, String::new())
}
