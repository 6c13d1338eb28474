//! L1: each declared event can be wired, answered in every way that it claims, and decoded.

use serde_json::{Value, json};
use style_engine::harness::{NativeEvent, Reply};
use style_engine::{Decision, Kind, RedactedOutput, RewrittenCall, Verdict};
use style_install::WiredCommand;
use style_wasm::{Case, Codec, HookSpec, LoadedCodec, MakePayloadError};

use crate::conformance::golden::{carries, strings};
use crate::conformance::report::{CheckResult, KitReport, Level, fail};

const PROJECT: &str = "/srv/my project";
const COMMAND: &str = "style hook --harness kit --scope user --event 'An event' --wrapped";
/// The command, prompt or skill in a sample payload.
const SUBJECT: &str = "review";
const TEXT: &str = "A word from the kit.";
const APPROVALS: [&str; 2] = ["allow", "approve"];

pub(super) fn check(harness: &LoadedCodec, report: &mut KitReport) {
    let mut series = report.series(Level::Callable);
    for event in &harness.manifest.events {
        series.run(&format!("{} is wired and answered", event.name), || {
            check_wiring(&harness.codec, event)?;
            check_replies(harness, event)
        });
    }
    if harness.codec.has_cases() {
        check_decoding(harness, report);
    } else {
        report.skip(Level::Callable, "decoding", "it does not export `cases`");
    }
}

fn check_wiring(codec: &Codec, event: &NativeEvent) -> CheckResult {
    let hook =
        HookSpec { native: &event.name, matcher: None, command: COMMAND, timeout_seconds: 60 };
    let entry = codec.hook_entry(&hook)?;
    if !strings(&entry.json).into_iter().any(|text| WiredCommand::parse(text).is_some()) {
        return fail(format!("its entry lacks the command: {}", entry.json));
    }
    Ok(())
}

fn check_replies(harness: &LoadedCodec, event: &NativeEvent) -> CheckResult {
    let LoadedCodec { codec, manifest, .. } = harness;
    let (pass_reply, _) = codec.encode(&event.name, "", &pass(), None)?;
    if is_approval(&pass_reply) {
        return fail(format!("a pass is written as an approval: {}", pass_reply.stdout));
    }
    let mut refusals: Vec<(&str, Reply)> = Vec::new();
    for (capability, verdict) in declared_verdicts(event) {
        let (reply, memory) = codec.encode(&event.name, "", &verdict, None)?;
        // Context may be held for a later event.
        let is_held = verdict.context.is_some() && memory.is_some() && manifest.settings.remembers;
        if !carries(&reply, TEXT) && !is_held {
            return fail(format!("it declares `{capability}`, and the reply loses the text"));
        }
        if is_approval(&reply) {
            return fail(format!("`{capability}` is written as an approval: {}", reply.stdout));
        }
        if let Some((other, _)) = refusals.iter().find(|(_, refusal)| *refusal == reply) {
            return fail(format!("`{other}` and `{capability}` give the same reply"));
        }
        if verdict.decision != Decision::Pass {
            refusals.push((capability, reply));
        }
    }
    check_amendments(codec, event, &pass_reply, &refusals)
}

fn check_amendments(
    codec: &Codec,
    event: &NativeEvent,
    pass_reply: &Reply,
    refusals: &[(&str, Reply)],
) -> CheckResult {
    let capabilities = event.capabilities;
    if capabilities.allow || capabilities.escalate {
        let (reply, _) = codec.encode(
            &event.name,
            "",
            &Verdict { decision: Decision::Allow, ..pass() },
            None,
        )?;
        if reply == *pass_reply || is_refusal(&reply, refusals) {
            return fail("it declares an approval, and writes that as a pass or as a refusal");
        }
    }
    if capabilities.rewrite {
        let rewritten = Some(RewrittenCall {
            script: TEXT.into(),
            input: json!({"command": TEXT}).to_string(),
        });
        let (reply, _) = codec.encode(&event.name, "", &Verdict { rewritten, ..pass() }, None)?;
        if !carries(&reply, TEXT) {
            return fail("it declares `rewrite`, and the reply loses the new call");
        }
        // Where `allow` approves nothing, a harness may need the word to take the new call.
        if capabilities.allow && is_approval(&reply) {
            return fail(format!("`rewrite` is written as an approval: {}", reply.stdout));
        }
    }
    if capabilities.redact {
        let case = Case {
            kind: "shell",
            subject: SUBJECT.into(),
            native: Some(event.name.clone()),
            cwd: PROJECT.into(),
            output: Some(TEXT.into()),
            ..Case::default()
        };
        let payload = if codec.has_cases() {
            codec.make_payload(case).unwrap_or_default()
        } else {
            String::new()
        };
        let redacted = Some(RedactedOutput { output: TEXT.into(), payload });
        let (reply, _) = codec.encode(&event.name, "", &Verdict { redacted, ..pass() }, None)?;
        if !carries(&reply, TEXT) {
            return fail("it declares `redact`, and the reply loses the new output");
        }
    }
    Ok(())
}

