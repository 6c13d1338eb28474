//! Stop checks, interrupts, questions and file rules.

use std::fs;

use serde_json::{Value, json};

use super::agent::Agent;
use super::world::World;
use crate::install::site::Scope;

fn linked(agent: Agent, rules: &str) -> World {
    let world = World::new(agent, Scope::Project);
    world.link(&format!("rules:{rules}"), &[]);
    world
}

fn shell(command: &str) -> Value {
    json!({"shell": command})
}

const STOP_CHECK: &str = r#"
  - id: tests-pass
    target: event
    event: stop
    action: block
    when: {conditions: [{fails: "test -e fixed || { printf 'CHECK-%s' OUTPUT; exit 1; }"}]}
    text: "Fix this first: {{check.output}}"
"#;

fn a_failing_check_sends_the_agent_back_until_it_passes(agent: Agent) {
    let world = linked(agent, STOP_CHECK);
    let done = json!({"say": "Done."});
    let session = world.play([done.clone(), shell("touch fixed"), done]);
    assert!(world.has("fixed"));
    let counts = session.counts("CHECK-OUTPUT");
    let once = copies_of_a_stop_reason(agent);
    assert_eq!(counts, [0, once, once]);
}
on!(a_failing_check_sends_the_agent_back_until_it_passes: claude, codex_code_mode);

fn the_turn_ends_though_the_check_never_passes(agent: Agent) {
    let session = linked(agent, STOP_CHECK).play([json!({"say": "Done."})]);
    let expected = [0, 1, 2, 3].map(|blocks| blocks * copies_of_a_stop_reason(agent));
    assert_eq!(session.counts("CHECK-OUTPUT"), expected);
}
on!(the_turn_ends_though_the_check_never_passes: claude, codex_code_mode);

/// Codex reports the end of a command that outlives its call only if the model polls it.
fn a_gate_holds_without_its_runner_after_a_command_that_was_never_polled(agent: Agent) {
    let conditions = "[{field: turn.files, op: glob, pattern: '*.rs'}, {fails: no-such-runner}]";
    let rule = format!(
        "id: a, target: event, event: stop, action: block, max_blocks: 1, text: No., when: {{conditions: {conditions}}}"
    );
    let world = linked(agent, &format!(" [{{{rule}}}]"));
    let input = json!({"cmd": "echo x > a.rs; sleep 20", "yield_time_ms": 500});
    let session = world.play([json!({"tool": {"name": "exec_command", "input": input}})]);
    assert!(world.has("a.rs"));
    assert_eq!(session.counts("it was not found (exit 127)"), [0, 0, 1]);
}
on!(a_gate_holds_without_its_runner_after_a_command_that_was_never_polled: codex_direct);

/// Claude Code sends it both as feedback and as a reminder.
fn copies_of_a_stop_reason(agent: Agent) -> usize {
    if agent.is_codex() { 1 } else { 2 }
}

fn shell_rule(action: &str) -> String {
    format!(" [{{id: a, target: tool, tool: shell, action: {action}, text: THE-REASON}}]")
}

fn an_interrupt_refuses_once(agent: Agent) {
    let world = linked(agent, &shell_rule("interrupt"));
    let session = world.play([shell("touch first"), shell("touch retry")]);
    assert_eq!([world.has("first"), world.has("retry")], [false, true]);
    assert_eq!(session.counts("THE-REASON"), [0, 1, 1]);
}
on!(an_interrupt_refuses_once: claude, codex_direct);

/// Codex cannot ask, and headless Claude Code has nobody to ask.
fn ask_is_a_refusal_every_time(agent: Agent) {
    let world = linked(agent, &shell_rule("ask"));
    let session = world.play([shell("touch first"), shell("touch retry")]);
    assert_eq!([world.has("first"), world.has("retry")], [false, false]);
    assert_eq!(session.counts("THE-REASON"), [0, 1, 2]);
}
on!(ask_is_a_refusal_every_time: claude, codex_direct);

/// The rig reads a file with `cat` on Codex.
fn guidance_arrives_when_its_file_is_read(agent: Agent) {
    let rules = " [{id: a, target: file, paths: ['db/**'], access: read, text: DB-GUIDANCE}]";
    let world = linked(agent, rules);
    let reads = ["notes.txt", "db/one.sql", "db/two.sql"]
        .map(|path| json!({"read": world.sandbox.write(path, "text\n")}));
    assert_eq!(world.play(reads).counts("DB-GUIDANCE"), [0, 0, 1, 1]);
}
on!(guidance_arrives_when_its_file_is_read: claude, codex_code_mode, codex_direct);

/// Afterwards, Claude Code reports as `cwd` where the script ended.
fn guidance_follows_a_script_into_a_directory(agent: Agent) {
    let rules = " [{id: a, target: file, paths: ['api/*.rs'], text: API-GUIDANCE}]";
    let world = linked(agent, rules);
    world.sandbox.write("api/notes.txt", "text\n");
    let session = world.play([shell("cd api && echo x > a.rs")]);
    assert!(world.has("api/a.rs"));
    assert_eq!(session.counts("API-GUIDANCE"), [0, 1]);
}
on!(guidance_follows_a_script_into_a_directory: claude, codex_direct);

fn heredoc_patch(path: &str) -> Value {
    let patch = format!("*** Begin Patch\n*** Add File: {path}\n+text\n*** End Patch");
    shell(&format!("apply_patch <<'EOF'\n{patch}\nEOF"))
}

/// Codex shows the hook such a patch twice: as a shell command, then as a patch.
fn a_heredoc_patch_is_answered_once(agent: Agent) {
    let rules = "
  - {id: before, target: file, paths: ['*.ts'], at: before, repeat: every, text: BEFORE-TEXT}
  - {id: after, target: file, paths: ['*.ts'], repeat: every, text: AFTER-TEXT}
  - {id: pause, target: file, paths: ['*.sql'], action: interrupt, text: PAUSE-TEXT}
";
    let world = linked(agent, rules);
    let session = world.play(["a.ts", "first.sql", "retry.sql"].map(heredoc_patch));
    assert_eq!(fs::read_to_string(world.start.join("a.ts")).unwrap(), "text\n");
    assert_eq!(session.counts("BEFORE-TEXT"), [0, 1, 1, 1]);
    assert_eq!(session.counts("AFTER-TEXT"), [0, 1, 1, 1]);
    assert_eq!([world.has("first.sql"), world.has("retry.sql")], [false, true]);
}
on!(a_heredoc_patch_is_answered_once: codex_code_mode, codex_direct);
