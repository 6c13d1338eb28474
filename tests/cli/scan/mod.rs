//! `style scan`, and `op: ast`.

mod ast;
mod changed;
mod findings;

use serde_json::Value;

use crate::support::{Run, Sandbox, manifest};

/// A sandbox with these rules in a package beside the project.
fn with_rules(rules: &str) -> Sandbox {
    let sandbox = Sandbox::cold();
    sandbox.write("../demo/STYLE.yaml", manifest("demo", &format!("rules:\n{rules}")));
    sandbox
}

/// One line of `rules`: a file rule with these conditions and further keys.
fn rule(id: &str, conditions: &str, keys: &str) -> String {
    format!(
        "  - {{id: {id}, target: file, when: {{conditions: [{conditions}]}}, text: Mend it., {keys}}}\n"
    )
}

fn added(operator: &str, pattern: &str) -> String {
    format!("{{field: file.added, op: {operator}, pattern: '{pattern}'}}")
}

fn scan(sandbox: &Sandbox, more: &[&str]) -> Run {
    sandbox.style(&[&["scan", "--package", "../demo", "--json"], more].concat())
}

/// Each finding as `path:line:column rule`.
fn findings(run: &Run) -> Vec<String> {
    let line = |one: &Value| {
        let place = format!("{}:{}:{} {}", one["path"], one["line"], one["column"], one["rule"]);
        place.replace('"', "").replace("demo/", "")
    };
    run.json()["result"]["findings"].as_array().unwrap().iter().map(line).collect()
}

fn git(sandbox: &Sandbox, arguments: &str) {
    let mut git = sandbox.command("git");
    git.args(["-c", "user.name=T", "-c", "user.email=t@example.com"]).args(arguments.split(' '));
    Run::of(&mut git, "").ok();
}
