//! `doctor` goes by the harnesses' own records, and `link` tells at once what it would find.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::doctor::{assert_healthy, healthy};
use super::{RULES, call, message};
use crate::install::site::{LINK, Scope, Site, assert_contains, errors, read};
use crate::support::{Run, STYLE, repo};

/// Leaves Claude Code's record of a session that began in `cwd`, so many seconds from now.
fn leave_session(site: &Site, id: &str, cwd: &Path, offset: i64) {
    let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs().saturating_add_signed(offset);
    let time = humantime::format_rfc3339(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
    let records = read(repo("fixtures/transcripts/claude-code.jsonl"));
    let lines = records.lines().map(|line| {
        let mut record: serde_json::Value = serde_json::from_str(line).unwrap();
        record["timestamp"] = time.to_string().into();
        record["sessionId"] = id.into();
        record.to_string().replace("/home/dev/project", cwd.to_str().unwrap()) + "\n"
    });
    let file = site
        .write(site.claude_dir.join(format!("projects/p/{id}.jsonl")), lines.collect::<String>());
    let written = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
    std::fs::File::open(file).unwrap().set_modified(written.max(SystemTime::now())).unwrap();
}

#[test]
fn a_session_that_the_hook_did_not_hear_is_an_error_until_it_is_dismissed() {
    for site in Site::both() {
        let site = healthy(site, RULES);
        assert_contains(&site.style(&["doctor"]).ok().stdout, "no session has called the hook yet");
        leave_session(&site, "before-the-install", &site.project, -60);
        call(&site, "heard", "ls");
        leave_session(&site, "heard", &site.project, 1);
        let doctor = site.style(&["doctor"]).ok().stdout;
        assert_contains(&doctor, "1 session lately, all heard");
        assert!(doctor.ends_with("The rules are in force.\n"), "{doctor}");

        leave_session(&site, "elsewhere", &site.home, 30);
        let outside = site.run(&["doctor"]).codes();
        assert_eq!(outside.is_empty(), site.scope == Scope::Project, "{outside:?}");
        leave_session(&site, "missed", &site.project.join("demo"), 60);
        assert_contains(
            &message(&site.run(&["doctor"]).exits(1), "session-unguarded"),
            "missed in ",
        );

        for id in ["elsewhere", "missed", "heard"] {
            leave_session(&site, id, &site.project, -1);
        }
        site.run(&["doctor", "--reset-state"]).ok();
        assert_healthy(&site);
    }
}

#[test]
fn a_session_that_went_on_without_the_hook_is_reported() {
    let site = healthy(Site::new(Scope::Project), RULES);
    call(&site, "lost", "ls");
    leave_session(&site, "lost", &site.project, 60);
    assert_eq!(errors(&site.run(&["doctor"]).exits(1)), ["session-unguarded"]);
}

#[test]
fn with_its_own_marks_lost_doctor_claims_nothing() {
    let site = healthy(Site::new(Scope::User), RULES);
    call(&site, "heard", "ls");
    leave_session(&site, "heard", &site.project, 1);
    std::fs::remove_dir_all(site.style_home.join("state")).unwrap();
    assert_contains(&site.style(&["doctor"]).ok().stdout, "rests on the settings alone");
}

#[test]
fn a_rule_that_can_never_fire_is_named_by_link_and_doctor() {
    let site = Site::new(Scope::User);
    site.package("rules: [{id: a, target: tool, tool: shell, action: block, text: A., when: {conditions: [{command: rm, flags: -f, unless_flags: -f}]}}]");
    assert_eq!(site.run(&["validate", "demo"]).codes(), ["never-fires"]);
    assert_eq!(site.yes(&["link", "demo", "--harness", "claude"]).ok().codes(), ["never-fires"]);
    assert_eq!(site.run(&["doctor"]).codes(), ["never-fires"]);
}

#[test]
fn a_shell_that_prints_is_an_error_where_the_wired_line_loses_refusals() {
    let site = Site::new(Scope::User);
    let start_up = site.write(site.home.join("start-up"), "echo Welcome\n");
    let run = |args: &[&str]| {
        Run::of(site.command(STYLE).env("BASH_ENV", &start_up).args(args).arg("--json"), "")
    };
    let link = run(&[&LINK[..2], &["--harness", "gemini", "--yes"]].concat()).ok();
    assert_contains(&message(&link, "shell-prints"), "Welcome");
    assert!(!errors(&run(&["doctor"])).contains(&"shell-prints".into()));

    let file = site.home.join(".gemini/settings.json");
    let released = read(&file)
        .replace(" --refusal-code 102 || { test $? = 102 && exit 2;", " ||")
        .replace("; }\"", "\"");
    site.write(&file, &released);
    run(&["sync", "--yes"]).ok();
    assert_eq!(read(&file), released);
    assert!(errors(&run(&["doctor"])).contains(&"shell-prints".into()));
    run(&["sync", "--yes", "--trust"]);
    assert!(!errors(&run(&["doctor"])).contains(&"shell-prints".into()));
}
