//! The diagnostics of single rules and native hooks. A table is one package, a case to a line.

use crate::support::{FIRST_LINE, assert_cases, demo, summary, validate};

/// Each case replaces the `…` of `entry`, and `№` becomes its number.
#[track_caller]
fn assert_entries(list: &str, entry: &str, cases: &[(&str, &str)]) {
    let lines = cases.iter().enumerate().map(|(at, (case, _))| {
        let entry = entry.replace('…', case).replace('№', &at.to_string());
        format!("  - {{{entry}}}\n")
    });
    let settings = "settings: [{name: tool, default: make}]";
    let files = demo(&format!("{list}:\n{}{settings}", lines.collect::<String>()));
    let mut found = validate(files);
    found.retain(|diagnostic| !diagnostic.code.to_string().starts_with("T0"));
    let mut line = FIRST_LINE;
    assert_cases(cases, |_| {
        line += 1;
        let here: Vec<_> = found
            .extract_if(.., |diagnostic| diagnostic.span.as_ref().unwrap().line == line)
            .collect();
        summary(&here)
    });
    assert_eq!(summary(&found), "", "on no case's line");
}

#[test]
fn a_side_that_the_target_does_not_take_is_pointed_out() {
    let cases = [
        ("target: system, at: before", "warning at-unused"),
        ("target: event, event: tool.post, at: before", "warning at-unused"),
        ("target: event, event: tool.pre, at: after", "warning at-unused"),
        ("target: event, event: tool.pre, at: before", ""),
        ("target: event, event: tool.pre, at: after, action: block", "block-after"),
        ("target: skill, skill: a, at: before", ""),
    ];
    assert_entries("rules", "id: r№, text: A., …", &cases);

    let files = demo("defaults: {at: before}\nrules: [{id: a, target: system, text: A.}]");
    assert_eq!(summary(&validate(files)), "");
}

#[test]
fn ids_and_bodies_are_checked() {
    let longest = format!("id: {}, text: A.", "a".repeat(128));
    let too_long = format!("id: {}, text: A.", "a".repeat(129));
    let cases = [
        ("id: 0a_b.c/d-e, text: A.", ""),
        (&longest, ""),
        (&too_long, "bad-id"),
        ("id: Upper, text: A.", "bad-id"),
        ("id: _a, text: A.", "bad-id"),
        ("id: '', text: A.", "bad-id"),
        ("id: twice, text: A.", ""),
        ("id: twice, text: A.", "dup-id"),
        ("text: A.", "inline-missing-id"),
        ("id: r№, text: A., file: a.md", "file-and-text"),
        ("id: r№", "file-and-text"),
        ("id: r№, text: ' '", "empty-body"),
        ("id: r№, text: 12", "invalid-schema"),
        ("id: r№, text: 'A <!-- style: x -->'", "marker-in-body"),
        ("id: r№, text: '', enabled: false", "empty-body"),
    ];
    assert_entries("rules", "target: system, …", &cases);
}

#[test]
fn a_target_needs_its_own_selector() {
    let cases = [
        ("", "invalid-schema"),
        ("target: tools", "invalid-schema"),
        ("target: native", "native-format-removed"),
        ("target: system, tool: shell", "invalid-schema"),
        ("target: tool", "invalid-schema"),
        ("target: tool, tool: bash", "invalid-schema"),
        ("target: tool, tool: []", "invalid-schema"),
        ("target: tool, names: Bash", ""),
        ("target: tool, tool: [file.read, file.write, file.edit]", ""),
        ("target: tool, tool: [search, fetch, task, mcp, other]", ""),
        ("target: tool, tool: '*', names: '*'", ""),
        ("target: mcp", "invalid-schema"),
        ("target: mcp, mcp: github", "invalid-schema"),
        ("target: mcp, mcp: github/", "invalid-schema"),
        ("target: mcp, mcp: ['*/*', 'a/get_*']", ""),
        ("target: skill", "invalid-schema"),
        ("target: skill, skill: [Greet, '*']", ""),
        ("target: event", "invalid-schema"),
        ("target: event, event: PreToolUse", "invalid-schema"),
        ("target: event, event: [tool.error, subagent.start]", ""),
        ("target: file, paths: 'a/[b'", "bad-glob"),
    ];
    assert_entries("rules", "id: r№, text: A., …", &cases);
}

