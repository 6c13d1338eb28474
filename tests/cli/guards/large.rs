//! Ordinary work reaches no limit, however many files or rounds it has.

use std::fs;

use super::agent::Call::Shell;
use super::agent::{Agent, linked};
use super::reply::silence;
use crate::format::table::numbered;
use crate::support::Sandbox;

pub(super) fn blocking(keys: &str) -> String {
    format!("target: file, action: block, text: No., {keys}")
}

pub(super) fn with_rules(rules: &[String], play: impl Fn(&Agent)) {
    let sandbox = Sandbox::new();
    sandbox.link(&numbered("rules", rules.iter().map(String::as_str)));
    play(&Agent::new(&sandbox, "codex"));
}

#[test]
fn a_large_folder_is_searched_to_its_end() {
    let rules = [
        blocking("paths: '*.sqlite'"),
        blocking("paths: ['*.js', '!node_modules/']"),
        blocking("when: {conditions: [{field: file.path, op: contains, pattern: /keep/}]}"),
    ];
    with_rules(&rules, |agent| {
        let modules = agent.project.join("app/node_modules");
        agent.put("app/node_modules/0.js", "");
        for number in 1..21_000 {
            fs::hard_link(modules.join("0.js"), modules.join(format!("{number}.js"))).unwrap();
        }
        let removals = [Shell("rm -rf app"), Shell("rm -rf app/node_modules/*")];
        agent.expect(&[], &removals);
        for guarded in ["node_modules/z/deep/a.sqlite", "z.sqlite", "z/a.js", "z/keep/a/b"] {
            let path = format!("app/{guarded}");
            agent.put(&path, "");
            assert_eq!(agent.before(removals[0]).refusal.as_deref(), Some("No."), "{path}");
            fs::remove_file(agent.project.join(path)).unwrap();
        }
    });
}

#[test]
fn later_rules_find_their_files_in_folders_that_an_earlier_one_had_listed() {
    let rules = ["'*.db'", "'*.sqlite'", "'logs-*/'", "/many/7/absent"]
        .map(|paths| format!("target: file, paths: {paths}, action: block, text: \"{paths}\""));
    with_rules(&rules, |agent| {
        (0..10).for_each(|number| agent.put(&format!("many/{number}/a.txt"), ""));
        agent.put("many/5/deep/a.sqlite", "");
        agent.put("many/logs-old/a.txt", "");
        let reason = agent.before(Shell("rm -r many/*")).refusal.unwrap();
        assert_eq!(reason, "'*.sqlite'\n'logs-*/'\n/many/7/absent");
    });
}

#[test]
fn long_loops_and_ranges_pass_the_packs_and_hide_nothing_from_them() {
    let sandbox =
        linked(&["builtin:destructive-commands", "builtin:secrets", "builtin:git-safety"]);
    let agent = Agent::new(&sandbox, "codex");
    for script in [
        "for i in {1..240}; do for j in {1..80}; do : > out/d-$i-$j; done; done",
        "for i in {1..100}; do for j in {1..100000}; do rm -rf out/$i/$j; done; done",
        "mkdir -p x/{1..2000} && touch x/{1..2000}/{0001..9999}.txt",
        "for i in {1..50000}; do echo \"row $i\" >> rows; cp a$i b$i; done",
    ] {
        assert_eq!(agent.before(Shell(script)), silence(), "{script}");
        let reply = agent.before(Shell(&format!("{script}; rm -rf .git")));
        assert!(reply.refusal.unwrap().starts_with("This would delete the repository"), "{script}");
    }
}

#[test]
fn a_range_is_judged_by_each_of_its_numbers() {
    let on_shell = |condition| {
        format!(
            "target: tool, tool: shell, action: block, text: No., when: {{conditions: [{condition}]}}"
        )
    };
    let rules = [
        blocking("paths: ['/out/15*.txt', '!/out/15.txt', '*.sqlite']"),
        blocking("paths: 'old*', access: modify"),
        blocking(r"when: {conditions: [{field: file.added, op: regex, pattern: 'port 8\d{3}\n'}]}"),
        on_shell("{command: kill, operand: '^4242$'}"),
        on_shell(r"{command: rmdir, except_operands: '^tmp\d{1,3}$'}"),
        on_shell("{field: tool.input.command, op: shell_regex, pattern: '^nc host 2222$'}"),
    ];
    with_rules(&rules, |agent| {
        agent.put("data1500/a.sqlite", "");
        agent.put("old700", "");
        agent.expect(
            &[
                Shell("touch out/{1..150}.txt"),
                Shell("rm -r data{1..2000}"),
                Shell("rm data{1..2000}/*"),
                Shell("for i in {1..999}; do : > old$i; done"),
                Shell("for p in {1..8000}; do echo port $p >> ports; done"),
                Shell("for p in {1..5000}; do sh -c \"kill $p\"; done"),
                Shell("rmdir tmp{1..1000}"),
                Shell("echo {1..65535} | xargs -n1 nc host"),
            ],
            &[
                Shell("touch out/{1..149}.txt"),
                Shell("rm -r data{1..1499} data{01000..02000}"),
                Shell("for i in {1..699}; do : > old$i; done"),
                Shell("for p in {1..7999}; do echo port $p >> ports; done"),
                Shell("kill {5000..9000}"),
                Shell("rmdir tmp{1..999}"),
                Shell("echo {1..1024} | xargs -n1 nc host"),
            ],
        );
    });
}

/// A recorded trace holds all that the hook saw of the disk.
#[test]
fn a_verdict_opens_no_folder_and_reads_no_file_that_it_does_not_need() {
    let adds = "when: {conditions: [{field: file.added, op: contains, pattern: TODO}]}";
    let removes = blocking(&format!("paths: '*.md', {}", adds.replace("added", "removed")));
    for (rule, is_listed) in [(blocking(adds), false), (removes, true)] {
        with_rules(&[rule], |agent| {
            agent.put("doomed/listed.txt", "TODO, unread");
            let pipe = agent.project.join("doomed/pipe.md");
            assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
            agent.sandbox.style(&["record", "start", "trace.jsonl"]).ok();
            agent.expect(&[], &[Shell("rm -r doomed"), Shell("rm doomed/pipe.md")]);
            let trace = fs::read_to_string(agent.sandbox.project.join("trace.jsonl")).unwrap();
            assert_eq!(
                (trace.contains("listed.txt"), trace.contains("unread")),
                (is_listed, false)
            );
        });
    }
}
