//! `requires`: the versions of the runtime and of each harness.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use super::table::assert_cases;
use super::{ONE_RULE, diagnostics, plan, rows, summary};
use crate::support::Sandbox;

const MET: &str = "0 native ";
const SKIPPED: &str = "0 skipped warning harness-version";

fn fake_program(sandbox: &Sandbox, name: &str, script: &str) {
    let path = sandbox.write(sandbox.bin.join(name), format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

/// The exit code, the rule's status and the diagnostics.
fn outcome(sandbox: &Sandbox, harness: &str, requires: &str) -> String {
    sandbox.package(&format!("requires: {{{requires}}}\n{ONE_RULE}"));
    let run = plan(sandbox, harness, &[]);
    let status = rows(&run)[0]["status"].take();
    let found = summary(&diagnostics(&run));
    format!("{} {} {found}", run.code, status.as_str().unwrap())
}

#[test]
fn an_unmet_runtime_version_blocks_the_plan() {
    let outcome = outcome(&Sandbox::new(), "claude", "runtime: 0.2.0");
    assert_eq!(outcome, "4 install-error runtime-version");
}

#[test]
fn the_version_is_what_the_harnesss_program_prints() {
    let sandbox = Sandbox::new();
    fake_program(&sandbox, "claude", "echo '2.10.3 (Claude Code)'");
    assert_eq!(outcome(&sandbox, "claude", "harness: {claude-code: 2.10.3}"), MET);
    assert_eq!(outcome(&sandbox, "claude", "harness: {claude-code: 2.10.2}"), SKIPPED);
}

#[test]
fn an_undetectable_version_skips_only_that_harness() {
    const REQUIRES: &str = "harness: {codex: '>=0.100.0'}";
    let sandbox = Sandbox::new();
    assert_eq!(outcome(&sandbox, "codex", REQUIRES), SKIPPED);
    assert_eq!(outcome(&sandbox, "claude", REQUIRES), MET);
    let cases = [
        ("echo codex-cli 0.177.3", MET),
        ("echo codex-cli 0.178.0-alpha.2", MET),
        ("echo codex-cli 0.99.0", SKIPPED),
        ("echo no idea", SKIPPED),
        ("exit 1", SKIPPED),
    ];
    assert_cases(&cases, |script| {
        fake_program(&sandbox, "codex", script);
        outcome(&sandbox, "codex", REQUIRES)
    });
}
