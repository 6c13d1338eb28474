//! A stop gate takes what it does not know for a change.

use std::fs;

use super::agent::Call::{Patch, Shell, Write};
use super::agent::{Agent, on_each_harness};
use super::reply::silence;

const RUST_CHANGED: &str = "{field: turn.files, op: glob, pattern: 'src/**/*.rs'}";

fn gate_on(conditions: &str) -> String {
    format!(
        "rules:
  - {{id: gate, target: event, event: stop, action: block, text: Not yet., when: {{conditions: [{conditions}]}}}}
  - {{id: no-sudo, target: tool, tool: shell, action: block, text: No., when: {{conditions: [{{command: sudo}}]}}}}"
    )
}

fn is_held(agent: &Agent) -> bool {
    agent.stop().refusal.is_some_and(|reason| reason == "Not yet.")
}

#[test]
fn an_edit_is_not_forgotten_among_many_others() {
    let others = Vec::from_iter((0..1100).map(|n| format!("*** Add File: {n}.md\n+x"))).join("\n");
    let others_first = format!("{others}\n*** Add File: src/a.rs\n+x");
    on_each_harness(&gate_on(&format!("{RUST_CHANGED}, {{fails: test -f passing}}")), |agent| {
        for calls in [&[Write("src/a.rs", "x"), Patch(&others)][..], &[Patch(&others_first)]] {
            agent.prompt();
            calls.iter().for_each(|call| drop(agent.after(*call)));
            assert!(is_held(agent));
        }
        agent.put("passing", "");
        assert_eq!(agent.stop(), silence());
    });
}

#[test]
fn state_that_is_damaged_emptied_or_gone_may_have_held_anything_until_the_next_prompt() {
    let untested = "{not: {field: turn.commands, op: starts_with, pattern: cargo test}}";
    on_each_harness(&gate_on(&format!("{RUST_CHANGED}, {untested}")), |agent| {
        for damage in [Some("{damaged"), Some(""), None] {
            agent.prompt();
            assert_eq!(agent.stop(), silence());
            for file in fs::read_dir(agent.sandbox.style_home.join("state/sessions")).unwrap() {
                match damage {
                    Some(text) => fs::write(file.unwrap().path(), text).unwrap(),
                    None => fs::remove_file(file.unwrap().path()).unwrap(),
                }
            }
            assert!(is_held(agent), "{damage:?}");
            agent.after(Shell("cargo test"));
            assert_eq!(agent.stop(), silence());
        }
        for dir in ["sessions", "marks", "listening"] {
            fs::remove_dir_all(agent.sandbox.style_home.join("state").join(dir)).unwrap();
        }
        agent.before(Shell("ls"));
        assert!(is_held(agent));
    });
}

#[test]
fn a_command_whose_end_is_never_reported_may_have_written_but_has_not_tested() {
    let untested = "{not: {field: turn.commands, op: starts_with, pattern: cargo test}}";
    on_each_harness(&gate_on(&format!("{RUST_CHANGED}, {untested}")), |agent| {
        for (script, may_have_changed) in [
            ("sed -i s/a/b/ src/a.rs; cargo test", true),
            ("cat src/a.rs; sleep 100", false),
            ("sudo touch src/a.rs", false),
        ] {
            agent.prompt();
            agent.before(Shell(script));
            assert_eq!(is_held(agent), may_have_changed, "{script}");
        }
    });
}

#[test]
fn a_removed_folder_counts_for_the_files_that_it_held() {
    on_each_harness(&gate_on(RUST_CHANGED), |agent| {
        for (folder, extension, count, counts) in [
            ("src/a", "rs", 2, true),
            ("src/b", "md", 2, false),
            ("src/c", "rs", 600, true),
            ("target", "rs", 600, false),
        ] {
            agent.prompt();
            (0..count).for_each(|n| agent.put(&format!("{folder}/{n}.{extension}"), ""));
            let script = format!("rm -r {folder}");
            agent.before(Shell(&script));
            fs::remove_dir_all(agent.project.join(folder)).unwrap();
            agent.after(Shell(&script));
            assert_eq!(is_held(agent), counts, "{folder}");
        }
    });
}
