//! What `doctor` says is what the real harnesses do.

use std::fs;

use serde_json::json;

use super::agent::Agent;
use super::world::World;
use crate::install::site::{GUARD, Scope, assert_contains, errors, read};
use crate::support::{Run, STYLE, Sandbox, payload};

fn is_enforced(world: &World) -> bool {
    world.play([json!({"shell": "touch ran"})]);
    fs::remove_file(world.start.join("ran")).is_err()
}

fn doctor_follows_the_trust_of_codex(agent: Agent) {
    for scope in Scope::BOTH {
        let mut world = World::new(agent, scope);
        world.bypass_trust = false;
        world.link(GUARD, &["--trust"]);
        assert_eq!(errors(&world.style(&["doctor", "--json"])), [""; 0]);

        // Trust is on record, but not for these hooks: only Codex can tell.
        let config = world.sandbox.codex_dir.join("config.toml");
        world.sandbox.write(&config, read(&config).replace("sha256:", "sha256:0"));
        let doctor = world.attempt(&["doctor", "--json"]).exits(1);
        assert_eq!(errors(&doctor), ["hooks-untrusted"]);
        assert_contains(&doctor.stdout, "`style sync --trust`");
        assert!(!is_enforced(&world));

        world.style(&["sync", "--trust", "--yes"]);
        assert_contains(&world.style(&["doctor"]).stdout, "no recent call");
        assert!(is_enforced(&world));
        assert_contains(&world.style(&["doctor"]).stdout, "last called");
        let stats = world.style(&["stats", "--json"]).json();
        assert_eq!(stats["result"]["total"]["blocked"], 1);
    }
}
on!(doctor_follows_the_trust_of_codex: codex_direct);

fn doctor_reports_a_session_that_ran_unguarded(agent: Agent) {
    let world = World::new(agent, if agent.is_codex() { Scope::User } else { Scope::Project });
    world.link(GUARD, &["--trust"]);
    assert!(is_enforced(&world));
    assert_contains(&world.style(&["doctor"]).stdout, "1 session lately, all heard");

    // The cause is gone by the time that anyone looks.
    let files = Scope::BOTH.map(|scope| scope.hook_files(&world.sandbox, agent.harness)).concat();
    let wiring: Vec<_> =
        files.iter().filter(|file| file.exists()).map(|file| (file, read(file))).collect();
    wiring.iter().for_each(|(file, _)| fs::remove_file(file).unwrap());
    assert!(!is_enforced(&world));
    wiring.iter().for_each(|(file, text)| fs::write(file, text).unwrap());
    assert_eq!(errors(&world.attempt(&["doctor", "--json"]).exits(1)), ["session-unguarded"]);
}
on!(doctor_reports_a_session_that_ran_unguarded: claude, codex_direct);

fn a_refusal_survives_a_shell_that_prints(agent: Agent) {
    let mut world = World::new(agent, Scope::Project);
    let start_up = world.sandbox.write(world.sandbox.home.join(".zshenv"), "echo Welcome\n");
    world.rig_options = vec![format!("--env=BASH_ENV={}", start_up.display())];
    assert!(world.link(GUARD, &["--trust"]).codes().contains(&"shell-prints".into()));
    assert!(is_enforced(&world));
    assert_eq!(world.style(&["doctor", "--json"]).codes(), ["shell-prints"]);
}
on!(a_refusal_survives_a_shell_that_prints: codex_direct, codex_code_mode);

#[test]
#[ignore = "needs a mount namespace"]
fn a_home_that_is_noexec_or_full_is_reported_and_still_enforces() {
    let sandbox = Sandbox::cold();
    sandbox.package(GUARD);
    fs::create_dir(&sandbox.style_home).unwrap();
    sandbox.write("call.json", payload("claude-code", "PreToolUse-shell").to_string());
    let script = r#"set -e; PATH=/usr/bin:/bin
        mount -t tmpfs -o noexec,size=8m none "$STYLE_HOME"
        "$0" link demo --harness claude --yes
        "$0" hook --harness claude-code < call.json
        cat /dev/zero > "$STYLE_HOME/filler" || true
        "$0" hook --harness claude-code < call.json
        ! "$0" doctor"#;
    let mut unshare = sandbox.command("/usr/bin/unshare");
    let run = Run::of(unshare.args(["-rm", "sh", "-c", script, STYLE]), "").ok();
    assert_eq!(run.stdout.matches("Stop.").count(), 2);
    for finding in
        ["link: warning home-noexec", "doctor: warning home-noexec", "doctor: state-unwritable"]
    {
        assert_contains(&run.stderr, finding);
    }
}
