//! A rule that is typed a little wrong does what its author meant, or `link` says how to mend it.

use super::agent::Call::{Shell, Write};
use super::agent::{each_agent, on_each_harness};
use crate::support::Sandbox;

#[test]
fn a_slip_with_one_meaning_has_that_meaning() {
    let package = r"
defaults: {action: block}
rules:
  - id: block-scalar
    target: tool
    tool: shell
    text: No.
    when:
      conditions:
        - field: tool.input.command
          op: regex
          pattern: |
            npm publish
  - id: comma
    target: tool
    tool: shell
    text: No.
    when:
      conditions:
        - command: git push *
          flags: -f,--force
  - {id: brackets, target: file, paths: 'app/[id]/page.tsx', text: No.}
  - id: lines
    target: file
    paths: |
      *.sql

      # Made by a tool.
      gen/
    text: No.
";
    on_each_harness(package, |agent| {
        agent.expect(
            &[
                Shell("npm publish"),
                Shell("git push --force"),
                Write("app/[id]/page.tsx", "x"),
                Write("a.sql", "x"),
                Write("gen/a", "x"),
            ],
            &[Shell("git push"), Write("app/[slug]/page.tsx", "x"), Write("a.txt", "x")],
        );
    });
}

#[test]
fn a_rule_file_counts_whatever_the_case_of_its_extension() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "demo/rules/no-sql.MD",
        "---\ntarget: file\npaths: '*.sql'\naction: block\n---\nNo.",
    );
    sandbox.link("rules: [{from: 'rules/*.md'}]");
    each_agent(&sandbox, |agent| agent.expect(&[Write("a.sql", "x")], &[]));
}

#[test]
fn link_warns_of_a_rule_that_would_miss_its_case() {
    let run =
        Sandbox::new().link("rules: [{id: a, target: file, paths: '*.sql, *.db', text: No.}]");
    assert!(run.stderr.contains("suspect-pattern"), "{run:#?}");
    assert!(run.stderr.contains("['*.sql', '*.db']"), "{run:#?}");
}
