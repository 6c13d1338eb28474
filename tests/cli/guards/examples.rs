//! The examples do what they say.

use std::fs;

use super::agent::Call::{Shell, Write};
use super::agent::{each_agent, linked, stub};
use super::packs::assert_no_warnings;
use super::reply::{context, fenced, refusal, silence};
use crate::proof::assert_proven;
use crate::support::{Sandbox, repo};

fn example(name: &str) -> Sandbox {
    linked(&[repo("examples").join(name).to_str().unwrap()])
}

#[test]
fn every_example_is_free_of_warnings_and_passes_its_own_tests() {
    let sandbox = Sandbox::new();
    for entry in fs::read_dir(repo("examples")).unwrap() {
        let path = format!("examples/{}", entry.unwrap().file_name().display());
        if path.ends_with(".style.md") || repo(&path).join("STYLE.yaml").exists() {
            assert_no_warnings(&sandbox, repo(&path).to_str().unwrap());
            assert_proven(repo(&path).to_str().unwrap(), &["--variants"]);
        }
    }
}

#[test]
fn the_rule_that_the_skill_teaches_by_passes_its_own_tests() {
    let skill = fs::read_to_string(repo("examples/write-style-rule/SKILL.md")).unwrap();
    let (_, rest) = skill.split_once("```yaml\n").unwrap();
    let sandbox = Sandbox::new();
    sandbox.package(&format!("rules:\n{}", rest.split("```").next().unwrap()));
    assert_no_warnings(&sandbox, "demo");
    assert_proven(sandbox.project.join("demo").to_str().unwrap(), &["--variants"]);
}

#[test]
fn after_edit_formats_the_file_and_then_reports_the_linters_findings() {
    let sandbox = example("after-edit");
    let ruff =
        r#"case $1 in format) echo '# formatted' >> "$3";; *) ! grep -A9 import "$3";; esac"#;
    stub(&sandbox, "ruff", ruff);
    each_agent(&sandbox, |agent| {
        assert_eq!(agent.after(Write("my app.py", "pass\n")), silence());
        assert_eq!(agent.file("my app.py").unwrap(), "pass\n# formatted\n");
        let (path, output) =
            (fenced("file.path", "b.py"), fenced("check.output", "import os\n# formatted"));
        assert_eq!(
            agent.after(Write("b.py", "import os\n")),
            context(&format!("Fix this in {path}: {output}"))
        );
    });
}

#[test]
fn tests_before_stop_sends_the_agent_back_until_the_tests_pass() {
    let sandbox = example("tests-before-stop");
    each_agent(&sandbox, |agent| {
        agent.init_git(&["lib.rs"]);
        agent.prompt();
        assert_eq!(agent.stop(), silence());
        agent.put("lib.rs", "changed by a script\n");
        agent.prompt();
        agent.run("cargo test", 101);
        assert_eq!(agent.stop(), refusal("Run cargo test, and fix what fails, before you finish."));
        agent.run("cargo test", 0);
        assert_eq!(agent.stop(), silence());
    });
}

#[test]
fn guidance_by_path_arrives_once_when_a_file_is_read_through_the_shell() {
    let guidance = "Never change a migration that has been merged. Add a new one, with a way back.";
    each_agent(&example("guidance-by-path"), |agent| {
        let read = || agent.after(Shell("cat db/migrations/001.sql"));
        assert_eq!([read(), read()], [context(guidance), silence()]);
    });
}
