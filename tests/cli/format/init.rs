//! `style init`.

use std::path::Path;

use super::{summary, validate};
use crate::support::Sandbox;

const FORMS: [(&[&str], &str, &str); 2] = [
    (&["init", "mine"], "mine", "mine/STYLE.yaml"),
    (&["init", "mine", "--single"], "mine.style.md", "mine.style.md"),
];

#[test]
fn a_new_package_is_clean_and_works_on_both_harnesses() {
    for (init, source, main_file) in FORMS {
        let sandbox = Sandbox::new();
        sandbox.style(init).ok();
        assert_eq!(summary(&validate(&sandbox, source)), "");
        let plan = sandbox.style(&["plan", source, "--harness", "claude,codex", "--json"]);
        for harness in plan.ok().json()["result"]["harnesses"].as_array().unwrap() {
            assert_eq!(harness["rules"][0]["status"], "native");
        }
        let text = std::fs::read_to_string(sandbox.project.join(main_file)).unwrap();
        for part in [r#"name: "mine""#, "tests:", "# yaml-language-server: $schema="] {
            assert!(text.contains(part), "{part} is not in {text}");
        }
    }
}

#[test]
fn an_existing_package_is_never_overwritten() {
    for (init, _, main_file) in FORMS {
        let sandbox = Sandbox::new();
        sandbox.write(main_file, "The user's work.");
        let before = sandbox.files_under(&sandbox.project);
        sandbox.style_with_input(init, "y\n").exits(1);
        assert_eq!(sandbox.files_under(&sandbox.project), before);
    }
}

#[test]
fn a_name_that_would_not_validate_is_refused() {
    let sandbox = Sandbox::new();
    let run = sandbox.style(&["init", "My Rules", "--json"]).exits(1);
    assert_eq!(run.codes(), ["bad-name"]);
    assert!(sandbox.files_under(&sandbox.project).is_empty());
}

#[test]
fn the_name_is_optional() {
    let sandbox = Sandbox::new();
    sandbox.style(&["init"]).ok();
    let files = sandbox.files_under(&sandbox.project);
    let manifest = files.keys().find(|path| path.ends_with("STYLE.yaml"));
    let source = Path::new(".").join(manifest.unwrap().parent().unwrap());
    assert_eq!(summary(&validate(&sandbox, source.to_str().unwrap())), "");
}
