//! `doctor` names a cause exactly when the real harness runs no hook.

use std::fs;

use serde_json::json;

use super::agent::Agent;
use super::world::World;
use crate::format::table::assert_cases;
use crate::install::site::{GUARD, Scope, errors, read};

/// Each case is a file with what to put after its `{`, or to write if it is new; `etc/` is /etc.
fn assert_causes(mut world: World, cases: &[((&str, &str), &str)]) {
    let root = world.sandbox.root.clone();
    fs::create_dir(root.join("etc")).unwrap();
    world.rig_options.push(format!("--etc={}", root.join("etc").display()));
    assert_cases(cases, |(file, text)| {
        let path = root.join(file);
        let before = path.exists().then(|| read(&path));
        let changed = before.as_ref().map(|old| old.replacen('{', &format!("{{{text},"), 1));
        world.sandbox.write(&path, changed.as_deref().unwrap_or(text));
        let mut found = errors(&world.attempt(&["doctor", "--json"]));
        // The earlier sessions that ran unguarded are reported too.
        found.retain(|code| code.starts_with("hooks-"));
        world.play([json!({"shell": "touch ran"})]);
        assert_eq!(fs::remove_file(world.start.join("ran")).is_ok(), !found.is_empty(), "{text}");
        match before {
            Some(old) => fs::write(&path, old).unwrap(),
            None => fs::remove_file(&path).unwrap(),
        }
        found.join(" ")
    });
}

fn claude_codes_settings(agent: Agent) {
    let world = World::new(agent, Scope::User);
    world.link(GUARD, &[]);
    let user = "claude dir/settings.json";
    let drop_in = "etc/claude-code/managed-settings.d/a.json";
    let cases = [
        ((user, r#""theme": 5"#), ""),
        ((user, r#""cleanupPeriodDays": "30""#), "hooks-dropped"),
        (("my project/.claude/settings.json", r#"{"disableAllHooks": true}"#), "hooks-disabled"),
        ((drop_in, r#"{"strictPluginOnlyCustomization": ["hooks"]}"#), "hooks-disabled"),
    ];
    assert_causes(world, &cases);
}
on!(claude_codes_settings: claude);

fn codexs_requirements(agent: Agent) {
    let mut world = World::new(agent, Scope::User);
    world.bypass_trust = false;
    world.link(GUARD, &["--trust"]);
    let cases = [
        (("codex dir/hooks.json", r#""description": 5"#), "hooks-dropped"),
        (("etc/codex/config.toml", "features.codex_hooks = false"), "hooks-disabled"),
        (("etc/codex/requirements.toml", "allow_managed_hooks_only = true"), "hooks-disabled"),
    ];
    assert_causes(world, &cases);
}
on!(codexs_requirements: codex_direct);

fn gemini_clis_system_settings(agent: Agent) {
    let world = World::new(agent, Scope::User);
    world.link(GUARD, &[]);
    let folders = json!({world.start.to_str().unwrap(): "TRUST_FOLDER"});
    world
        .sandbox
        .write(world.sandbox.home.join(".gemini/trustedFolders.json"), folders.to_string());
    let off = r#"{"hooksConfig": {"enabled": false}}"#;
    assert_causes(world, &[(("etc/gemini-cli/settings.json", off), "hooks-disabled")]);
}
on!(gemini_clis_system_settings: gemini);
