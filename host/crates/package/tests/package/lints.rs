//! Rules that are valid, and cannot fire as their author meant.

use crate::support::{demo, numbered, validate};

const SHELL: &str = "target: tool, tool: shell";
const FILE: &str = "target: file";

/// A rule's keys, its conditions, and part of the warning.
#[rustfmt::skip]
const NEVER: &[[&str; 3]] = &[
    ["target: tool, tool: file.edit", "{not: {command: rm}}", "needs a shell call"],
    [SHELL, "{field: tool.added, op: contains, pattern: x}", "only write and edit tools"],
    [SHELL, "{command: rm, flags: -f, unless_flags: '-f|-i'}", "both `flags` and `unless_flags`"],
    [SHELL, "{command: rm, operand: '$HOME'}", "after its `$`"],
    [SHELL, "{command: rm}, {all: [{not: {command: rm}}]}", "cannot both hold"],
    [SHELL, "{field: tool.canonical, op: equals, pattern: Bash}", "false for each value"],
    [SHELL, "{field: cwd, op: equals, pattern: /a}, {field: cwd, op: regex, pattern: b}", "cannot both hold"],
    [SHELL, "{field: cwd, op: contains, pattern: abc}, {field: cwd, op: not_contains, pattern: b}", "cannot both hold"],
    [FILE, "{field: file.path, op: ends_with, pattern: .ts}, {field: file.path, op: ends_with, pattern: .js}", "cannot both hold"],
    [FILE, "{any: [{field: file.in_project, op: equals, pattern: 'yes'}]}", "false for each value"],
    [FILE, "{field: file.path, op: starts_with, pattern: ./src}", "never starts with `./`"],
    ["target: file, access: read", "{field: file.added, op: contains, pattern: x}", "a read has no `file.added`"],
    ["target: file, access: delete", "{field: file.added, op: contains, pattern: x}", "false for each value"],
    ["target: file, paths: ['*.ts', '!*.ts']", "", "takes out again"],
];

#[rustfmt::skip]
const SUSPECT: &[[&str; 3]] = &[
    ["target: tool, names: 'Edit|Write'", "", "`names` takes a list"],
    ["target: tool, names: Bassh", "", "did you mean `Bash`?"],
    ["target: tool, names: shell", "", "`tool: shell`"],
    [r"target: file, paths: '\.env$'", "", "reads like a regex"],
    ["target: file, paths: /etc/hosts", "", "`//etc/hosts`"],
    ["target: file, paths: $HOME/.ssh", "", "`~/`"],
    [SHELL, "{field: cwd, op: not_contains, pattern: 'npm test|pytest'}", "`op: regex`"],
    [SHELL, r"{field: tool.input.command, op: contains, pattern: 'rm\s+-rf'}", "`op: regex`"],
    [FILE, "{field: file.path, op: ends_with, pattern: '*.ts'}", "`op: glob`"],
    [SHELL, r"{field: tool.input.command, op: regex, pattern: 'rm\\s+-rf'}", "looks for a backslash"],
    [SHELL, r"{field: tool.input.command, op: shell_regex, pattern: 'curl.*\|\s*sh'}", "one simple command at a time"],
    [SHELL, "{field: tool.input.command, op: regex, pattern: /git push/i}", "'(?i)git push'"],
    [SHELL, r"{command: rm, operand: '/^src\b/'}", r"'^src\b'"],
    [SHELL, "{field: tool.input.command, op: contains, pattern: “git push”}", "'git push'"],
    [SHELL, "{field: tool.input.command, op: contains, pattern: git push –force}", "long dash"],
    [SHELL, "{field: tool.input.command, op: glob, pattern: 'git push*'}", "as a path"],
    [SHELL, "{field: tool.name, op: equals, pattern: bash}", "write `Bash`"],
    [SHELL, "{command: git push, flags: [-f, --force]}", "\"-f|--force\""],
    [SHELL, "{command: git push, flags: -force}", "write `--force`"],
    [SHELL, "{command: git push, operand: --force}", "use `flags`"],
    [SHELL, "{command: git push, operand: origin main}", "one word at a time"],
    [SHELL, "{command: git commit, env: {$HUSKY: '0'}}", "write `HUSKY`"],
    [SHELL, "{command: 'npm, yarn'}", "write a list"],
    [SHELL, "{command: 'Bash(git push)'}", "plain words"],
    [SHELL, "{command: Git push}", "write `git push`"],
    [SHELL, "{command: ‘git push’}", "curly quotes"],
    [FILE, "{field: file.added, op: regex, pattern: ^import}", "(?m)"],
    [FILE, "{field: file.path, op: starts_with, pattern: /src}", "write `src`"],
    ["target: skill, skill: /deploy", "", "write `deploy`"],
    ["target: file, paths: '*.sql, *.db'", "", "['*.sql', '*.db']"],
    ["target: file, paths: '*.{ts, tsx}'", "", "`*.{ts,tsx}`"],
    ["target: file, paths: '*.[ts,tsx]'", "", "`*.{ts,tsx}`"],
    ["target: file, paths: .sql", "", "`*.sql`"],
    [r"target: file, paths: 'src\db'", "", "`src/db`"],
    ["target: file, paths: /tmp/work/app/src", "", "project's root"],
    ["target: file, paths: $CLAUDE_PROJECT_DIR/src", "", "not expanded"],
];

