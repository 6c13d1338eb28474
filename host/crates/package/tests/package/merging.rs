//! Where a rule's keys come from.

use style_engine::Action;
use style_package::{Override, Settings, load_overridden};
use style_text::diagnostic::Diagnostic;
use style_text::list;

use crate::support::{
    Harnesses, assert_cases, demo, demo_with_rule_file, load_files, plan_for, summary, validate,
};

#[test]
fn the_entry_beats_the_file_which_beats_defaults_and_the_side_is_derived_last() {
    let cases = [
        (["", "", ""], "tool.post"),
        (["at: before", "", ""], "tool.pre"),
        (["at: before", "at: after", ""], "tool.post"),
        (["at: after", "at: after", "at: before"], "tool.pre"),
        (["action: block", "", ""], "tool.pre"),
        (["action: block", "action: warn", ""], "tool.post"),
        (["", "action: block", "action: inject"], "tool.post"),
        (["", "action: inject", "action: block"], "tool.pre"),
    ];
    assert_cases(&cases, |[defaults, file, entry]| {
        let content = format!("---\ntarget: tool\ntool: shell\n{file}\n---\nA.");
        let keys = format!("defaults: {{{defaults}}}\nrules: [{{from: rules/a.md, {entry}}}]");
        let plan = plan_for("full", None, &load_files(demo_with_rule_file(&keys, &content)));
        assert!(!plan.diagnostics.iter().any(Diagnostic::is_error));
        plan.rows[0].placement[0].clone()
    });
}

#[test]
fn validation_sees_the_merged_rule() {
    let rule_file = "---\ntarget: tool\ntool: shell\nat: after\n---\nA.";
    let cases = [("", "block-after"), ("at: before", "")];
    assert_cases(&cases, |entry| {
        let keys = format!("defaults: {{action: block}}\nrules: [{{from: rules/a.md, {entry}}}]");
        summary(&validate(demo_with_rule_file(&keys, rule_file)))
    });
}

#[test]
fn a_users_override_drops_the_keys_that_its_action_does_not_take() {
    let cases = [
        (("at: after, repeat: turn, text: A.", Action::Block), "block every tool.pre"),
        (("action: block, fail: closed, text: A.", Action::Inject), "inject session tool.post"),
        (("action: block, text: '{{event.tool.name}}'", Action::Warn), "warn every tool.post"),
    ];
    assert_cases(&cases, |(keys, action)| {
        let files = demo(&format!("rules: [{{id: a, target: tool, tool: shell, {keys}}}]"));
        let overrides = [("a".into(), Override { action: Some(*action), ..Override::default() })];
        let (package, diagnostics) =
            load_overridden(files, &Settings::new(), &overrides.into(), &Harnesses::new());
        assert_eq!(summary(&diagnostics), "");
        let rule = &package.unwrap().rules[0];
        format!("{} {} {}", rule.behaviour.action, rule.behaviour.repeat, list(&rule.events))
    });
}