/// Whether it differs from a refusal only by the reason.
fn is_refusal(reply: &Reply, refusals: &[(&str, Reply)]) -> bool {
    let json: Value = serde_json::from_str(&reply.stdout).unwrap_or_default();
    refusals.iter().any(|(_, refusal)| {
        let known: Value = serde_json::from_str(&refusal.stdout).unwrap_or_default();
        let mut marks = strings(&known).into_iter().filter(|text| !text.contains(TEXT));
        refusal.exit_code == reply.exit_code
            && !is_approval(reply)
            && marks.all(|mark| strings(&json).contains(&mark))
    })
}

/// Each capability of the event, with a verdict that uses it.
fn declared_verdicts(event: &NativeEvent) -> Vec<(&'static str, Verdict)> {
    let capabilities = event.capabilities;
    let mut verdicts = Vec::new();
    if capabilities.deny {
        verdicts.push(("deny", refusal(Decision::Deny)));
    }
    if capabilities.ask {
        verdicts.push(("ask", refusal(Decision::Ask)));
    }
    if capabilities.context {
        verdicts.push(("add-context", Verdict { context: Some(TEXT.into()), ..pass() }));
    }
    if capabilities.notice {
        verdicts.push(("system-message", Verdict::notice(TEXT)));
    }
    verdicts
}

fn pass() -> Verdict {
    Verdict { notice: None, ..Verdict::notice("") }
}

fn refusal(decision: Decision) -> Verdict {
    Verdict { decision, reason: Some(TEXT.into()), ..pass() }
}

/// An approval would skip the user's own permission prompt.
fn is_approval(reply: &Reply) -> bool {
    let json: Value = serde_json::from_str(&reply.stdout).unwrap_or_default();
    strings(&json).iter().any(|text| APPROVALS.contains(text))
}

fn check_decoding(LoadedCodec { codec, manifest, .. }: &LoadedCodec, report: &mut KitReport) {
    let mut skipped = Vec::new();
    let mut series = report.series(Level::Callable);
    for event in manifest.events.iter().filter(|event| event.kind != Kind::Other) {
        if series.is_over() {
            break;
        }
        let name = format!("{} is decoded as {}", event.name, event.kind);
        match sample_payload(codec, event) {
            Err(MakePayloadError::NoSuchPayload(why)) => skipped.push((name, why)),
            payload => series.run(&name, || check_decoded_sample(codec, event, &payload?)),
        }
    }
    for (name, why) in skipped {
        report.skip(Level::Callable, &name, &format!("it makes no such payload: {why}"));
    }
}

/// The codec's own idea of such an event.
pub(super) fn sample_payload(
    codec: &Codec,
    event: &NativeEvent,
) -> Result<String, MakePayloadError> {
    let kind = match event.kind {
        kind if kind.has_tool() => "shell",
        kind if kind.is_stop() => "stop",
        Kind::PromptSubmitted => "prompt",
        Kind::SkillExplicit => "skill",
        _ => "event",
    };
    codec.make_payload(Case {
        kind,
        native: Some(event.name.clone()),
        cwd: PROJECT.into(),
        subject: if kind == "event" { "" } else { SUBJECT }.into(),
        failed: event.kind == Kind::ToolError,
        ..Case::default()
    })
}

fn check_decoded_sample(codec: &Codec, declared: &NativeEvent, payload: &str) -> CheckResult {
    let event = codec.decode(payload.as_bytes(), Some(&declared.name), None)?.event;
    if event.native != declared.name || event.kind != declared.kind {
        return fail(format!("its own payload decodes to `{}` as {}", event.native, event.kind));
    }
    if event.session_id.is_none() {
        return fail("the event has no session id, so no state can be kept");
    }
    if event.kind.has_tool() {
        let script = event.tool.and_then(|call| call.script);
        if script.is_none_or(|script| script.text != SUBJECT) {
            return fail("the command is lost");
        }
    } else if event.kind == Kind::PromptSubmitted && !event.is_users_prompt() {
        return fail("the user's prompt is lost");
    }
    Ok(())
}
