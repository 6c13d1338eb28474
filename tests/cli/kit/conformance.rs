//! Sound plugins pass the kit, and wrong ones fail at the right level.

use std::fs;

use super::{GEMINI, TOY, component, patched};
use crate::support::{Run, Sandbox, manifest, repo};

const PASSES: &str = "passed passed passed passed passed";

fn kit(sandbox: &Sandbox, file: &str, options: &[&str]) -> Run {
    let file = if sandbox.project.join(file).exists() { file.into() } else { repo(file) };
    sandbox.style(&[&["plugin", "test", file.to_str().unwrap(), "--json"], options].concat())
}

#[track_caller]
fn assert_levels(run: &Run, expected: &str) {
    let json = run.json();
    let levels = json["result"]["levels"].as_array().unwrap_or_else(|| panic!("{run:#?}"));
    let found = Vec::from_iter(levels.iter().map(|level| level["status"].as_str().unwrap()));
    let checks = levels.iter().flat_map(|level| level["checks"].as_array().unwrap());
    let failed = Vec::from_iter(checks.filter(|check| check["status"] == "failed"));
    assert_eq!(found.join(" "), expected, "{failed:#?}");
    assert_eq!(run.code, i32::from(expected.contains("failed")));
}

#[test]
fn every_bundled_codec_passes_with_golden_replies_for_every_scenario_that_it_can_play() {
    let sandbox = Sandbox::new();
    for id in crate::support::BUNDLED {
        let run = kit(&sandbox, &format!("plugins/prebuilt/{id}.wasm"), &[]);
        assert_levels(&run, PASSES);
        let json = run.json();
        let skipped = |level: usize| {
            let checks = json["result"]["levels"][level]["checks"].as_array().unwrap().iter();
            Vec::from_iter(
                checks
                    .filter(|check| check["status"] != "passed")
                    .map(|check| check["name"].as_str().unwrap()),
            )
        };
        assert_eq!(skipped(2), [""; 0], "{id}");
        let cannot_play: &[&str] = match id {
            "claude-code" | "copilot-cli" | "qwen-code" => &[],
            "cursor" => &["captured", "mcp", "prompt", "question", "warning"],
            "opencode" => &["captured", "question", "stop-gate"],
            _ => &["question"],
        };
        assert_eq!(skipped(3), cannot_play, "{id}");
    }
}

#[test]
fn a_wrong_codec_fails_at_the_level_of_its_fault() {
    let sandbox = Sandbox::new();
    for (bytes, levels, cause) in [
        (
            patched(TOY, "add-context", "add-contxet"),
            "failed skipped skipped skipped skipped",
            "did you mean `add-context`?",
        ),
        (
            patched("plugins/prebuilt/codex.wasm", "block", "allow"),
            "passed failed failed failed passed",
            "written as an approval",
        ),
        (
            patched(GEMINI, "systemMessage", "systemMassage"),
            "passed passed failed passed passed",
            "systemMassage",
        ),
        // It agrees with itself, and only the captured payloads show that the harness does not.
        (
            patched(GEMINI, "mcp_context", "mcp_content"),
            "passed passed passed failed passed",
            "traces/gemini-cli.jsonl",
        ),
        (component(TOY), "passed passed skipped skipped failed", "crashed"),
    ] {
        sandbox.write("wrong.wasm", bytes);
        let run = kit(&sandbox, "wrong.wasm", &[]);
        assert_levels(&run, levels);
        assert!(run.stdout.contains(cause), "{}", run.stdout);
    }
}

fn write_scenario(sandbox: &Sandbox, package: &str, events: &str) {
    sandbox.write("my fixtures/mine/STYLE.yaml", manifest("mine", package));
    sandbox.write(
        "my fixtures/mine/events.yaml",
        format!("\u{feff}format: 1\r\nevents: [{events}]\r\n"),
    );
}

const NO_MAKE: &str = "rules: [{id: a, target: tool, tool: shell, action: block, text: No., when: {conditions: [{command: make}]}}]";

