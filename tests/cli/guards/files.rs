//! Where paths start and lead. The rest of `paths` and `access` is in `cases/files`.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::json;

use super::agent::Call::{Edit, Read, Shell, Write};
use super::agent::on_each_harness;
use super::reply::{context, fenced};

fn guarding(paths: &str) -> String {
    format!(
        "rules: [{{id: a, target: file, paths: [{paths}], access: [read, write], action: block, text: Kept.}}]"
    )
}

fn below(dir: &Path, path: &str) -> String {
    dir.join(path).to_str().unwrap().into()
}

#[test]
fn a_pattern_can_start_at_the_root_or_the_home() {
    on_each_harness(&guarding("//srv/site/*.conf, ~/.bashrc"), |agent| {
        let bashrc = below(&agent.sandbox.home, ".bashrc");
        agent.expect(
            &[
                Read("/srv/site/a.conf"),
                Read(&bashrc),
                Shell("cat ~/.bashrc"),
                Shell("cd; cat .bashrc"),
                Shell("cat \"$HOME\"/.bashrc"),
            ],
            &[Read("srv/site/a.conf"), Read(".bashrc"), Shell("cat '~/.bashrc'")],
        );
    });
}

#[test]
fn a_pattern_can_start_at_the_style_home() {
    on_each_harness(&guarding("'@style-home/state/'"), |agent| {
        let inside = |path| below(&agent.sandbox.style_home, path);
        agent.expect(
            &[Read(&inside("state/log.jsonl"))],
            &[Read(&inside("effort.yaml")), Read("state/log.jsonl")],
        );
    });
}

#[test]
fn harness_config_is_the_hook_files_of_every_harness_and_scope() {
    on_each_harness(&guarding("'@harness-config'"), |agent| {
        let (claude, codex) = (&agent.sandbox.claude_dir, &agent.sandbox.codex_dir);
        agent.expect(
            &[
                Read(&below(claude, "settings.json")),
                Read(&below(codex, "hooks.json")),
                Read(&below(codex, "config.toml")),
                Read(".claude/settings.json"),
                Read(".claude/settings.local.json"),
                Read(".codex/hooks.json"),
            ],
            &[Read(&below(claude, "CLAUDE.md")), Read("settings.json")],
        );
    });
}

#[test]
fn a_path_is_taken_against_the_calls_directory_and_matched_from_the_work_tree() {
    on_each_harness(&guarding("/db/schema.sql"), |agent| {
        agent.enter("db");
        agent.expect(
            &[Write("schema.sql", "x"), Shell("touch ../db/schema.sql")],
            &[Write("db/schema.sql", "x")],
        );
    });
}

#[test]
fn an_empty_git_folder_left_by_a_sandbox_is_no_work_tree() {
    on_each_harness(&guarding("/db/schema.sql"), |agent| {
        agent.enter("db");
        std::fs::create_dir(agent.cwd.join(".git")).unwrap();
        agent.expect(&[Write("schema.sql", "x")], &[Write("db/schema.sql", "x")]);
    });
}

#[test]
fn a_path_is_matched_as_written_and_with_symlinks_followed() {
    on_each_harness(&guarding("/vault/, /named-link"), |agent| {
        agent.put("vault/a.txt", "x");
        agent.put("open/a.txt", "x");
        for (link, to) in [
            ("to-file", "vault/a.txt"),
            ("to-dir", "vault"),
            ("dangling", "vault/new.txt"),
            ("named-link", "open/a.txt"),
            ("to-open", "open"),
            ("loop", "loop"),
        ] {
            symlink(to, agent.project.join(link)).unwrap();
        }
        agent.expect(
            &[
                Read("to-file"),
                Write("to-dir/new/b.txt", "x"),
                Write("dangling", "x"),
                Read("named-link"),
            ],
            &[Read("to-open/a.txt"), Read("loop")],
        );
    });
}

#[test]
fn a_project_reached_through_a_symlink_is_the_same_project() {
    on_each_harness(&guarding("/vault/"), |agent| {
        agent.cwd = agent.project.with_extension("link");
        symlink(&agent.project, &agent.cwd).unwrap();
        agent.expect(
            &[Read("vault/a.txt"), Read(&below(&agent.project, "vault/a.txt"))],
            &[Read("a.txt")],
        );
    });
}

#[test]
fn both_harnesses_report_the_same_changed_lines_on_both_sides_of_a_call() {
    let rules = "rules: [{id: a, target: file, at: SIDE, repeat: every, text: '{{event.file.added}}{{event.file.removed}}'}]";
    let expected = context(&(fenced("file.added", "B\n") + &fenced("file.removed", "b\n")));
    let edit = Edit("a.txt", "a\nb\nc", "a\nB\nc");
    for side in ["before", "after"] {
        on_each_harness(&rules.replace("SIDE", side), |agent| {
            agent.put("a.txt", "a\nb\nc\n");
            let reply = if side == "before" { agent.before(edit) } else { agent.after(edit) };
            assert_eq!(reply, expected, "{side}");
        });
    }
}

#[test]
fn a_file_rule_also_speaks_to_subagents() {
    on_each_harness("rules: [{id: a, target: file, at: before, text: Mind it.}]", |agent| {
        let parts =
            [agent.tool(Write("a.txt", "x")), json!({"agent_id": "a1", "agent_type": "worker"})];
        assert_eq!(agent.send("PreToolUse", &parts), context("Mind it."));
    });
}

#[test]
fn after_a_call_its_paths_start_where_its_script_began() {
    let rules = "rules:
  - {id: a, target: file, paths: '*.rs', text: '{{event.file.path}}'}
  - {id: b, target: event, event: stop, action: block, text: Test it., when: {conditions: [{field: turn.files, op: equals, pattern: api/a.rs}]}}";
    on_each_harness(rules, |agent| {
        for (start, script, end, path) in [
            ("", "cd api && echo x > a.rs", "api", "api/a.rs"),
            ("web", "echo x > b.rs; cd ..", "", "web/b.rs"),
        ] {
            agent.enter(start);
            agent.before(Shell(script));
            // Claude Code reports where the script ended.
            agent.enter(if agent.is_codex() { start } else { end });
            let expected = context(&fenced("file.path", path));
            assert_eq!(agent.after(Shell(script)), expected);
        }
        assert_eq!(agent.stop().refusal.unwrap(), "Test it.");
    });
}
