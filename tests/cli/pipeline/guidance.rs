//! Guidance that must not be lost: after a failure, to a subagent, and about a skill.

use serde_json::{Value, json};

use super::{after, assert_cases, before, changed, context, numbered, prompt, start, text_at};
use crate::support::{HARNESSES, Sandbox, payload};

fn said(sandbox: &Sandbox, harness: &str, payload: &Value) -> String {
    context(&sandbox.hook(harness, payload).stdout).replace("\n\n", " ")
}

fn on_output(text: &str) -> String {
    format!("when: {{conditions: [{{field: tool.output, op: contains, pattern: '{text}'}}]}}")
}

#[test]
fn rules_after_a_call_see_one_that_failed() {
    let sandbox = Sandbox::new();
    let rules = [
        format!(
            "target: tool, tool: '*', repeat: every, text: missing, {}",
            on_output("not found")
        ),
        format!(
            "target: event, event: tool.error, repeat: every, text: error, {}",
            on_output("not found")
        ),
        "target: tool, tool: shell, action: warn, text: warning".into(),
        "target: tool, tool: shell, text: once".into(),
        "target: file, paths: '*.py', text: lint, when: {conditions: [{fails: 'false'}]}".into(),
        "target: tool, tool: file.write, text: added, \
            when: {conditions: [{field: tool.added, op: contains, pattern: x}]}"
            .into(),
    ];
    sandbox.link(&numbered("rules", rules));
    let file = sandbox.write("a.py", "x\n");
    let failed = |tool: &str, input: Value, error: &str| {
        let call = json!({"session_id": "s", "cwd": sandbox.project, "tool_name": tool, "tool_input": input, "error": error});
        changed(payload("claude-code", "PostToolUseFailure-shell"), call)
    };
    let script = json!({"command": "echo x > a.py; nope"});
    let write = json!({"file_path": file, "content": "x"});
    let cases = [
        (
            failed("Bash", script, "Exit code 127\nnope: command not found"),
            "missing error warning once lint",
        ),
        (changed(after("claude-code"), json!({"session_id": "s"})), "warning"),
        (failed("Write", write, "folder not found"), "missing error"),
    ];
    assert_cases(&cases, |payload| said(&sandbox, "claude-code", payload));

    for (harness, places) in
        [("claude", json!(["tool.post", "tool.error"])), ("codex", json!(["tool.post"]))]
    {
        let plan = sandbox.style(&["plan", "demo", "--harness", harness, "--json"]).ok().json();
        let row = json!({"id": "r0", "package": "demo", "status": "native", "placement": places});
        assert!(plan.to_string().contains(row.to_string().trim_end_matches('}')), "{plan}");
    }
}

#[test]
fn a_rule_on_a_call_speaks_to_each_agent_and_again_after_its_compaction() {
    let sandbox = Sandbox::new();
    let rules = [
        "target: tool, tool: shell, text: call",
        "target: event, event: tool.post, text: event",
        "target: tool, tool: shell, text: main, when: {agent: main}",
        "target: tool, tool: shell, text: once, reinject_on_compact: false",
    ];
    sandbox.link(&numbered("rules", rules));
    for harness in HARNESSES {
        let compact = json!({"hook_event_name": "PreCompact"});
        let session = [
            ((after(harness), None), "call event main once"),
            ((after(harness), Some("a1")), "call event once"),
            ((start(harness, "compact"), None), ""),
            ((after(harness), Some("a1")), ""),
            ((after(harness), None), "call event main"),
            ((compact, Some("a1")), ""),
            ((after(harness), None), ""),
            ((after(harness), Some("a1")), "call event"),
        ];
        assert_cases(&session, |(payload, agent)| {
            let ids = json!({"session_id": "s", "agent_id": agent});
            said(&sandbox, harness, &changed(payload.clone(), ids))
        });
    }
}