#[test]
fn values_outside_their_set_are_refused() {
    let cases = [
        ("acton: block", "invalid-schema"),
        ("action: deny", "invalid-schema"),
        ("action: Block", "invalid-schema"),
        ("at: during", "invalid-schema"),
        ("repeat: once", "invalid-schema"),
        ("fail: shut", "invalid-schema"),
        ("fallback: ignore", "invalid-schema"),
        ("mode: prepend", "invalid-schema"),
        ("priority: -1", "invalid-schema"),
        ("priority: 0", ""),
        ("max_tokens: 1.5", "invalid-schema"),
        ("enabled: 'false'", "invalid-schema"),
        ("enabled: no", "invalid-schema"),
        ("reason: [a]", "invalid-schema"),
        ("refresh: 0", ""),
        ("refresh: 1000000", ""),
        ("refresh: 1000001", "refresh-invalid"),
        ("refresh: -1", "refresh-invalid"),
        ("refresh: 1.5", "refresh-invalid"),
        ("refresh: '2'", "refresh-invalid"),
    ];
    let entry = "id: r№, target: tool, tool: shell, text: A., …";
    assert_entries("rules", entry, &cases);
}

#[test]
fn keys_that_conflict_on_a_tool_rule_are_reported() {
    let cases = [
        ("action: block, at: before", ""),
        ("action: block, at: after", "block-after"),
        ("action: block, repeat: turn", "warning block-repeat"),
        ("action: block, refresh: 2", "refresh-incompatible"),
        ("repeat: turn, refresh: 2", "refresh-incompatible"),
        ("action: warn, refresh: 2", "refresh-incompatible"),
        ("action: warn, repeat: session, refresh: 2", ""),
        ("reinject_on_compact: true", ""),
        ("repeat: every, reinject_on_compact: true", "warning reinject-unused"),
        ("sources: resume", "warning sources-unused"),
        ("mode: replace", "replace-non-system"),
        ("action: block, fail: closed", ""),
        ("fail: closed", "fail-closed-target"),
        ("model_text: B.", "warning model-text-unused"),
        ("action: warn, model_text: ''", ""),
        ("action: block, max_blocks: 2", "warning max-blocks-unused"),
    ];
    let entry = "id: r№, target: tool, tool: shell, text: A., …";
    assert_entries("rules", entry, &cases);
}

#[test]
fn only_what_is_about_to_happen_can_be_blocked() {
    let cases = [
        ("system", "action-target"),
        ("mcp, mcp: a/b", ""),
        ("skill, skill: a", ""),
        ("event, event: [tool.pre, prompt.submitted]", ""),
        ("event, event: session.start", "action-target"),
        ("event, event: subagent.start", "action-target"),
        ("event, event: tool.error", "action-target"),
        ("event, event: [tool.pre, tool.post]", "action-target"),
    ];
    let entry = "id: r№, action: block, text: A., target: …";
    assert_entries("rules", entry, &cases);
}

#[test]
fn keys_that_conflict_on_system_and_event_rules_are_reported() {
    let cases = [
        ("system, sources: [startup, resume, clear, compact, fork]", ""),
        ("system, sources: boot", "invalid-schema"),
        ("event, event: session.start, sources: resume", ""),
        ("system, fail: closed", "fail-closed-target"),
        ("system, mode: replace, refresh: 1", "refresh-incompatible"),
        ("event, event: subagent.start, refresh: 1", "refresh-incompatible"),
    ];
    assert_entries("rules", "id: r№, text: A., target: …", &cases);
}

