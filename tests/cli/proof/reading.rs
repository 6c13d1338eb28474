//! Mistakes in `tests`.

use crate::support::Sandbox;

#[test]
fn a_mistake_is_named_at_its_line() {
    let sandbox = Sandbox::new();
    sandbox.package("rules:\n- {id: a, target: system, text: No., tests: {quiet: [{shel: ls}]}}");
    let run = sandbox.style(&["test", "demo"]).exits(1);
    assert!(run.stderr.starts_with("style test: invalid-schema demo/STYLE.yaml:6:"), "{run:#?}");
    assert!(run.stderr.contains("did you mean `shell`?"), "{run:#?}");
}
