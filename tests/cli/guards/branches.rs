//! `branch`, in real repositories.

use super::agent::Call::Shell;
use super::agent::on_each_harness;

const NOT_ON_MAIN: &str = "rules:
  - id: not-on-main
    target: tool
    tool: shell
    action: block
    when: {conditions: [{command: [git commit, git push], branch: '^main$'}]}
    text: Not on main.
";

#[test]
fn it_is_the_branch_of_the_repository_in_which_the_command_runs() {
    on_each_harness(NOT_ON_MAIN, |agent| {
        agent.init_git(&["a.rs", "docs/a.md"]);
        agent.git("branch docs");
        agent.git("worktree add ignored-tree -b topic");
        agent.expect(
            &[
                Shell("git commit"),
                Shell("git checkout a.rs && git commit"),
                Shell("git push --all"),
            ],
            &[
                Shell("git -C ignored-tree commit"),
                Shell("cd ignored-tree && git push"),
                Shell("git checkout docs && git commit"),
                Shell("git worktree add -b new ignored-new && cd ignored-new && git commit"),
            ],
        );
        agent.git("checkout --detach");
        agent.expect(&[Shell("git push origin HEAD:main")], &[Shell("git commit")]);
    });
}

#[test]
fn a_bare_push_goes_to_the_upstream() {
    on_each_harness(NOT_ON_MAIN, |agent| {
        agent.init_git(&["a.rs"]);
        agent.git("switch -c topic");
        agent.git("config branch.topic.merge refs/heads/main");
        agent.expect(
            &[Shell("git push"), Shell("git push origin")],
            &[Shell("git push origin HEAD")],
        );
        agent.git("config push.default current");
        agent.expect(&[], &[Shell("git push")]);
    });
}

#[test]
fn git_knows_the_previous_branch() {
    on_each_harness(NOT_ON_MAIN, |agent| {
        agent.init_git(&["a.rs"]);
        agent.expect(&[], &[Shell("git switch - && git status")]);
        agent.git("switch -c topic");
        agent.expect(&[Shell("git switch - && git commit")], &[Shell("git commit")]);
    });
}

#[test]
fn a_bare_push_has_the_remote_that_git_is_set_to() {
    let rules = NOT_ON_MAIN.replace("branch: '^main$'", "remote: '^origin$'");
    on_each_harness(&rules, |agent| {
        agent.init_git(&["a.rs"]);
        agent
            .expect(&[Shell("git push"), Shell("git push origin fork")], &[Shell("git push fork")]);
        agent.git("config branch.main.remote fork");
        agent.expect(&[Shell("git push origin")], &[Shell("git push"), Shell("git commit")]);
    });
}
