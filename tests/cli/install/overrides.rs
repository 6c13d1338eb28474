//! Tuning a package without forking it.

use std::path::PathBuf;

use super::approval::assert_declined;
use super::site::{GUARD, INSTALL, Scope, Site, assert_contains, errors, read};
use super::team::PROJECT_FILE;

struct Tuned {
    site: Site,
    file: PathBuf,
    head: String,
}

impl Tuned {
    fn new(scope: Scope) -> Self {
        let site = Site::new(scope);
        site.yes(&INSTALL).ok();
        let file = match scope {
            Scope::User => site.style_home.join("overrides.yaml"),
            Scope::Project => site.project.join(PROJECT_FILE),
        };
        let head = if file.exists() { read(&file) } else { String::new() };
        Self { site, file, head }
    }

    fn write(&self, overrides: &str) {
        self.site.write(&self.file, format!("{}overrides:\n  {overrides}\n", self.head));
    }
}

#[test]
fn an_override_is_asked_about_and_holds_until_it_is_taken_out() {
    for tuned in Scope::BOTH.map(Tuned::new) {
        let site = &tuned.site;
        for (keys, shown) in [("enabled: false", "disabled"), ("action: warn", "action warn")] {
            tuned.write(&format!("demo/guard: {{{keys}}}"));
            assert_eq!(site.run(&["list"]).codes(), ["not-approved"]);
            assert_contains(&assert_declined(site, &["sync"], "").stderr, shown);
            site.assert_says("Stop.");
            site.yes(&["sync"]).ok();
            site.assert_refusal(None);

            tuned.write("");
            site.run(&["restore"]).ok();
            site.assert_refusal(None);
            assert_contains(&site.yes(&["sync"]).ok().stderr, "no longer");
        }
    }
}

#[test]
fn paths_replace_those_of_a_file_rule() {
    let Tuned { site, file, .. } = Tuned::new(Scope::User);
    site.package("rules: [{id: dir/a, target: file, paths: [old], action: block, text: Stop.}]");
    site.write(file, "\u{feff}demo/dir/a:\r\n  paths: ['новый/*']");
    site.yes(&["update", "demo"]).ok();
    let is_blocked = |path| {
        let explain = ["explain", "--harness", "codex", "--text", "a", "--write", path];
        site.style(&explain).ok().stdout.contains("block=blocked")
    };
    assert_eq!(["old", "новый/a"].map(is_blocked), [false, true]);
}

#[test]
fn installing_something_else_approves_no_override() {
    let tuned = Tuned::new(Scope::Project);
    tuned.write("demo/guard: {enabled: false}");
    tuned.site.other_package("other", &GUARD.replace("Stop.", "Other."));
    tuned.site.install_source("other");
    tuned.site.assert_refusal(Some("Stop.\nOther."));
}

#[test]
fn a_mistake_is_named_with_its_fix_and_the_rules_stay() {
    let tuned = Tuned::new(Scope::User);
    for (overrides, code, hint) in [
        ("demo/gaurd: {enabled: false}", "unknown-override", "did you mean `guard`"),
        ("demo/guard: {enabeld: false}", "overrides-invalid", "did you mean `enabled`"),
        ("demo/guard: {action: wran}", "overrides-invalid", "did you mean `warn`"),
        ("demo/guard: {enabled: no}", "overrides-invalid", "`true` or `false`"),
        ("demo/guard: false", "overrides-invalid", "a mapping"),
        ("demo/guard:", "overrides-invalid", "changes nothing"),
        ("guard: {enabled: false}", "overrides-invalid", "PACKAGE/RULE"),
    ] {
        tuned.write(overrides);
        let run = tuned.site.yes(&["sync"]).exits(1);
        assert_eq!(errors(&run), [code], "{overrides}");
        assert_contains(&run.stdout, hint);
        assert_eq!(run.json()["diagnostics"][0]["line"], 2);
    }
    tuned.write("demo/guard: {paths: [a]}");
    assert_contains(&tuned.site.yes(&["sync"]).exits(1).stdout, "overrides.yaml:2");
    tuned.write("dmeo/guard: {enabled: false}");
    assert_contains(&tuned.site.run(&["sync"]).ok().stdout, "did you mean `demo`");
    for blank in ["", "# Nothing yet.\n"] {
        tuned.site.write(&tuned.file, blank);
        tuned.site.run(&["sync"]).ok();
    }
    tuned.site.assert_refusal(Some("Stop."));
}
