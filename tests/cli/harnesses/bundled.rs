//! The codecs in the binary.

use std::fs;

use serde_json::{Value, json};

use crate::install::site::{Site, assert_contains, assert_same, errors, read};
use crate::support::{BUNDLED, Sandbox, repo};

fn compiled(sandbox: &Sandbox) -> Vec<String> {
    let files = sandbox.files_under(&sandbox.style_home.join("state/compiled")).into_keys();
    let names = files.map(|file| file.to_string_lossy().into_owned());
    names
        .filter_map(|name| Some(BUNDLED.iter().find(|id| name.starts_with(*id))?.to_string()))
        .collect()
}

#[test]
fn install_finds_the_harnesses_that_the_user_has_and_compiles_no_other() {
    let sandbox = Sandbox::cold();
    for dir in [&sandbox.claude_dir, &sandbox.codex_dir] {
        fs::remove_dir(dir).unwrap();
    }
    fs::create_dir_all(sandbox.home.join(".pi/agent")).unwrap();
    std::os::unix::fs::symlink(sandbox.bin.join("true"), sandbox.bin.join("qwen")).unwrap();
    let mut install = sandbox.command(crate::support::STYLE);
    install.env("STYLE_LOG", "debug").env("XDG_CONFIG_HOME", sandbox.home.join("config"));
    install.args(["install", "builtin:self-protect", "--yes", "--json"]);
    let run = crate::support::Run::of(&mut install, "").ok();
    assert_eq!(run.json()["result"]["packages"][0]["harnesses"], json!(["pi", "qwen-code"]));
    assert_eq!(compiled(&sandbox), ["pi", "qwen-code"]);
    assert_eq!(
        run.stderr.lines().filter(|line| line.contains("compiled a component")).count(),
        2,
        "{}",
        run.stderr
    );
}

