//! A generated package with the mix of rules that a real one has.

const FIXED: &str = r#"spec: style/v0.3
name: bench
version: 1.0.0
description: Rules for the benchmark.
budget: {per_event: 100000}
rules:
  - {id: force-push, target: tool, tool: shell, action: block, text: Do not force-push., when: {conditions: [{field: tool.input.command, op: shell_regex, pattern: '^git\s+push\b.*\s(--force|-f)(\s|$)'}]}}
  - {id: tests, target: tool, tool: shell, text: Fix the first failure first., when: {conditions: [{field: tool.input.command, op: shell_regex, pattern: '^cargo\s+test\b'}]}}
"#;

/// Two rules that the benchmark's calls reach, and the rest about other programs. Every one of
/// those sits before the tool call, so that a call must rule them all out.
pub fn package(count: usize) -> String {
    let others = (2..count).map(|n| {
        let condition = match n % 5 {
            0 | 1 => format!(r"{{field: tool.input.command, op: shell_regex, pattern: '^tool{n}\s+(deploy|destroy)\b.*--(force|yes)'}}"),
            2 => format!(r"{{field: tool.input.command, op: regex, pattern: '\bservice{n}-(prod|live)-[0-9]+\b'}}"),
            3 => format!("{{field: tool.input, op: contains, pattern: secret{n}}}"),
            _ => format!("{{command: program{n} delete, flags: '-a|--all'}}"),
        };
        format!("  - {{id: r{n}, target: tool, tool: shell, action: block, text: Rule {n} says no., when: {{conditions: [{condition}]}}}}\n")
    });
    FIXED.to_owned() + &others.collect::<String>()
}

/// Rules that make a session remember every call.
pub const REMEMBERING: &str = r#"  - {id: chatty, target: tool, tool: shell, text: 'You ran {{event.tool.input.command}}.', when: {conditions: [{command: make}]}}
  - {id: untested, target: event, event: stop, action: block, text: Run the tests., when: {conditions: [{field: turn.files, op: glob, pattern: '*.rs'}]}}
"#;

/// 100 rules, and one that asks `plugin.wasm` about each call of this program.
pub fn with_predicate(program: &str) -> String {
    let rule = format!(
        "  - {{id: asks, target: tool, tool: shell, action: block, text: No., when: {{conditions: [{{command: {program}}}, {{predicate: plugin, with: {{most: 3}}}}]}}}}\n"
    );
    package(100) + &rule + "plugins: [{id: plugin, path: plugin.wasm}]\n"
}

/// Each looks for something else, and the calls of a long run meet them all.
pub fn with_history() -> String {
    let rule = |n| {
        format!(
            "  - {{id: earlier-{n}, target: tool, tool: shell, action: block, text: No., when: {{conditions: \
            [{{command: deploy-{n}}}, not: {{earlier: {{command: [make, cargo test], unless_flags: --skip-{n}, \
            passed: true, since: {{prompt: 'again {n}'}}}}}}]}}}}\n"
        )
    };
    package(100) + &String::from_iter((0..10).map(rule))
}

pub const CHANGED: &str = "spec: style/v0.3
name: changed
version: 1.0.0
description: Asks git.
defaults: {action: block}
rules:
  - {id: branch, target: tool, tool: shell, text: No., when: {conditions: [{command: git push}, {changed: src/, in: branch}]}}
  - {id: commit, target: tool, tool: shell, text: No., when: {conditions: [{command: git commit}, {changed: src/, in: commit}]}}
  - {id: session, target: tool, tool: shell, text: No., when: {conditions: [{command: make}, {changed: src/}]}}
";