#[rustfmt::skip]
const SOUND: &[[&str; 3]] = &[
    ["target: event, event: stop, enabled: false", "", ""],
    ["target: tool, tool: file.read", "", ""],
    ["target: tool, names: [TodoWrite, 'mcp__*', bash]", "{command: rm}", ""],
    [SHELL, "{any: [{command: rm}, {field: tool.added, op: contains, pattern: x}]}", ""],
    [SHELL, r"{field: tool.input.command, op: regex, pattern: '(?m)^a$\n^b|(^|;)c$|\$HOME'}", ""],
    [SHELL, "{field: tool.input.command, op: contains, pattern: '| sh'}", ""],
    [SHELL, r"{field: tool.input, op: regex, pattern: 'a\\b'}", ""],
    [SHELL, "{command: rm, flags: '-f|--force', unless_flags: -f}", ""],
    [SHELL, "{field: turn.files, op: equals, pattern: a}, {field: turn.files, op: equals, pattern: b}", ""],
    ["target: file, paths: ['!*.ts', '*.ts', /src/etc/]", "{field: file.in_project, op: equals, pattern: false}", ""],
    ["target: file, paths: [/tmp/, /var/cache/, .env, 'My Notes/*.md', '*.[ch]', '$slug.tsx']", "", ""],
    [FILE, "{field: file.path, op: regex, pattern: /src/}, {field: file.added, op: regex, pattern: '[“”]'}", ""],
    [SHELL, "{command: [rm, Remove-Item], flags: [-r, --force]}, {command: find, flags: -delete}", ""],
];

/// The code and the message of each warning, by rule.
fn warnings(table: &[[&str; 3]]) -> Vec<Vec<String>> {
    let rules = table.iter().map(|[keys, conditions, _]| {
        format!("text: No., {keys}, when: {{conditions: [{conditions}]}}")
    });
    let mut by_rule = vec![Vec::new(); table.len()];
    for warning in validate(demo(&numbered("rules", rules))) {
        assert!(!warning.is_error(), "{warning}");
        let number: usize = warning.rule.as_ref().unwrap()[1..].parse().unwrap();
        by_rule[number].push(format!("{} {warning}", warning.code));
    }
    by_rule
}

#[test]
fn a_rule_that_cannot_fire_as_meant_draws_a_warning_that_says_why() {
    for (table, code) in [(NEVER, "never-fires"), (SUSPECT, "suspect-pattern")] {
        for (row, found) in table.iter().zip(warnings(table)) {
            assert!(
                found.iter().any(|text| text.starts_with(code) && text.contains(row[2])),
                "{row:?}: {found:?}"
            );
        }
    }
}

#[test]
fn their_sound_neighbours_draw_none() {
    assert_eq!(warnings(SOUND).concat(), [""; 0]);
}
