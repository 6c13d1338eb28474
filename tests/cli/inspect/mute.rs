//! The user's way past a rule.

use std::fs;

use serde_json::{Value, json};

use super::{RULES, call, linked, logged, message, result};
use crate::install::site::{Scope, Site, assert_contains, reason};

fn is_blocked(site: &Site) -> bool {
    reason(&call(site, "s", "rm a")).is_some()
}

#[test]
fn a_mute_lasts_until_it_is_lifted_and_both_are_logged() {
    for scope in Scope::BOTH {
        let site = linked(scope, RULES);
        site.run(&["mute", "demo/no-rm"]).ok();
        assert!(!is_blocked(&site) && !is_blocked(&site));
        assert!(reason(&call(&site, "s", "dd")).is_some());
        site.yes(&["sync"]).ok();
        site.run(&["doctor", "--reset-state"]);
        assert!(!is_blocked(&site));
        assert_contains(
            &message(&site.run(&["doctor"]), "rule-muted"),
            "`style unmute demo/no-rm`",
        );
        assert_eq!(result(&site, &["unmute", "demo/no-rm"])["was_muted"], true);
        assert!(is_blocked(&site));
        assert_eq!(result(&site, &["unmute", "demo/no-rm"])["was_muted"], false);

        let log = logged(&site);
        let about_it = log.iter().filter(|record| record["rule"] == "demo/no-rm");
        assert_eq!(about_it.map(|record| &record["kind"]).collect::<Vec<_>>(), ["mute", "unmute"]);
    }
}

#[test]
fn once_lets_exactly_one_match_through() {
    let site = linked(Scope::User, RULES);
    site.yes(&["mute", "demo/no-rm", "--once"]).ok();
    // None of these may use it up.
    call(&site, "s", "echo rm");
    site.run(&["explain", "--harness", "codex", "--shell", "rm a"]).ok();
    let payload = super::shell(&site, "codex", "s", "rm a").to_string();
    site.style_with_input(&["hook", "--harness", "codex", "--fail-closed"], payload).ok();
    let passes = std::thread::scope(|threads| {
        let calls = [(); 8].map(|()| threads.spawn(|| is_blocked(&site)));
        calls.map(|call| call.join().unwrap()).iter().filter(|blocked| !**blocked).count()
    });
    assert_eq!(passes, 1);
}

#[test]
fn a_mute_that_has_run_out_or_is_damaged_silences_nothing() {
    let site = linked(Scope::User, RULES);
    site.run(&["mute", "demo/no-rm", "--for", "30m"]).ok();
    assert!(!is_blocked(&site));
    let dir = site.style_home.join("scopes/user/mutes");
    let (name, bytes) = site.files_under(&dir).pop_first().unwrap();
    let mut stored: Value = serde_json::from_slice(&bytes).unwrap();
    stored["until"] = json!("2020-01-02T03:04:05Z");
    for text in [stored.to_string(), "{".into()] {
        fs::write(dir.join(&name), text).unwrap();
        assert!(is_blocked(&site));
    }
    for wrong in ["--for=soon", "--for=0s", "--for=9000y", "--for=1h --once"] {
        site.style(&Vec::from_iter(["mute", "demo/no-rm"].into_iter().chain(wrong.split(' '))))
            .exits(2);
    }
}

#[test]
fn an_unknown_rule_suggests_the_right_one() {
    let site = linked(Scope::User, RULES);
    for command in ["mute", "unmute"] {
        for typed in ["demo/no-mr", "no-rm", "dmeo/no-rm"] {
            let run = site.run(&[command, typed]).exits(1);
            assert_contains(&message(&run, "unknown-rule"), "did you mean `demo/no-rm`?");
        }
    }
}

#[test]
fn a_rule_of_the_user_can_be_muted_from_inside_a_project() {
    let site = linked(Scope::User, RULES);
    site.style(&["link", "builtin:secrets", "--project", ".", "--harness", "codex", "--yes"]).ok();
    let payload = super::shell(&site, "codex", "s", "rm a").to_string();
    let hook =
        || site.style_with_input(&["hook", "--harness", "codex", "--scope", "user"], &payload);
    assert_contains(&site.style(&["mute", "demo/no-rm"]).ok().stdout, "in every project");
    assert_eq!(reason(&hook()), None);
    site.style(&["unmute", "demo/no-rm"]).ok();
    assert!(reason(&hook()).is_some());
}

#[test]
fn a_native_hook_can_be_muted_and_a_standing_instruction_cannot() {
    let site = Site::new(Scope::User);
    site.package(
        "rules: [{id: tone, target: system, text: Be brief.}]
native_hooks: [{id: audit, claude-code: {event: Stop, command: printf ran}}]",
    );
    site.yes(&["link", "demo", "--harness", "claude"]).ok();
    let hook =
        || site.style(&["hook", "--harness", "claude-code", "--native", "demo/audit"]).stdout;
    site.run(&["mute", "demo/audit", "--once"]).ok();
    assert_eq!([hook(), hook()], ["", "ran"]);
    assert_contains(
        &message(&site.run(&["mute", "demo/tone"]).exits(1), "mute-ineffective"),
        "overrides",
    );
}
