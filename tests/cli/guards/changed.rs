//! `changed`, in real repositories.

use std::fs;

use super::agent::Call::{Shell, Write};
use super::agent::{Agent, on_each_harness, stub};

/// Refuses `look` and `git commit`, and names the files.
fn listing(period: &str) -> String {
    format!(
        "rules:
  - id: list
    target: tool
    tool: shell
    action: block
    when: {{conditions: [{{command: [look, git commit]}}, {{changed: '*.rs', in: {period}}}]}}
    text: '{{{{changed.files}}}}'
"
    )
}

fn listed(agent: &Agent, script: &str) -> String {
    let Some(reason) = agent.before(Shell(script)).refusal else { return String::new() };
    let quoted = &reason[reason.find(">\"").unwrap() + 1..reason.rfind("</").unwrap()];
    serde_json::from_str::<String>(quoted).unwrap().replace('\n', " ")
}

#[test]
fn a_turn_and_a_session_count_only_what_changed_since_they_began() {
    for (period, at_the_end) in [("turn", "new.rs"), ("session", "a.rs b.rs dirty.rs new.rs")] {
        on_each_harness(&listing(period), |agent| {
            agent.init_git(&["a.rs", "b.rs", "dirty.rs", "old.rs"]);
            agent.put("dirty.rs", "uncommitted\n");
            agent.put("old.rs", "uncommitted\n");
            agent.prompt();
            agent.put("ignored.rs", "");
            assert_eq!(listed(agent, "look"), "");

            agent.put("a.rs", "second\n");
            agent.put("dirty.rs", "second\n");
            fs::remove_file(agent.project.join("b.rs")).unwrap();
            assert_eq!(listed(agent, "look"), "a.rs b.rs dirty.rs");
            agent.commit();
            assert_eq!(listed(agent, "look"), "a.rs b.rs dirty.rs");

            agent.prompt();
            assert_eq!(listed(agent, "touch new.rs ignored2.rs; look; touch later.rs"), at_the_end);
        });
    }
}

#[test]
fn a_commit_is_what_git_would_record() {
    on_each_harness(&listing("commit"), |agent| {
        agent.init_git(&["edited.rs", "staged.rs", "src/deep.rs"]);
        agent.put("last.rs", "");
        agent.commit();
        ["edited.rs", "staged.rs", "src/deep.rs", "src/new.rs"]
            .iter()
            .for_each(|file| agent.put(file, "second\n"));
        agent.git("add staged.rs");
        for (script, files) in [
            ("look", "staged.rs"),
            ("git commit -m x", "staged.rs"),
            ("git commit -m x; git add .", "staged.rs"),
            ("git commit -am x", "edited.rs src/deep.rs staged.rs"),
            ("git commit -m x edited.rs", "edited.rs"),
            ("git commit -i -m x edited.rs", "edited.rs staged.rs"),
            ("git commit --amend --no-edit", "last.rs staged.rs"),
            ("git add -A && git commit", "edited.rs src/deep.rs src/new.rs staged.rs"),
            ("git add -u && git commit", "edited.rs src/deep.rs staged.rs"),
            ("git add -n . && git commit", "staged.rs"),
            ("cd src && git add . && git commit", "src/deep.rs src/new.rs staged.rs"),
            ("git -C src add new.rs && git commit", "src/new.rs staged.rs"),
            ("git add '*deep.rs' && git commit", "src/deep.rs staged.rs"),
            ("git add . ':!src' && git commit", "edited.rs staged.rs"),
            ("git add $FILES && git commit", "edited.rs src/deep.rs src/new.rs staged.rs"),
            ("git restore --staged staged.rs && git commit", ""),
            ("git reset && git add edited.rs && git commit", "edited.rs"),
            ("git mv last.rs moved.rs && git commit", "last.rs moved.rs staged.rs"),
            ("echo > made.rs; git commit -a", "edited.rs src/deep.rs staged.rs"),
            (
                "echo | tee made.rs ignored.rs; git add made.rs ignored.rs; git commit",
                "made.rs staged.rs",
            ),
        ] {
            assert_eq!(listed(agent, script), files, "{script}");
        }
    });
}

#[test]
fn a_branch_is_all_that_differs_from_the_merge_base() {
    on_each_harness(&listing("branch"), |agent| {
        agent.init_git(&["a.rs", "b.rs", "c.rs"]);
        agent.git("branch topic");
        agent.put("only-on-main.rs", "");
        agent.commit();
        assert_eq!(listed(agent, "look"), "");
        agent.git("update-ref refs/remotes/origin/main HEAD~");
        assert_eq!(listed(agent, "look"), "only-on-main.rs");

        agent.git("switch topic");
        ["a.rs", "b.rs", "brief.rs"].iter().for_each(|file| agent.put(file, "second\n"));
        agent.commit();
        ["c.rs", "new.rs", "ignored.rs"].iter().for_each(|file| agent.put(file, "second\n"));
        agent.put("b.rs", "first\n");
        agent.git("rm brief.rs");
        assert_eq!(listed(agent, "look"), "a.rs c.rs new.rs");
    });
}

#[test]
fn outside_git_it_is_what_the_hooks_saw() {
    for (period, files) in [("turn", "b.rs"), ("session", "a.rs b.rs"), ("branch", "a.rs b.rs")] {
        on_each_harness(&listing(period), |agent| {
            agent.prompt();
            agent.after(Write("a.rs", "new\n"));
            agent.prompt();
            agent.run("echo > b.rs", 0);
            assert_eq!(listed(agent, "look"), files);
        });
    }
}

#[test]
fn git_starts_none_of_the_repositorys_programs_and_leaves_its_index_alone() {
    on_each_harness(&listing("branch"), |agent| {
        agent.init_git(&["a.rs", "b.rs"]);
        agent.git("switch -c topic");
        agent.put("a.rs", "other\n");
        agent.commit();
        stub(agent.sandbox, "spy", "echo >> spied; cat");
        agent.put(".gitattributes", "a.rs filter=a=b\nb.rs filter=c\n");
        for key in ["core.fsmonitor", "filter.a=b.clean", "filter.c.process", "diff.external"] {
            agent.git(&format!("config {key} spy"));
        }
        agent.git("config filter.c.required true");
        agent.put("a.rs", "third\n");
        agent.put("b.rs", "first\n");
        agent.put(".git/index.lock", "");
        let index = || fs::read(agent.project.join(".git/index")).unwrap();
        let before = index();
        assert_eq!(listed(agent, "echo > c.rs; look"), "a.rs c.rs");
        assert_eq!((agent.file("spied"), index()), (None, before));
    });
}
