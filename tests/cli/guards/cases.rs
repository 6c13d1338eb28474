//! The packages in `cases/` are tables of conditions and paths, written as tests beside rules.

use crate::proof::assert_proven;
use crate::support::repo;

#[track_caller]
fn assert_cases_hold(table: &str, options: &[&str]) {
    assert_proven(repo("tests/cli/guards/cases").join(table).to_str().unwrap(), options);
}

#[test]
fn every_key_of_a_command_condition_holds_on_one_simple_command() {
    assert_cases_hold("commands", &["--variants"]);
}

#[test]
fn conditions_nest_and_take_globs_look_around_and_settings() {
    // Some of these rules match text, and so fire on a mention.
    assert_cases_hold("logic", &[]);
}

#[test]
fn file_rules_select_by_path_access_and_changed_lines() {
    assert_cases_hold("files", &["--variants"]);
}

#[test]
fn a_copy_or_a_move_changes_what_it_lands_on() {
    assert_cases_hold("copies", &["--variants"]);
}

#[test]
fn earlier_and_changed_follow_the_cases_that_are_given() {
    assert_cases_hold("history", &[]);
}

#[test]
fn a_command_is_judged_with_its_pipe_path_message_and_branch() {
    assert_cases_hold("context", &["--variants"]);
}

#[test]
fn code_is_judged_by_what_is_around_it_and_a_file_as_a_whole() {
    assert_cases_hold("code", &[]);
}

#[test]
fn an_approval_covers_only_what_its_rule_names() {
    assert_cases_hold("approvals", &[]);
}