#[test]
fn an_authors_scenario_is_played_blessed_and_then_held_to_its_bytes() {
    let sandbox = Sandbox::new();
    let mine = |options: &[&str]| {
        kit(&sandbox, GEMINI, &[&["--fixtures", "my fixtures/mine"], options].concat())
    };
    let golden = sandbox.project.join("my fixtures/mine/replies/gemini-cli.jsonl");
    write_scenario(&sandbox, NO_MAKE, "{shell: ls, expect: {decision: deny}}");
    let wrong = mine(&["--bless"]);
    assert_levels(&wrong, "passed passed skipped failed passed");
    assert!(wrong.stdout.contains("the decision should be deny, and is pass") && !golden.exists());

    write_scenario(&sandbox, NO_MAKE, "{shell: make, expect: {decision: deny, says: No.}}");
    assert_levels(&mine(&["--bless"]), "passed passed skipped passed passed");
    assert_levels(&kit(&sandbox, GEMINI, &["--fixtures", "my fixtures"]), PASSES);
    fs::write(&golden, fs::read_to_string(&golden).unwrap().replace("deny", "block")).unwrap();
    assert_levels(&mine(&[]), "passed passed failed passed passed");
}

#[test]
fn faulty_fixtures_are_an_error_of_their_own() {
    let sandbox = Sandbox::new();
    let error = || kit(&sandbox, GEMINI, &["--fixtures", "my fixtures"]).exits(1).codes();
    assert_eq!(error(), ["file-not-found"]);
    sandbox.write("my fixtures/mine/STYLE.yaml", manifest("mine", NO_MAKE));
    assert_eq!(error(), ["invalid-scenario"]);
    write_scenario(&sandbox, NO_MAKE, "{shell: make, expect: {decision: refuse}}");
    assert_eq!(error(), ["invalid-schema"]);
    write_scenario(&sandbox, NO_MAKE, "{shell: make}");
    sandbox.write("my fixtures/mine/replies/gemini-cli.jsonl", "{\"format\": 2");
    assert_eq!(error(), ["invalid-scenario"]);
}

#[test]
fn a_predicate_is_called_with_its_arguments_and_in_its_scenarios() {
    let sandbox = Sandbox::new();
    let rogue = |deed| kit(&sandbox, "fixtures/components/rogue-predicate.wasm", &["--with", deed]);
    assert_levels(&rogue(r#"{"do": "trap"}"#), "passed failed skipped skipped failed");
    assert_levels(&rogue(r#"{"do": "error"}"#), "passed failed skipped skipped passed");
    write_scenario(
        &sandbox,
        "plugins: [{id: it, path: plugin.wasm, allow: {read: [.git/HEAD]}}]
rules: [{id: a, target: file, action: block, text: No., when: {conditions: [{predicate: it, with: {is: main}}]}}]",
        "{write: a, text: x, given: {files: {.git/HEAD: 'ref: refs/heads/main'}}, expect: {decision: deny}}",
    );
    let options = ["--with", r#"{"is": "main"}"#, "--fixtures", "my fixtures"];
    assert_levels(
        &kit(&sandbox, "plugins/prebuilt/branch.wasm", &options),
        "passed passed skipped passed passed",
    );
}

#[test]
fn a_hook_answers_the_events_that_its_scenario_maps_to_it() {
    let sandbox = Sandbox::new();
    write_scenario(
        &sandbox,
        "plugins: [{id: it, path: plugin.wasm}]
native_hooks: [{id: a, codex: {event: PostToolUse, plugin: it}}]",
        "{shell: ls, expect: {says: codex PostToolUse, omits: PreToolUse}}",
    );
    let hook = |options: &[&str]| {
        kit(
            &sandbox,
            "fixtures/components/rogue-hook.wasm",
            &[&["--fixtures", "my fixtures"], options].concat(),
        )
    };
    assert_levels(&hook(&["--bless"]), "passed passed skipped passed passed");
    assert_levels(&hook(&[]), PASSES);
}