#[test]
fn the_end_of_a_background_task_is_not_judged_as_a_prompt() {
    let sandbox = Sandbox::new();
    let on_text = "when: {conditions: [{field: prompt, op: contains, pattern: task}]}";
    let rules = [
        "action: block, text: No.".into(),
        format!("action: warn, text: Careful., {on_text}"),
        "repeat: every, text: Always.".into(),
    ];
    let rules = rules.map(|keys: String| format!("target: event, event: prompt.submitted, {keys}"));
    sandbox.link(&numbered("rules", rules));
    let ended = payload("claude-code", "UserPromptSubmit-task-notification");
    let reply = sandbox.hook("claude-code", &ended).json();
    let context = json!({"additionalContext": "Always.", "hookEventName": "UserPromptSubmit"});
    assert_eq!(reply, json!({"hookSpecificOutput": context}));
    let in_subagent = changed(ended, json!({"agent_id": "a1"}));
    assert_eq!(sandbox.hook("claude-code", &in_subagent).stdout, "");
    let typed = changed(prompt("claude-code"), json!({"prompt": "What is a <task-notification>?"}));
    assert_eq!(sandbox.hook("claude-code", &typed).json()["decision"], "block");
}

#[test]
fn codex_uses_a_skill_by_its_name_in_a_prompt_or_by_reading_its_file() {
    let sandbox = Sandbox::new();
    let rule = "target: skill, skill: deploy, action: block, text: 'No {{event.skill.name}}', \
        tests: {fires: [{skill: deploy}], quiet: [{skill: other}]}";
    sandbox.link(&numbered("rules", [rule]));
    sandbox.style(&["test", "demo", "--harness", "codex"]).ok();
    sandbox.write("skills/ship/SKILL.md", "---\nname: 'deploy'\n---\n");
    sandbox.write("old/deploy/SKILL.md", "---\nname: legacy\n---\n");
    let typed = |text| changed(prompt("codex"), json!({"prompt": text}));
    let run = |command| changed(before("codex", command), json!({"cwd": sandbox.project}));
    let cases = [
        (typed("Use $build, then $deploy."), "refused"),
        (typed("[$deploy](skills/ship/SKILL.md)"), "refused"),
        (typed("deploy $deployment to $DEPLOY"), ""),
        (run("sed -n 1,99p ~/.codex/skills/deploy/SKILL.md"), "refused"),
        (run("cd skills/ship && cat SKILL.md"), "refused"),
        (run("cat skills/*/*.md"), "refused"),
        (run("cat old/deploy/SKILL.md deploy/README.md"), ""),
        (run("echo x > skills/ship/SKILL.md; echo skills/ship/SKILL.md"), ""),
    ];
    assert_cases(&cases, |payload| {
        let reply = sandbox.hook("codex", payload).stdout;
        let reason = text_at(&reply, "/reason")
            + &text_at(&reply, "/hookSpecificOutput/permissionDecisionReason");
        if reason.contains(r#">"deploy"<"#) { "refused".into() } else { reason }
    });
}

#[test]
fn a_subagent_that_looks_like_its_parent_is_told_afresh_and_the_parent_is_not() {
    let sandbox = Sandbox::new();
    let rules = ["target: system, text: standing", "target: tool, tool: shell, text: call"];
    sandbox.package(&numbered("rules", rules));
    sandbox.style(&["link", "demo", "--harness", "gemini", "--yes"]).ok();
    let session = [
        ("SessionStart-startup", "standing"),
        ("BeforeTool-subagent", ""),
        ("AfterTool-shell-in-subagent", "standing call"),
        ("AfterTool-shell-in-subagent", ""),
        ("AfterTool-subagent", ""),
        ("AfterTool-shell", "call"),
        ("BeforeTool-subagent", ""),
        ("BeforeAgent-plain", ""),
        ("AfterTool-shell", ""),
    ];
    assert_cases(&session, |name| {
        let event = changed(payload("gemini-cli", name), json!({"session_id": "s"}));
        said(&sandbox, "gemini-cli", &event)
    });
}
