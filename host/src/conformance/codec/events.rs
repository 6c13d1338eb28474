//! L1: each declared event can be wired, answered in every way that it claims, and decoded.

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;
use style_engine::harness::{NativeEvent, Reply};
use style_engine::{Decision, Kind, Verdict};
use style_wasm::{Case, HookSpec, LoadedCodec, MakePayloadError};

use crate::conformance::golden::{carries, strings};
use crate::conformance::{Level, Report};

const PROJECT: &str = "/srv/my project";
const COMMAND: &str = "style hook --harness 'under test'";
const TEXT: &str = "A word from the kit.";
const APPROVALS: [&str; 2] = ["allow", "approve"];

pub(super) fn check(known: &LoadedCodec, report: &mut Report) {
    let events = &known.manifest.events;
    let answered = events.iter().map(|event| {
        (
            format!("{} is wired and answered", event.name),
            spell(known, event).and_then(|()| encode(known, event)),
        )
    });
    report.note_each(Level::Callable, answered);
    if !known.codec.has_cases() {
        return report.skip(Level::Callable, "decoding", "it does not export `cases`");
    }
    let mut refusals = Vec::new();
    let decoded = events.iter().filter(|event| event.kind != Kind::Other).filter_map(|event| {
        let name = format!("{} is decoded as {}", event.name, event.kind);
        match payload(known, event) {
            Ok(payload) => Some((name, decode(known, event, &payload))),
            Err(MakePayloadError::NoSuchPayload(why)) => {
                refusals.push((name, why));
                None
            }
            Err(crash) => Some((name, Err(crash.into()))),
        }
    });
    report.note_each(Level::Callable, decoded);
    for (name, why) in refusals {
        report.skip(Level::Callable, name, format!("it makes no such payload: {why}"));
    }
}

/// The codec's own idea of such an event.
pub(super) fn payload(
    known: &LoadedCodec,
    event: &NativeEvent,
) -> Result<String, MakePayloadError> {
    let kind = match event.kind {
        kind if kind.has_tool() => "shell",
        kind if kind.is_stop() => "stop",
        Kind::PromptSubmitted => "prompt",
        Kind::SkillExplicit => "skill",
        _ => "event",
    };
    known.codec.make_payload(Case {
        kind,
        native: Some(event.name.clone()),
        cwd: PROJECT.into(),
        subject: if kind == "event" { "" } else { "review" }.into(),
        failed: event.kind == Kind::ToolError,
        ..Case::default()
    })
}

fn spell(known: &LoadedCodec, event: &NativeEvent) -> Result<()> {
    let hook =
        HookSpec { native: &event.name, matcher: None, command: COMMAND, timeout_seconds: 60 };
    let entry = known.codec.hook_entry(&hook)?;
    ensure!(strings(&entry.json).contains(&COMMAND), "its entry lacks the command: {}", entry.json);
    Ok(())
}

fn encode(known: &LoadedCodec, event: &NativeEvent) -> Result<()> {
    let can = event.capabilities;
    let pass = Verdict { notice: None, ..Verdict::notice("") };
    let text = || Some(TEXT.to_owned());
    let encode = |verdict: &Verdict| known.codec.encode(&event.name, "", verdict, None);
    let (silence, _) = encode(&pass)?;
    ensure!(!approves(&silence), "a pass is written as an approval: {}", silence.stdout);
    let verdicts = [
        (can.deny, "deny", Verdict { decision: Decision::Deny, reason: text(), ..pass.clone() }),
        (can.ask, "ask", Verdict { decision: Decision::Ask, reason: text(), ..pass.clone() }),
        (can.context, "add-context", Verdict { context: text(), ..pass.clone() }),
        (can.notice, "system-message", Verdict::notice(TEXT)),
    ];
    let mut replies: Vec<(&str, Reply)> = Vec::new();
    for (_, capability, verdict) in verdicts.into_iter().filter(|(is_declared, ..)| *is_declared) {
        let (reply, memory) = encode(&verdict)?;
        // Context may be held for a later event.
        let is_held =
            verdict.context.is_some() && memory.is_some() && known.manifest.settings.remembers;
        ensure!(
            carries(&reply, TEXT) || is_held,
            "it declares `{capability}`, and the reply loses the text"
        );
        ensure!(!approves(&reply), "`{capability}` is written as an approval: {}", reply.stdout);
        let is_refusal = |capability| matches!(capability, "deny" | "ask");
        if let Some((other, _)) =
            replies.iter().find(|(other, same)| is_refusal(*other) && *same == reply)
        {
            return Err(anyhow!("`{other}` and `{capability}` give the same reply"));
        }
        replies.push((capability, reply));
    }
    Ok(())
}

/// An approval would skip the user's own permission prompt.
fn approves(reply: &Reply) -> bool {
    let json: Value = serde_json::from_str(&reply.stdout).unwrap_or_default();
    strings(&json).iter().any(|text| APPROVALS.contains(text))
}

fn decode(known: &LoadedCodec, declared: &NativeEvent, payload: &str) -> Result<()> {
    let decoded = known.codec.decode(payload.as_bytes(), Some(&declared.name), None);
    let event = decoded?.event;
    ensure!(
        (&event.native, event.kind) == (&declared.name, declared.kind),
        "its own payload decodes to `{}` as {}",
        event.native,
        event.kind
    );
    ensure!(event.session_id.is_some(), "the event has no session id, so no state can be kept");
    if event.kind.has_tool() {
        let script = event.tool.and_then(|call| call.script);
        ensure!(script.is_some_and(|script| script.text == "review"), "the command is lost");
    } else if event.kind == Kind::PromptSubmitted {
        ensure!(event.is_users_prompt(), "the user's prompt is lost");
    }
    Ok(())
}
