//! By default, a refusing rule that cannot be evaluated does not let the call go.

use serde_json::json;

use super::agent::Call::{Patch, Shell, Write};
use super::agent::{Agent, Call, on_each_harness};
use super::reply::{Reply, refusal, silence};
use crate::format::table::numbered;

const NO_PUSH: &str = "target: tool, tool: shell, action: block, text: No., \
    when: {conditions: [{command: git push}]}";
const NO_PEM: &str = "target: file, paths: '*.pem', action: block, text: No.";
const BROKEN: &str = "when: {conditions: [{fails: exit 127}]}";

fn too_deep() -> String {
    format!("{}true{}", "( ".repeat(70), " )".repeat(70))
}

/// The question on Claude Code, and the refusal on Codex, which cannot ask.
#[track_caller]
fn stopped(agent: &Agent, call: Call) -> String {
    let reply = agent.before(call);
    let reason = if agent.is_codex() { &reply.refusal } else { &reply.question };
    assert!(reason.is_some() && reply.notice.is_none(), "{call:?}: {reply:?}");
    reason.clone().unwrap()
}

#[test]
fn one_reason_speaks_for_all_rules_and_is_given_every_time() {
    let others = ["ask", "block", "block"].map(|action| NO_PEM.replace("block", action));
    let rules = [NO_PUSH, NO_PEM].map(String::from).into_iter().chain(others);
    on_each_harness(&numbered("rules", rules), |agent| {
        for _ in 0..2 {
            assert_eq!(
                stopped(agent, Shell("echo it's; git push; rm a.pem")),
                "style could not check this call against the rules demo/r0, demo/r1, demo/r2 and 2 more: \
                 the script has an unclosed single quote. Correct the call, or split it into smaller, simpler ones."
            );
        }
        assert!(stopped(agent, Shell(&too_deep())).contains("more than 64 levels"));
        assert_eq!(agent.before(Shell("git push; echo 'open")), refusal("No."));
    });
}

#[test]
fn a_broken_check_or_a_regex_limit_names_its_cause_and_a_way_out() {
    for (condition, cause) in [
        ("{fails: no-such-program}", "it was not found (exit 127)"),
        ("{succeeds: 'kill -9 $$'}", "it was ended by a signal"),
        (r"{field: tool.input.command, op: regex, pattern: '(a+)+\1$'}", "step limit"),
    ] {
        let rule = NO_PUSH.replace("{command: git push}", condition);
        on_each_harness(&numbered("rules", [rule]), |agent| {
            let reason = stopped(agent, Shell(&format!("echo {}!", "a".repeat(40))));
            assert!(reason.contains(cause) && reason.contains("`style mute demo/r0`"), "{reason}");
        });
    }
}

#[test]
fn a_rule_that_could_not_apply_anyway_keeps_quiet() {
    let rules = [
        NO_PUSH.replace("git push}", "git push}, {field: cwd, op: equals, pattern: /elsewhere}"),
        NO_PUSH.replace("when: {", "when: {agent: Explore, "),
        NO_PUSH.replace("block", "inject, at: before"),
        format!("{NO_PUSH}, fail: open"),
        format!(
            "{NO_PEM}, when: {{conditions: [{{field: tool.name, op: equals, pattern: Write}}]}}"
        ),
    ];
    on_each_harness(&numbered("rules", rules), |agent| {
        agent.expect(&[], &[Shell("echo it's; git push; rm a.pem")])
    });
}

#[test]
fn a_syntax_error_concerns_the_rules_whose_commands_or_files_it_could_hide() {
    let by_regex = "{field: tool.input.command, op: shell_regex, pattern: '^make clean'}";
    let rules = [NO_PUSH, &NO_PUSH.replace("{command: git push}", by_regex), NO_PEM];
    on_each_harness(&numbered("rules", rules), |agent| {
        agent.put("certs/a.pem", "");
        agent.expect(
            &[],
            &["echo 'open", "rg \"`a|`b`\" certs", "if true; then git pull; rm a"].map(Shell),
        );
        for (script, rule) in [
            ("echo \"a && g'i't -C . push", "r0"),
            ("cat <<E\n E\nmake clean", "r1"),
            ("echo it's; rm -r certs", "r2"),
            ("select (b.pem) in; do shred; done", "r2"),
        ] {
            assert!(
                stopped(agent, Shell(script)).contains(&format!("the rule demo/{rule}:")),
                "{script}"
            );
        }
    });
}