#[test]
fn when_keys_are_checked() {
    let cases = [
        ("os: linux", "invalid-schema"),
        ("model: ['**/gpt-*', unknown]", ""),
        ("model: 'gpt-[5'", "bad-model-glob"),
        ("model: ''", "bad-model-glob"),
        ("model: 'a/**/b'", "bad-model-glob"),
        ("provider: [Azure_2.eu-west, unknown]", ""),
        ("provider: 'open*'", "bad-provider-id"),
        ("provider: -a", "bad-provider-id"),
        ("thinking_effort: ['>=HIGH', '<=minimal', open, unknown]", ""),
        ("thinking_effort: '>high'", "bad-effort-expr"),
        ("thinking_effort: '>=open'", "bad-effort-expr"),
        ("thinking_effort: ultra", "bad-effort-expr"),
        ("thinking_effort_approx: maybe", "invalid-schema"),
        ("harness: {name: [plain, full]}", ""),
        ("harness: {name: ed}", "invalid-schema"),
        ("harness: {version: 1.0.0}", "invalid-schema"),
        ("agent: []", "invalid-schema"),
        ("conditions: {field: cwd}", "invalid-schema"),
    ];
    let entry = "id: r№, target: tool, tool: shell, text: A., when: {…}";
    assert_entries("rules", entry, &cases);
}

