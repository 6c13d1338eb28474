//! `allow`, `rewrite`, `redact` and `run`.

use std::fs;

use serde_json::{Value, json};

use super::agent::Agent;
use super::world::World;
use crate::install::site::Scope;
use crate::support::manifest;

const TOKEN: &str = concat!("gh", "p_r8Kq2LmZx7Vb4NcT9wYe1HsJ6dPa3UfG5oXi");
const PASSWORD: &str = "tr0ub4dor-and-3";

fn shell(command: &str) -> Value {
    json!({"shell": command})
}

fn on_shell(id: &str, condition: &str, rest: &str) -> String {
    format!(
        "  - {{id: {id}, target: tool, tool: shell, when: {{conditions: [{condition}]}}, {rest}}}\n"
    )
}

fn an_allowed_call_runs_unasked_and_the_users_own_rules_still_win(agent: Agent) {
    let mut world = World::new(agent, Scope::User);
    world.rig_options.push("--ask".into());
    let settings =
        json!({"permissions": {"deny": ["Bash(touch denied*)"], "ask": ["Bash(touch asked*)"]}});
    world.sandbox.write(world.sandbox.claude_dir.join("settings.json"), settings.to_string());
    let rules = on_shell("touch", "{command: touch}", "action: allow")
        + &on_shell("fifo", "{command: mkfifo}", "action: rewrite, rewrite: {command: mkdir}");
    world.link(&format!("rules:\n{rules}"), &[]);
    world.play(
        [
            "touch allowed",
            "touch partly && mkdir other",
            "touch denied",
            "touch asked",
            "mkfifo rewritten",
        ]
        .map(shell),
    );
    let made = ["allowed", "partly", "denied", "asked", "rewritten"].map(|name| world.has(name));
    assert_eq!(made, [true, false, false, false, false]);

    let replay = world.style(&["replay", "--json", "--harness", agent.harness]).json();
    let fired = replay["result"]["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| (rule["id"].as_str().unwrap(), rule["fired"].as_u64().unwrap()));
    assert_eq!(Vec::from_iter(fired), [("touch", 3), ("fifo", 1)]);
}
on!(an_allowed_call_runs_unasked_and_the_users_own_rules_still_win: claude);

fn only_a_rule_with_escalate_lets_a_call_leave_the_sandbox(agent: Agent) {
    let mut world = World::new(agent, Scope::User);
    world.rig_options.push("--ask".into());
    let rules = on_shell("touch", "{command: touch}", "action: allow, escalate: true")
        + &on_shell("mkdir", "{command: mkdir}", "action: allow");
    world.link(&format!("rules:\n{rules}"), &[]);
    world.play(["touch", "mkdir"].map(|program| {
        let command = format!("{program} '{}'", world.outside.join(program).display());
        let input = json!({"cmd": command, "sandbox_permissions": "require_escalated", "justification": "It is outside."});
        json!({"tool": {"name": "exec_command", "input": input}})
    }));
    assert_eq!(["touch", "mkdir"].map(|name| world.outside.join(name).exists()), [true, false]);
}
on!(only_a_rule_with_escalate_lets_a_call_leave_the_sandbox: codex_direct);

fn the_rewrites_of_both_scopes_run_and_the_result_is_judged(agent: Agent) {
    let world = World::new(agent, Scope::User);
    let of_user = on_shell("deep", "{command: mkdir}", "action: rewrite, rewrite: {add_flags: -p}")
        + &on_shell("no", "{command: touch, operand: refused}", "action: block, text: No.");
    world.link(&format!("rules:\n{of_user}"), &[]);
    let of_project = on_shell(
        "file",
        "{command: mkfifo}",
        "action: rewrite, rewrite: {command: touch}, text: WE-USE-FILES.",
    );
    world.sandbox.write("team/STYLE.yaml", manifest("team", &format!("rules:\n{of_project}")));
    world.style_in(Scope::Project, &["link", "team", "--harness", agent.harness, "--yes"]).ok();
    let session = world.play([shell("mkdir a/b && mkfifo a/b/c"), shell("mkfifo refused")]);
    assert!(world.start.join("a/b/c").is_file() && !world.has("refused"));
    assert_eq!(session.count("WE-USE-FILES."), 1);
}
on!(the_rewrites_of_both_scopes_run_and_the_result_is_judged: claude, codex_code_mode, codex_direct, gemini);

fn no_secret_in_a_calls_output_reaches_the_model(agent: Agent) {
    let mut world = World::new(agent, Scope::User);
    world.style(&["link", "builtin:secrets", "--harness", agent.harness, "--yes"]);
    world.sandbox.write(".env", format!("DB_PASSWORD={PASSWORD}\n"));
    world.sandbox.write("notes.txt", format!("NOTED {TOKEN}\n"));
    // A harness may keep a variable from its shell if the name sounds secret.
    world.rig_options.push(format!("--env=DEPLOY={TOKEN}"));
    let session = world.play([
        shell("printenv DEPLOY | sed s/^/PRINTED=/"),
        shell("grep -r PASSWORD= ."),
        shell("python3 -c \"print('READ', open('.' + 'env').read())\""),
        json!({"read": "{project}/notes.txt"}),
    ]);
    assert_eq!([session.count(TOKEN), session.count(PASSWORD)], [0, 0]);
    for shown in [
        "PRINTED=[redacted]",
        ".env:DB_PASSWORD=[redacted]",
        "READ DB_PASSWORD=[redacted]",
        "NOTED [redacted]",
    ] {
        assert_ne!(session.count(shown), 0, "{shown}");
    }
    let failed = world.play([shell("cat notes.txt; exit 3")]);
    if agent.harness == "claude-code" {
        assert!(failed.output.contains("a secret was shown"), "{}", failed.output);
    } else {
        assert_eq!(failed.count(TOKEN), 0);
    }
}
on!(no_secret_in_a_calls_output_reaches_the_model: claude, codex_code_mode, codex_direct, gemini);

fn a_command_runs_after_a_write_and_at_the_start(agent: Agent) {
    let world = World::new(agent, Scope::User);
    let rules = r#"rules:
  - {id: format, target: file, paths: '*.py', action: run, run: 'echo tidy > "$STYLE_FILE"'}
  - {id: map, target: event, event: session.start, action: run, run: 'echo MAP-$((6 * 7))', text: '{{run.output}}'}
"#;
    world.link(rules, &[]);
    let session = world.play([json!({"write": {"path": "{project}/a.py", "content": "untidy\n"}})]);
    assert_eq!(fs::read_to_string(world.start.join("a.py")).unwrap(), "tidy\n");
    assert_eq!([session.count("MAP-42"), session.count("demo/format has changed")], [1, 1]);
}
on!(a_command_runs_after_a_write_and_at_the_start: claude, codex_direct, gemini);
