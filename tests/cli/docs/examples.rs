//! The docs' examples work as they are printed.

use super::pages;
use crate::install::site::use_plain_command;
use crate::support::{Run, STYLE, Sandbox, manifest, repo};

fn blocks<'a>(page: &'a str, fence: &'a str) -> impl Iterator<Item = &'a str> {
    page.split(fence).skip(1).filter_map(|block| block.split("```").next())
}

/// The package that a YAML example shows all or part of. `format:` starts our other files.
fn package_of(example: &str) -> Option<String> {
    let has_key = |key| example.lines().any(|line| line.starts_with(key));
    match () {
        () if has_key("format:") => None,
        () if has_key("spec:") => Some(example.into()),
        () if has_key("rules:") || has_key("native_hooks:") => Some(manifest("demo", example)),
        () => Some(manifest("demo", &format!("rules:\n{example}"))),
    }
}

#[test]
fn every_yaml_example_is_valid_without_a_warning() {
    let sandbox = Sandbox::new();
    let mut checked = 0;
    for (path, page) in pages() {
        for package in blocks(&page, "```yaml\n").filter_map(package_of) {
            sandbox.write("demo/STYLE.yaml", &package);
            let run = sandbox.style(&["validate", "demo"]);
            let outcome = (run.stdout.as_str(), run.stderr.as_str());
            assert_eq!(outcome, ("valid\n", ""), "{}:\n{package}", path.display());
            checked += 1;
        }
    }
    assert_ne!(checked, 0);
}

#[test]
fn every_recipe_has_cases_on_both_sides_and_passes_them() {
    let page = std::fs::read_to_string(repo("docs/recipes.md")).unwrap();
    let recipes = Vec::from_iter(blocks(&page, "```yaml\n"));
    assert!(recipes.len() >= 25);
    assert!(recipes.iter().all(|recipe| recipe.contains("fires:") && recipe.contains("quiet:")));
    let sandbox = Sandbox::new();
    sandbox.package(&format!("rules:\n{}", recipes.concat()));
    crate::proof::assert_proven(sandbox.project.join("demo").to_str().unwrap(), &[]);
}

/// A user in a repository, who answers yes to every question.
pub(super) const READER: &str = r#"
style() { echo y | "$STYLE" "$@"; }
pipx() { :; }
agent() { "$STYLE" hook --harness codex <"$REPO/fixtures/payloads/codex/PreToolUse-shell.json"; }
commit() { git add --all && git commit --quiet --allow-empty --message Work; }
EDITOR=true
git config --global user.name Ada && git config --global user.email ada@example.com
git init --quiet && commit
"#;

/// What each page takes for granted.
#[rustfmt::skip]
const SETTINGS: &[(&str, &str)] = &[
    ("conformance.md", r#"
        cp "$REPO/fixtures/components/odd.wasm" .
        style init my-rules && mkdir fixtures && cp -R "$REPO/fixtures/scenarios/refusal" fixtures/mine"#),
    ("harnesses.md", "style link builtin:git-safety --harness claude-code"),
    ("exceptions.md", r#"
        style link builtin:git-safety --harness codex
        echo '{"hook_event_name": "PreToolUse", "session_id": "a", "tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}' |
            "$STYLE" hook --harness codex"#),
    ("health.md", "style link builtin:git-safety && mkdir -p ~/.local/share/bash-completion/completions"),
    ("replay.md", "style init my-rules && style link my-rules"),
    ("scan.md", "style init rules && mkdir .style && mv rules .style && git update-ref refs/remotes/origin/main HEAD"),
    ("teams.md", r#"
        git init --quiet ~/rules && git config --global "url.file://$HOME/.insteadOf" https://git.example.com/acme/
        (cd ~/rules && style init house && commit && git tag v1 && commit && git tag v2)"#),
];

/// `scripts/check-plugins` runs these, as they need a toolchain.
const NEED_A_TOOLCHAIN: [&str; 2] = ["codecs.md", "writing-plugins.md"];

#[test]
fn the_commands_of_every_page_succeed_in_their_order() {
    let mut scripts = 0;
    for (path, page) in pages().iter().filter(|(path, _)| {
        !path.ends_with("tutorial.md") && !NEED_A_TOOLCHAIN.iter().any(|name| path.ends_with(name))
    }) {
        let ours = blocks(page, "```sh\n")
            .filter(|block| block.contains("style ") || block.contains("git commit"));
        let lines = ours.flat_map(str::lines).map(|line| match line {
            _ if line.starts_with('#') && line.contains("agent") => "agent",
            _ => line,
        });
        let script = Vec::from_iter(lines).join("\n");
        if script.is_empty() {
            continue;
        }
        let setting = SETTINGS.iter().find(|(name, _)| path.ends_with(name));
        let script = format!("{READER}{}\nset -x\n{script}", setting.map_or("", |(_, text)| text));
        let mut sandbox = Sandbox::new();
        use_plain_command(&mut sandbox);
        let mut shell = sandbox.command("sh");
        let run =
            Run::of(shell.args(["-ec", &script]).env("STYLE", STYLE).env("REPO", repo("")), "");
        assert_eq!(run.code, 0, "{}:\n{}\n{}", path.display(), run.stdout, run.stderr);
        scripts += 1;
    }
    assert!(scripts >= SETTINGS.len());
}
