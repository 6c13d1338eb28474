//! One file rule gives one verdict, by whichever route the file is written.

use serde_json::json;

use super::agent::Call::{Edit, Patch, Shell, Write};
use super::agent::{Agent, on_each_harness, patch_in_heredoc};
use super::reply::{Reply, context, fenced, refusal, silence};
use crate::support::Sandbox;

const NO_ANY: &str = r#"
rules:
  - id: no-any
    target: file
    paths: ["src/**/*.ts", "!*.d.ts"]
    action: block
    when: {conditions: [{field: file.added, op: regex, pattern: ':\s*any\b'}]}
    text: Use unknown.
"#;

/// Replaces the one line of a file by every route, and expects the same reply from each.
#[track_caller]
fn assert_every_route(agent: &Agent, path: &str, old: &str, new: &str, expected: &Reply) {
    agent.put(path, &format!("{old}\n"));
    let content = format!("{new}\n");
    let update = format!("*** Update File: {path}\n@@\n-{old}\n+{new}");
    let several = format!("*** Add File: notes.md\n+Notes\n{update}\n*** Delete File: old.md");
    let scripts = [
        patch_in_heredoc(&update),
        format!("git status; {}", patch_in_heredoc(&several)),
        format!("cat > {path} <<'EOF'\n{new}\nEOF"),
        format!("echo '{new}' | tee {path}"),
        format!("printf '%s\\n' '{new}' >> {path}"),
        format!("sed -i 's/{old}/{new}/' {path}"),
    ];
    let tools = [Write(path, &content), Edit(path, old, new), Patch(&several)];
    for call in tools.into_iter().chain(scripts.iter().map(|script| Shell(script))) {
        assert_eq!(&agent.before(call), expected, "{call:?}");
    }
}

#[test]
fn every_route_gives_the_same_verdict() {
    on_each_harness(NO_ANY, |agent| {
        for (path, old, new, expected) in [
            ("src/a.ts", "let a: string", "let a: any", refusal("Use unknown.")),
            ("src/a.ts", "let a: any", "let a: string", silence()),
            ("src/a.d.ts", "let a: string", "let a: any", silence()),
        ] {
            assert_every_route(agent, path, old, new, &expected);
        }
    });
}

#[test]
fn one_files_path_is_never_joined_with_anothers_text() {
    on_each_harness(NO_ANY, |agent| {
        agent.expect(
            &[Patch("*** Add File: src/a.ts\n+let a\n*** Add File: src/b.ts\n+let b: any")],
            &[
                Patch("*** Add File: src/a.ts\n+let a\n*** Add File: notes.md\n+let b: any"),
                Shell("echo 'let a' > src/a.ts; echo 'let b: any' > notes.md"),
                Shell("grep ': any' notes.md && touch src/a.ts"),
            ],
        );
    });
}

#[test]
fn a_patchs_context_and_anchors_are_not_added_text() {
    on_each_harness(NO_ANY, |agent| {
        agent.put("src/a.ts", "function f(a: any) {\n  let b: any\n}\n");
        let patch = "*** Update File: src/a.ts\n@@ function f(a: any) {\n   let b: any\n+  let c";
        assert_eq!(agent.before(Patch(patch)), silence());
    });
}

#[test]
fn a_rule_fires_once_and_names_the_file_that_matched() {
    let rules = NO_ANY.replace("Use unknown.", "'{{event.file.path}}'");
    on_each_harness(&rules, |agent| {
        let patch = "*** Add File: src/a.ts\n+let a\n*** Add File: src/b.ts\n+let b: any\n*** Add File: src/c.ts\n+let c: any";
        assert_eq!(agent.before(Patch(patch)), refusal(&fenced("file.path", "src/b.ts")));
    });
}

#[test]
fn a_patch_that_cannot_be_read_is_uncertain_rather_than_empty() {
    on_each_harness(NO_ANY, |agent| {
        let trace = agent.explain(Shell("apply_patch < \"$patch\""), &[]);
        assert_eq!(trace["uncertain"], "the script applies a patch that cannot be read");
    });
}

#[test]
fn a_patch_that_codex_shows_twice_is_answered_as_one_call() {
    let files = "*** Add File: src/a.ts\n+let a: any";
    let said = || context("Use unknown.");
    // Codex shows the shell call and then, unless that was refused, the patch in it.
    for (keys, attempts) in [
        ("at: before\n    repeat: every", vec![vec![said(), silence()], vec![said(), silence()]]),
        ("action: interrupt", vec![vec![refusal("Use unknown.")], vec![silence(), silence()]]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.link(&NO_ANY.replace("action: block", keys));
        let agent = Agent::new(&sandbox, "codex");
        for (attempt, expected) in attempts.iter().enumerate() {
            let id = format!("call_{attempt}");
            let shown = [
                [agent.tool(Shell(&patch_in_heredoc(files))), json!({"tool_use_id": id})],
                [
                    agent.tool(Patch(files)),
                    json!({"tool_use_id": "inner", "parent_tool_use_id": id}),
                ],
            ];
            for (parts, expected) in shown.iter().zip(expected) {
                assert_eq!(&agent.send("PreToolUse", parts), expected, "{keys}");
            }
        }
    }
}