#[test]
fn operators_and_patterns_are_checked() {
    let cases = [
        ("cwd, op: equals, pattern: ''", ""),
        ("cwd, op: contains, pattern: ''", "empty-pattern"),
        ("cwd, op: not_contains, pattern: ''", "empty-pattern"),
        ("cwd, op: starts_with, pattern: ''", "empty-pattern"),
        ("cwd, op: ends_with, pattern: ''", "empty-pattern"),
        ("cwd, op: regex, pattern: '(a'", "bad-regex"),
        ("cwd, op: shell_regex, pattern: '[a'", "bad-regex"),
        ("cwd, op: regex, pattern: 'a(?!b)'", "warning slow-regex"),
        (r#"cwd, op: regex, pattern: "\ba\b""#, "warning regex-backspace"),
        (r"cwd, op: regex, pattern: '\ba\b'", ""),
        ("cwd, op: matches, pattern: a", "invalid-schema"),
        ("cwd, op: equals, pattern: 1", "invalid-schema"),
        ("cwd, op: equals", "invalid-schema"),
        ("cwd, pattern: a", "invalid-schema"),
        ("cwd, op: equals, pattern: a, not_a_key: b", "invalid-schema"),
        ("dir, op: equals, pattern: a", "invalid-schema"),
        ("tool.input., op: equals, pattern: a", "invalid-schema"),
        ("tool.input, op: not_contains, pattern: a", ""),
        ("tool.added, op: not_contains, pattern: a", "warning negated-optional-field"),
        ("tool.input.command, op: not_contains, pattern: a", "warning negated-optional-field"),
    ];
    let entry = "id: r№, target: tool, tool: '*', text: A., when: {conditions: [{field: …}]}";
    assert_entries("rules", entry, &cases);
}

#[test]
fn a_field_exists_only_where_the_event_has_it() {
    let places = [
        ("system", "cwd", true),
        ("event, event: prompt.submitted", "prompt", true),
        ("skill, skill: a", "prompt", true),
        ("tool, tool: shell", "prompt", false),
        ("event, event: session.start", "prompt", false),
        ("event, event: tool.error", "tool.input.command", true),
        ("event, event: prompt.submitted", "tool.name", false),
        ("tool, tool: '*', at: before", "tool.added", true),
        ("event, event: tool.error", "tool.added", false),
        ("tool, tool: shell", "tool.output", true),
        ("tool, tool: shell, at: before", "tool.output", false),
        ("mcp, mcp: a/b", "mcp.server", true),
        ("tool, tool: mcp", "mcp.tool", true),
        ("tool, tool: shell", "mcp.tool", false),
        ("skill, skill: a", "skill.name", true),
        ("tool, tool: '*'", "skill.name", false),
    ];
    let rules = places.map(|(target, field, exists)| {
        let condition = format!("{{field: {field}, op: equals, pattern: a}}");
        let code = if exists { "" } else { "condition-field-wrong-event" };
        (format!("{target}, when: {{conditions: [{condition}]}}"), code)
    });
    let cases = rules.each_ref().map(|(rule, code)| (rule.as_str(), *code));
    assert_entries("rules", "id: r№, text: A., target: …", &cases);
}

#[test]
fn templates_are_checked() {
    let cases = [
        (r#"'{{ model | default: "x" }} {{settings.tool}}'"#, ""),
        (r#""{{provider|default:'x'}}""#, ""),
        (r"'\{{anything}} and }}'", ""),
        ("'a {{model'", "invalid-template"),
        ("'b {{}}'", "invalid-template"),
        ("'{{model | upper}}'", "invalid-template"),
        ("'{{model | default: x}}'", "invalid-template"),
        ("'{{weather}}'", "undeclared-var"),
        ("'{{settings.other}}'", "undeclared-var"),
        ("'{{event.cwd}}'", "undeclared-var"),
        ("'{{model}}'", "warning var-no-default"),
        ("'{{harness.version}}'", "warning var-no-default"),
        ("'{{model}}', when: {model: gpt-*}", ""),
        ("'{{model}}', when: {model: [gpt-*, unknown]}", "warning var-no-default"),
        ("'{{harness.name}} {{harness.cwd}}'", ""),
        ("'{{tool.input.command}}'", "event-var-in-template"),
        ("'{{prompt}}'", "event-var-in-template"),
        ("'{{event.tool.output}} {{event.tool.input.a.b}}'", ""),
        ("'{{event.tool.output}}', at: before", "event-var-unavailable"),
        ("'{{event.prompt}}'", "event-var-unavailable"),
        ("'{{event.mcp.tool}}'", "event-var-unavailable"),
        ("'{{event.tool.name}}', action: warn", "event-warn-model-text"),
        ("'{{event.tool.name}}', action: warn, model_text: ''", ""),
        ("A., action: warn, model_text: '{{rain}}'", "undeclared-var"),
    ];
    let entry = "id: r№, target: tool, tool: shell, text: …";
    assert_entries("rules", entry, &cases);
}

#[test]
fn a_native_hook_needs_a_harness_and_takes_no_rule_keys() {
    let cases = [
        ("", "native-mapping"),
        ("plain: Stop", "native-mapping"),
        ("full: {event: Moved, command: x}", ""),
        ("plain: {event: Moved, command: x}", "native-event"),
        ("plain: {event: tool.pre, command: x}", "native-event"),
        ("plain: {command: x}", "native-event"),
        ("plain: {event: Stop}", "native-command"),
        ("plain: {event: Stop, command: x, cwd: a}", "native-field"),
        ("plain: {event: Stop, command: x}, when: {}", "native-field"),
        ("plain: {event: Stop, command: x, matcher: a}", "native-matcher"),
        ("plain: {event: Stop, command: x}, fallback: degrade", "invalid-schema"),
        ("plain: {event: Stop, command: x}, description: A., enabled: true, priority: 1", ""),
    ];
    assert_entries("native_hooks", "id: h№, …", &cases);
}

#[test]
fn a_native_hooks_matcher_command_and_timeout_are_checked() {
    let cases = [
        ("x, matcher: '*'", ""),
        ("x, matcher: '^(Bash|mcp__.*)$'", ""),
        ("x, matcher: '(a'", "native-matcher"),
        (r#"x, matcher: "a\nb""#, "native-matcher"),
        (r#""echo \"it's\" \\' '\\'""#, ""),
        ("''", "native-command"),
        ("' x'", "native-command"),
        (r#""a\nb""#, "native-command"),
        (r#"'echo "a'"#, "native-command"),
        ("'; x'", "native-command"),
        ("'& x'", "native-command"),
        ("'| x'", "native-command"),
        ("') x'", "native-command"),
        ("'# x'", "native-command"),
        ("x, timeout: 1", ""),
        ("x, timeout: 600", ""),
        ("x, timeout: 0", "native-timeout"),
        ("x, timeout: 601", "native-timeout"),
        ("x, timeout: 5s", "native-timeout"),
    ];
    let entry = "id: h№, plain: {event: Call, command: …}";
    assert_entries("native_hooks", entry, &cases);
}
