//! Components that a project or a package names in git, by their digest.

use super::{GEMINI, ODD, TOY, component};
use crate::install::site::{Scope, Site, assert_contains, errors, read, text};
use crate::install::team::{PROJECT_FILE, commit, teammate};

/// A repository with this component as `it.wasm`, and the source that names it.
fn upstream(path: &str) -> (Site, String) {
    let upstream = Site::new(Scope::User);
    upstream.git(&["init", "--initial-branch=main"]);
    upstream.write("it.wasm", component(path));
    commit(&upstream);
    let source = format!("git+file://{}//it.wasm", upstream.project.display());
    (upstream, source)
}

fn lead_with_pin(source: &str) -> Site {
    let lead = Site::new(Scope::Project).plain();
    lead.git(&["init"]);
    lead.yes(&["plugin", "add", source, "--pin"]).ok();
    lead.yes(&["link", "demo", "--harness", "odd,codex"]).ok();
    commit(&lead);
    lead
}

#[test]
fn a_teammate_gets_the_pinned_codec_by_approving_it() {
    let (upstream, source) = upstream(ODD);
    let lead = lead_with_pin(&source);
    // The pin holds the commit, so this changes nothing.
    upstream.write("it.wasm", component(TOY));
    commit(&upstream);

    let mate = teammate(&lead).plain();
    let added = mate.style_home.join("codecs/odd.wasm");
    assert_contains(&mate.run(&["doctor"]).stdout, "pins a `odd` codec that you have not approved");
    let declined = mate.answering(&["sync"], "n\n").exits(1);
    assert_contains(&(declined.stdout + &declined.stderr), "Add the codec odd");
    assert!(!added.exists());
    mate.yes(&["sync"]).ok();
    assert_eq!(std::fs::read(added).unwrap(), component(ODD));
    assert_contains(&mate.style(&["explain", "--harness", "odd", "--shell", "ls"]).stdout, "Stop.");
    drop(upstream);
    assert_eq!(mate.run(&["sync"]).ok().json()["result"]["changed"], false);
}

#[test]
fn a_pin_that_does_not_hold_adds_nothing_and_holds_up_no_other_harness() {
    let (_upstream, source) = upstream(ODD);
    let lead = lead_with_pin(&source);
    let digest = text(
        &lead.run(&["plugin", "inspect", crate::support::repo(ODD).to_str().unwrap()]).json()["result"]
            ["sha256"],
    );
    let file = read(lead.project.join(PROJECT_FILE));
    for (from, to, code) in [
        (digest.as_str(), "0".repeat(64).as_str(), "plugin-digest"),
        ("id: \"odd\"", "id: even", "codec-not-pinned"),
        ("id: \"odd\"", "id: codex", "codec-not-pinned"),
        ("//it.wasm", "//absent.wasm", "file-not-found"),
    ] {
        let mate = teammate(&lead).plain();
        mate.write(PROJECT_FILE, file.replace(from, to));
        assert_eq!(errors(&mate.yes(&["sync"]).exits(1)), [code]);
        assert!(!mate.style_home.join("codecs").exists());
        assert!(mate.refusal_in("codex", &mate.project).is_some());
    }
}

#[test]
fn only_what_a_teammate_can_get_and_may_take_is_pinned() {
    let site = Site::new(Scope::Project);
    site.write("tools/gemini.wasm", component(GEMINI));
    site.write("../outside.wasm", component(ODD));
    for file in ["tools/gemini.wasm", "../outside.wasm"] {
        assert_eq!(
            site.yes(&["plugin", "add", file, "--pin"]).exits(1).codes(),
            ["codec-not-pinned"]
        );
    }
    site.write("tools/odd.wasm", component(ODD));
    for _again in 0..2 {
        site.yes(&["plugin", "add", "tools/odd.wasm", "--pin"]).ok();
    }
    assert_eq!(read(site.project.join(PROJECT_FILE)).matches("tools/odd.wasm").count(), 1);
}

#[test]
fn a_packages_component_is_fetched_once_checked_and_approved() {
    let (upstream, source) = upstream("plugins/prebuilt/branch.wasm");
    let site = Site::new(Scope::User);
    site.write(".git/HEAD", "ref: refs/heads/main\n");
    let with_digest = |digest: &str| {
        site.package(&format!(
            "settings: [{{name: file, description: A file., default: .git/HEAD}}]
plugins: [{{id: it, source: '{source}', sha256: '{digest}', allow: {{read: '{{{{settings.file}}}}'}}}}]
rules: [{{id: a, target: tool, tool: shell, action: block, text: 'On {{{{predicate.message}}}}', when: {{conditions: [{{predicate: it, with: {{is: main}}}}]}}}}]"
        ));
    };
    with_digest(&"a".repeat(64));
    assert_eq!(errors(&site.run(&["validate", "demo"]).exits(1)), ["plugin-digest"]);

    let digest = text(&site.run(&["plugin", "inspect", &source]).json()["result"]["sha256"]);
    with_digest(&format!("sha256:{digest}"));
    let linked = site.answering(&["link", "demo", "--harness", "codex"], "y\n").ok();
    assert_contains(
        &(linked.stdout + &linked.stderr),
        &format!("sha256:{digest}): may read .git/HEAD"),
    );
    drop(upstream);
    site.yes(&["sync"]).ok();
    site.assert_says("main");
}
