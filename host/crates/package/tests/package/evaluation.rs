//! What the engine makes of a loaded package's conditions and templates.

mod conditions;
mod templates;

use serde_json::{Value, json};
use style_engine::{
    Cap, Capabilities, Dialect, Disk, Effort, Evaluation, Event, EventContext, Kind, Prompt,
    RecordedInputs, Roots, Script, Tier, ToolCall, TrackedState, Unit, World, WorldError,
};

use crate::support::{load, numbered, plan_for};

/// A harness with a model and an effort, and no files.
#[derive(Default)]
struct TestWorld {
    roots: Roots,
    disk: RecordedInputs,
}

impl World for TestWorld {
    fn roots(&self) -> &Roots {
        &self.roots
    }

    fn disk(&self) -> &dyn Disk {
        &self.disk
    }

    fn harness_name(&self) -> &str {
        "full"
    }

    fn harness_version(&self) -> Option<String> {
        Some("9.8.7".into())
    }

    /// A name that looks like a variable, and must not be expanded as one.
    fn model(&self) -> Result<Option<String>, WorldError> {
        Ok(Some("{{provider}}".into()))
    }

    fn effort(&self) -> Result<Option<Effort>, WorldError> {
        Ok(Some(Effort { raw: "medium".into(), tier: Some(Tier::Medium), approximate: false }))
    }
}

/// Runs the rule `demo/r0`, which has these keys.
#[track_caller]
fn evaluate(rule: &str, event: &Event) -> Evaluation {
    let plan = plan_for("full", None, &load(&numbered("rules", [rule])));
    let entries = Vec::from_iter(plan.entries.iter().filter(|entry| entry.kind == event.kind));
    assert_eq!(entries.len(), 1, "{rule}");
    let world = TestWorld::default();
    style_engine::run(
        &entries,
        &EventContext::new(event, &world, true),
        Capabilities { context: true, notice: true, deny: true, ask: true, ..Capabilities::NONE },
        Cap { limit: 10_000, unit: Unit::Bytes },
        &TrackedState::of(&plan.entries),
    )
}

fn event(kind: Kind) -> Event {
    Event {
        session_id: Some("s1".into()),
        turn_id: Some("t1".into()),
        cwd: Some("/home/dev/project".into()),
        permission_mode: Some("default".into()),
        ..Event::new(kind, &kind.to_string())
    }
}

fn prompt(text: &str) -> Event {
    let prompt = Some(Prompt { text: text.into(), from_user: true });
    Event { prompt, ..event(Kind::PromptSubmitted) }
}

/// A call of the shell tool, whose input has a `command`.
fn shell_call_with(kind: Kind, input: &Value) -> Event {
    let text = input["command"].as_str().unwrap().into();
    let tool = Some(ToolCall {
        exit_code: None,
        name: "Bash".into(),
        categories: vec!["shell".into()],
        id: None,
        parent_id: None,
        input: format!("{input:#}"),
        output: None,
        script: Some(Script { dialect: Dialect::Posix, text }),
        mcp: None,
        files: Vec::new(),
    });
    Event { tool, ..event(kind) }
}

fn before(command: &str) -> Event {
    shell_call_with(Kind::ToolPre, &json!({"command": command}))
}

fn after(command: &str) -> Event {
    shell_call_with(Kind::ToolPost, &json!({"command": command}))
}
