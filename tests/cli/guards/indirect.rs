//! Writes whose files or lines the call does not spell out.

use super::agent::Call::{Shell, Write};
use super::agent::{each_agent, on_each_harness};
use super::large::{blocking, with_rules};
use super::reply::{context, fenced, silence};
use crate::format::table::numbered;
use crate::support::Sandbox;

#[test]
fn find_deletes_what_its_expression_selects_at_any_depth() {
    with_rules(&[blocking("paths: '*.sqlite'")], |agent| {
        agent.put("app/.data/db/main.sqlite", "x");
        let refused = [
            "find . -name 'main.*' -delete",
            "find app -type f -iname 'MAIN*' -mtime +7 -delete",
            "find . -path './app/*/db/*' -delete",
            r"find . -regex '.*\.\(log\|sqlite\)' -delete",
            r"find . \( -name '*.log' -o -name 'm*' \) -not -path './lib/*' -delete",
        ];
        let passed = [
            "find . -name '*.pyc' -delete",
            "find . -maxdepth 3 -name 'main.*' -delete",
            "find . -name 'main.*' -not -path './app/*' -delete",
            "find . -name 'main.*' -o -name '*.log' -delete",
            "find . -type d -empty -delete",
        ];
        agent.expect(&refused.map(Shell), &passed.map(Shell));
    });
}

#[test]
fn text_that_is_moved_into_the_project_is_added() {
    let rule = blocking("when: {conditions: [{field: file.added, op: contains, pattern: TODO}]}");
    with_rules(&[rule], |agent| {
        agent.put("../draft.txt", "TODO");
        agent.put("old.txt", "TODO");
        agent.expect(&[Shell("mv ../draft.txt new.txt")], &[Shell("mv old.txt new.txt")]);
    });
}

#[test]
fn a_rule_after_a_call_knows_what_the_call_created_and_added() {
    let sandbox = Sandbox::new();
    let rules = [
        "target: file, access: create, repeat: every, text: Created.",
        "target: file, access: modify, repeat: every, text: '{{event.file.added}}'",
    ];
    sandbox.link(&numbered("rules", rules));
    each_agent(&sandbox, |agent| {
        let play = |text: &str| {
            let script = format!("printf '{text}' > notes");
            agent.before(Shell(&script));
            agent.put("notes", text);
            agent.after(Shell(&script))
        };
        assert_eq!(play("one\ntwo\n"), context("Created."));
        assert_eq!(play("one\nnew\ntwo\n"), context(&fenced("file.added", "new\n")));
    });
    on_each_harness(&numbered("rules", [rules[0]]), |agent| {
        agent.put("notes", "one\n");
        agent.before(Write("notes", "two\n"));
        assert_eq!(agent.after(Write("notes", "two\n")), silence());
    });
}

#[test]
fn a_unified_diff_writes_its_files_from_a_heredoc_a_pipe_or_the_disk() {
    let rules = [
        blocking(
            "paths: /src/, when: {conditions: [{field: file.added, op: contains, pattern: TODO}]}",
        ),
        blocking("paths: [a.png, a b.png, é.png], access: delete"),
    ];
    let diff = "diff --git a/src/a.rs b/src/a.rs\nindex 1..2 100644\n--- a/src/a.rs\n+++ b/src/a.rs\n@@ -1 +1 @@\n-old\n+TODO\n";
    with_rules(&rules, |agent| {
        agent.put("todo.diff", diff);
        agent.put(
            "delete.diff",
            &format!(
                "diff --git a/a b.png b/a b.png\ndeleted file mode 100644\n{}",
                diff.replace("TODO", "new")
            ),
        );
        agent
            .put("rename.diff", "diff --git a/a.png b/b.jpg\nrename from a.png\nrename to b.jpg\n");
        agent.put("quoted.diff", "--- \"a/\\303\\251.png\"\n+++ /dev/null\n");
        let heredoc = format!("git apply <<'E'\n{diff}E");
        let refused = [
            &heredoc,
            "git apply todo.diff",
            "patch -p1 < todo.diff",
            "cat todo.diff | patch -d src",
            "git apply delete.diff",
            "git apply rename.diff",
            "git apply quoted.diff",
        ];
        let passed = [
            "git apply --check todo.diff",
            "git apply -R todo.diff",
            "patch --dry-run -p1 -i todo.diff",
            "patch -p0 < todo.diff",
            "git diff | git apply",
        ];
        agent.expect(&refused.map(Shell), &passed.map(Shell));
    });
}