#[test]
fn each_is_wired_found_sound_and_unwired_to_the_byte_in_both_scopes() {
    let all = BUNDLED.join(",");
    for site in Site::both() {
        site.git(&["init"]);
        site.package("rules: [{id: a, target: system, text: A.}, {id: b, target: tool, tool: shell, action: block, text: B.}]");
        site.write(site.home.join(".qwen/settings.json"), "{\r\n  // mine\r\n  \"a\": 1\r\n}");
        site.write(".cursor/hooks.json", r#"{"hooks": {"stop": [{"command": "mine"}]}}"#);
        site.write(site.home.join(".cursor/hooks.json"), "{ }\n");
        let original = site.users_files();
        site.yes(&["link", "demo", "--harness", &all, "--fail-closed"]).ok();
        assert_eq!(site.yes(&["sync"]).ok().json()["result"]["files"], json!([]));
        let mut problems = errors(&site.run(&["doctor"]));
        problems.retain(|code| code != "hooks-untrusted");
        assert_eq!(problems, [""; 0], "{:?}", site.scope);
        site.uninstall();
        assert_same(&site.users_files(), &original, site.scope);
    }
}

#[test]
fn doctor_knows_their_trust_and_their_off_switches() {
    let [user, project] = Site::both();
    let finding = |site: &Site, code: &str| site.run(&["doctor"]).codes().contains(&code.into());
    project.write(
        project.home.join(".qwen/settings.json"),
        r#"{"security": {"folderTrust": {"enabled": true}}}"#,
    );
    for (harness, event) in
        [("copilot-cli", "preToolUse"), ("pi", "tool_call"), ("qwen-code", "Stop")]
    {
        // The entry for all projects applies the rules meanwhile, but runs no native hook.
        project.package(&format!(
            "native_hooks: [{{id: a, {harness}: {{event: {event}, command: 'true'}}}}]"
        ));
        project.yes(&["link", "demo", "--harness", harness]).ok();
        let doctor = || project.run(&["doctor"]).stdout;
        assert_contains(&doctor(), "does not run all of the project's other hooks");
        assert_eq!(errors(&project.yes(&["sync", "--trust"]).ok()), [""; 0], "{harness}");
        assert!(!doctor().contains("does not run all"), "{harness}");
        project.uninstall();
    }
    for (harness, file, text) in [
        ("qwen-code", ".qwen/settings.json", r#"{"disableAllHooks": true}"#),
        ("pi", ".pi/agent/settings.json", r#"{"extensions": ["-extensions/style.js"]}"#),
        ("copilot-cli", ".copilot/hooks/style.json", r#"{"disableAllHooks": true}"#),
    ] {
        user.write(user.home.join(file), text);
        user.yes(&["link", "demo", "--harness", harness]).ok();
        assert!(finding(&user, "hooks-disabled"), "{harness}");
        user.uninstall();
    }
    user.yes(&["link", "demo", "--harness", "opencode"]).ok();
    let mut doctor = user.command(crate::support::STYLE);
    let run =
        crate::support::Run::of(doctor.env("OPENCODE_PURE", "1").args(["doctor", "--json"]), "");
    assert_eq!(errors(&run), ["hooks-disabled"]);
}

#[test]
fn cursor_is_marked_as_never_run() {
    let [site, _] = Site::both();
    let plan = site.style(&["plan", "demo", "--harness", "cursor"]).ok();
    assert_contains(&plan.stdout, "has not yet been run on the real program");
    assert_eq!(site.yes(&["link", "demo", "--harness", "cursor"]).ok().codes(), ["harness-caveat"]);
    assert_eq!(site.yes(&["sync"]).ok().codes(), [""; 0]);
}

#[test]
fn the_packs_name_no_harness_outside_their_tests() {
    for pack in fs::read_dir(repo("host/packs")).unwrap() {
        let Ok(text) = fs::read_to_string(pack.unwrap().path().join("STYLE.yaml")) else {
            continue;
        };
        let mut package: Value = serde_saphyr::from_str(&text).unwrap();
        for rule in package["rules"].as_array_mut().into_iter().flatten() {
            rule["tests"].take();
            for word in [".claude", ".codex", ".gemini", ".qwen", "opencode", "tool.input.command"]
            {
                assert!(!rule.to_string().contains(word), "{word} in {}", rule["id"]);
            }
        }
    }
}

#[test]
fn the_table_in_the_docs_is_what_plan_says() {
    let source = repo("fixtures/abilities");
    let plan = Sandbox::new()
        .style(&["plan", source.to_str().unwrap(), "--harness", &BUNDLED.join(","), "--json"])
        .ok()
        .json();
    let harnesses = plan["result"]["harnesses"].as_array().unwrap();
    let package: Value = serde_saphyr::from_str(&read(source.join("STYLE.yaml"))).unwrap();
    let mut table =
        format!("| | `{}` |\n|{}\n", BUNDLED.join("` | `"), "---|".repeat(BUNDLED.len() + 1));
    for (row, rule) in package["rules"].as_array().unwrap().iter().enumerate() {
        let cells =
            harnesses.iter().map(|harness| match harness["rules"][row]["status"].as_str() {
                Some("native") => "yes",
                Some("partial") => "partly",
                Some("degraded") => "weaker",
                _ => "no",
            });
        table += &format!(
            "| {} | {} |\n",
            rule["text"].as_str().unwrap(),
            Vec::from_iter(cells).join(" | ")
        );
    }
    let page = read(repo("docs/harnesses.md"));
    assert!(page.contains(&table), "it should have:\n{table}");
    for package in read(repo("tests/rig/install.sh")).lines().filter(|line| line.ends_with(" \\")) {
        let version =
            package.trim_end_matches([' ', '"', '\\']).rsplit_once('@').map(|(_, version)| version);
        assert!(version.is_none_or(|version| page.contains(version)), "{package}");
    }
}

#[test]
fn a_pack_passes_on_a_harness_that_can_neither_approve_nor_redact() {
    for (pack, rule) in [("builtin:secrets", "redact-output"), ("builtin:read-only", "commands")] {
        let run = Sandbox::new()
            .style(&["test", pack, "--rule", rule, "--harness", "cursor", "--json"])
            .ok();
        assert_ne!(run.json()["result"]["skipped"], 0);
    }
}