#[test]
fn an_unreadable_patch_concerns_only_rules_on_writes() {
    let unknown = Shell("generate | apply_patch");
    let on_reads = format!("{NO_PEM}, access: read");
    on_each_harness(&numbered("rules", [NO_PUSH, &on_reads, NO_PEM]), |agent| {
        for call in [unknown, Patch("nonsense")] {
            assert!(stopped(agent, call).contains("the rule demo/r2:"));
        }
    });
}

#[test]
fn many_optional_arguments_concern_only_the_rules_that_some_choice_of_them_could_meet() {
    let by_regex = "{field: tool.input.command, op: shell_regex, pattern: '^make clean'}";
    let forced = NO_PUSH.replace("git push}", "git push, flags: -f, unless_flags: -n}");
    let rules = [&forced, &NO_PUSH.replace("{command: git push}", by_regex), NO_PEM];
    let listing = |first: &str, last: &str| {
        format!("o=; for w in {first} {{a..z}}; do test -f $w && o=\"$o $w\"; done; {last}")
    };
    let choosing =
        |last: &str| format!("for w in {{a..z}}{{a,b}}; do test -f $w && o=$w; done; {last}");
    on_each_harness(&numbered("rules", rules), |agent| {
        let passed =
            [listing("-n", "git push $o"), listing("", "rm $o"), choosing("docker run $o")];
        agent.expect(&[Shell(&listing("a.pem", "rm $o"))], &passed.each_ref().map(|it| Shell(it)));
        let sometimes_forced = agent.before(Shell(&listing("-f -n", "git push $o")));
        assert!(sometimes_forced.refusal.or(sometimes_forced.question).is_some());
        assert!(stopped(agent, Shell(&choosing("git push $o"))).contains("the rule demo/r0:"));
        assert!(stopped(agent, Shell(&choosing("rm $o"))).contains("demo/r2"));
    });
}

#[test]
fn with_fail_open_a_limit_is_told_of_in_one_notice_even_after_a_syntax_error() {
    let rules = [NO_PUSH, NO_PEM].map(|rule| format!("{rule}, fail: open"));
    on_each_harness(&numbered("rules", rules), |agent| {
        let script = format!("sh -c 'if'; sh -c '{}'", too_deep());
        let notice = "style: the rules demo/r0, demo/r1 were not applied: the script nests more than 64 levels deep.";
        assert_eq!(
            agent.before(Shell(&script)),
            Reply { notice: Some(notice.into()), ..silence() }
        );
    });
}

#[test]
fn a_prompt_is_never_locked_out() {
    let rule =
        format!("target: event, event: prompt.submitted, action: block, text: No., {BROKEN}");
    on_each_harness(&numbered("rules", [rule]), |agent| {
        let reply = agent.prompt();
        assert!(reply.refusal.is_none() && reply.says("demo/r0 was not applied"), "{reply:?}");
    });
}

#[test]
fn a_permission_request_is_left_to_the_user() {
    let rule =
        format!("target: event, event: permission.request, action: block, text: No., {BROKEN}");
    on_each_harness(&numbered("rules", [rule]), |agent| {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "ls"}});
        assert_eq!(agent.send("PermissionRequest", &[call]).refusal, None);
    });
}

#[test]
fn an_interrupt_that_fails_lets_the_retry_through_where_nobody_can_be_asked() {
    on_each_harness(&numbered("rules", [NO_PUSH.replace("block", "interrupt")]), |agent| {
        stopped(agent, Shell("echo 'one; git push"));
        stopped(agent, Shell("echo 'two; git push"));
        let retry = agent.before(Shell("echo 'two; git push"));
        assert_eq!((retry.refusal, retry.question.is_some()), (None, !agent.is_codex()));
    });
}

#[test]
fn a_file_too_large_to_read_is_not_taken_to_lose_nothing() {
    let rule = "target: file, action: block, text: No., \
        when: {conditions: [{field: file.removed, op: contains, pattern: keep}]}";
    on_each_harness(&numbered("rules", [rule]), |agent| {
        agent.put("out/large.txt", &"x".repeat(9 << 20));
        assert!(stopped(agent, Write("out/large.txt", "x")).contains("too large"));
        agent.expect(&[], &[Shell("echo x >> out/large.txt"), Shell("rm -r out")]);
    });
}
