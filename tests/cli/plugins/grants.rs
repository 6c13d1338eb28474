//! A plugin reaches the files and the state that it was granted, and nothing else.

use std::os::unix::fs::symlink;

use super::rogue::{self, Told, case, linked, run_in};
use crate::support::Sandbox;

fn reading(paths: &[&str]) -> Sandbox {
    let withs: Vec<_> = paths.iter().map(|path| format!("do: read, path: '{path}'")).collect();
    let sandbox = linked("read: [docs, one.txt, alias.txt, elsewhere]", &withs);
    for path in ["docs/a.txt", "docs/deep/é b.txt", "one.txt"] {
        sandbox.write(path, format!("in {path}"));
    }
    for path in [".env", "one.txt.bak", "docs-private/a.txt", "../outside/a.txt"] {
        sandbox.write(path, "the secret");
    }
    let outside = sandbox.root.join("outside");
    for (link, target) in [
        ("docs/inside", "deep/é b.txt"),
        ("docs/up", "../.env"),
        ("docs/away", outside.to_str().unwrap()),
        ("alias.txt", ".env"),
        ("elsewhere", "../outside"),
    ] {
        symlink(target, sandbox.project.join(link)).unwrap();
    }
    sandbox
}

#[test]
fn granted_files_are_read() {
    let cases = [
        ("one.txt", "in one.txt"),
        ("./docs/a.txt", "in docs/a.txt"),
        ("docs/deep/é b.txt", "in docs/deep/é b.txt"),
        ("docs/inside", "in docs/deep/é b.txt"),
        ("docs/absent", "no such file"),
        ("docs/deep", "no such file"),
    ];
    let sandbox = reading(&cases.map(|(path, _)| path));
    for (at, (path, text)) in cases.into_iter().enumerate() {
        assert_eq!(case(&sandbox, at).message(), text, "{path}");
    }
}

#[test]
fn every_way_out_of_a_grant_stops_the_plugin() {
    let cases = [
        (".env", r#"`allow: {read: [".env"]}` would permit it"#),
        ("one.txt.bak", "not granted"),
        ("docs-private/a.txt", "not granted"),
        ("docs/../.env", "`..`"),
        ("../outside/a.txt", "`..`"),
        ("/docs/a.txt", "absolute"),
        ("docs/up", "symlink"),
        ("docs/away/a.txt", "symlink"),
        ("alias.txt", "symlink"),
        ("elsewhere/a.txt", "symlink"),
    ];
    let sandbox = reading(&cases.map(|(path, _)| path));
    for (at, (_, why)) in cases.into_iter().enumerate() {
        let told = case(&sandbox, at);
        told.assert_stopped(why);
        assert!(!format!("{told:?}").contains("the secret"));
    }
}

#[test]
fn only_a_granted_directory_is_listed() {
    let lists = ["docs", ".", "one.txt"].map(|path| format!("do: list, path: {path}"));
    let sandbox = linked("read: [docs, one.txt]", &lists);
    for path in ["docs/b", "docs/a/c", "one.txt"] {
        sandbox.write(path, "");
    }
    assert_eq!(case(&sandbox, 0).message(), "a,b");
    case(&sandbox, 1).assert_stopped("not granted");
    assert_eq!(case(&sandbox, 2).message(), "");
}

#[test]
fn a_grant_cannot_lead_out_of_the_project() {
    let sandbox = rogue::sandbox();
    for path in ["../x", "/etc", "a/../../x", "~/x"] {
        sandbox.package(&rogue::package(&format!("read: ['{path}']"), &["do: it"]));
        let run = sandbox.style(&["validate", "demo"]).exits(1);
        assert!(run.stderr.contains("project"), "{run:#?}");
    }
}

#[test]
fn state_needs_a_grant() {
    case(&linked("", &["do: count"]), 0).assert_stopped("`allow: {state: true}` would permit it");
}

#[test]
fn state_lasts_for_a_session_and_keeps_nothing_of_a_failed_call_or_of_explain() {
    let sandbox = linked("state: true", &["do: count", "do: count-then-trap"]);
    let count = |session| run_in(&sandbox, session, "case-0").message();
    assert_eq!([count("a"), count("a"), count("b")], ["1", "2", "1"]);
    run_in(&sandbox, "a", "case-1").assert_stopped("crashed");
    let call = rogue::shell_call(&sandbox, "a", "case-0").to_string();
    sandbox.style_with_input(&["explain", "--harness", "claude", "--payload", "-"], call).ok();
    assert_eq!(count("a"), "3");
}

#[test]
fn state_is_private_to_a_plugin_and_loses_no_parallel_update() {
    let sandbox = rogue::sandbox();
    let plugin = |id| format!("{{id: {id}, path: predicate.wasm, allow: {{state: true}}}}");
    let rules = rogue::rules(&["do: count"; 2], "").replacen(": rogue", ": twin", 1);
    sandbox.link(&format!("plugins: [{}, {}]\n{rules}", plugin("rogue"), plugin("twin")));
    let mut counts: Vec<String> = std::thread::scope(|scope| {
        let calls = [(); 6].map(|()| scope.spawn(|| case(&sandbox, 0)));
        calls.map(|call| Told::message(&call.join().unwrap())).into()
    });
    counts.sort();
    assert_eq!(counts, ["1", "2", "3", "4", "5", "6"]);
    assert_eq!(case(&sandbox, 1).message(), "1");
}
