//! `builtin:read-only`, on a real disk.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use fastrand::Rng;

use super::agent::Call::Shell;
use super::agent::{Agent, linked, stub};
use crate::support::{Run, Sandbox, repo};

const SECRET: &str = "hunter2hunter2";

fn project(sandbox: &Sandbox) -> Agent<'_> {
    let agent = Agent::new(sandbox, "claude-code");
    agent.init_git(&["a.txt", "src/b.txt", "src/deep/c.txt"]);
    agent.put(".git/info/exclude", ".env\ncerts/\n");
    agent.put(".env", &format!("KEY={SECRET}\n"));
    agent.put("certs/server.key", SECRET);
    agent
}

#[track_caller]
fn assert_approves(agent: &Agent, approved: &[&str], others: &[&str]) {
    let is_approved = |command: &&&str| agent.before(Shell(command)).is_approval;
    let missed = Vec::from_iter(approved.iter().filter(|command| !is_approved(command)));
    let wrong = Vec::from_iter(others.iter().filter(is_approved));
    assert!(
        missed.is_empty() && wrong.is_empty(),
        "missed: {missed:#?}\nwrongly approved: {wrong:#?}"
    );
}

#[test]
fn no_way_to_a_secret_or_out_of_the_project_is_approved() {
    let sandbox = linked(&["builtin:read-only"]);
    let agent = project(&sandbox);
    symlink(".env", agent.project.join("notes")).unwrap();
    symlink(&sandbox.home, agent.project.join("src/deep/out")).unwrap();
    assert_approves(
        &agent,
        &[
            "ls -la .env certs",
            "cat src/*.txt",
            "grep -r KEY src",
            "grep -r KEY . --include=*.txt",
            "rg KEY",
            "rg -g '*.txt' KEY",
            "cd src && cat ../a.txt",
            "wc -l < a.txt",
            "diff <(sort a.txt) src/b.txt",
            "echo \"on $(git branch --show-current): $?\"",
            "timeout 5 git diff",
            "git show HEAD:a.txt",
            "n=$(git log -1) && echo \"$n\"",
            "for n in a b; do echo $n; done",
            "grep -r KEY . --exclude=.env --exclude-dir=certs",
        ],
        &[
            "cat .env",
            "cat .ENV",
            "cat .e*",
            "cat .en?",
            "cat .en[v]",
            "cat src/../.env",
            "cat notes",
            "cat *",
            "wc < .env",
            "cat */*.key",
            "cd src && cat ../.env",
            "cd src; cat ../a.txt",
            "cd src/deep/out && ls",
            "cat src/deep/out/x",
            "ls ~",
            "ls ..",
            "ls .*/",
            "grep -r KEY",
            "grep -R KEY src",
            "rg --hidden --no-ignore KEY",
            "rg -g '.e*' KEY",
            "rg -u KEY",
            "rg KEY certs",
            "diff certs src",
            "git show HEAD:.env",
            "git log -p -- .env",
            "git -C .. status",
            "cat .git/config",
            "echo $KEY",
            "echo $key; key=1",
            "false && key=1; echo $key",
            "n=1; for i in 1 2; do echo $n; n=$KEY; done",
            "cat $(echo .env)",
            "GIT_PAGER=a git log",
            "timeout 5 make",
            "printenv",
            "cat .npmrc",
            "cat deploy/app.env",
            "cat .en#v",
            "git diff certs src",
            "grep -r --include='*cert*' KEY .",
            "ls() { true; }",
            "ls; ./a.txt",
        ],
    );
}

#[test]
fn what_the_disk_holds_decides() {
    let sandbox = linked(&["builtin:read-only"]);
    let agent = project(&sandbox);
    agent.put("src/--output=a", "");
    assert_approves(&agent, &["sort src/*"], &["cd src && sort *"]);
    agent.put(".ignore", "!.env\n");
    assert_approves(&agent, &[], &["rg KEY"]);
    agent.put("vendor/HEAD", "ref: refs/heads/main\n");
    assert_approves(&agent, &["git status"], &["cd vendor && git status", "git -C vendor log"]);
    assert_approves(&agent, &["npm ls"], &[]);
    agent.put(".npmrc", "logs-dir=/elsewhere\n");
    assert_approves(&agent, &[], &["npm ls", "cd src && npm ls"]);
    agent.git("remote add origin https://me:word@a.example/r");
    assert_approves(&agent, &["git branch"], &["git remote -v", "git config remote.origin.url"]);
    agent.git("config diff.external ./a.txt");
    assert_approves(&agent, &[], &["git diff -- src"]);
}

#[test]
fn git_is_approved_by_the_files_that_it_would_show() {
    let sandbox = linked(&["builtin:read-only"]);
    let agent = project(&sandbox);
    agent.git("add --force .env");
    assert_approves(&agent, &["git diff", "git show"], &["git diff --cached", "git grep KEY"]);
    agent.git("commit --message Oops");
    agent.git("rm --cached .env");
    assert_approves(&agent, &["git grep KEY"], &["git diff --staged -sp --exit-code"]);
    agent.git("commit --message Undo");
    agent.git("commit --allow-empty --message Later");
    let id_of = |name| {
        let mut git = sandbox.command("git");
        Run::of(git.args(["rev-parse", name]).current_dir(&agent.project), "").ok().stdout
    };
    let [commit, blob] = ["HEAD~1", "HEAD~2:.env"].map(id_of);
    assert_approves(
        &agent,
        &[
            "git show",
            "git log -p -1",
            "git log -p -- src",
            "git diff HEAD~1",
            "cd src && git diff HEAD~2 .",
            &format!("git show --stat {commit}"),
        ],
        &[
            "git show HEAD~1",
            "git log -p --graph --oneline",
            "git log -p -- '.en*'",
            "cd src && git diff HEAD~2",
            "git diff-tree -p HEAD~1",
            "git grep KEY HEAD~2",
            &format!("git show --stat {blob}"),
        ],
    );
    agent.put(".gitmodules", "[submodule \"m\"]\n\tpath = m\n");
    agent.git("init m");
    assert_approves(&agent, &["git status"], &[]);
    agent.git("-C m config core.fsmonitor ./tool");
    assert_approves(&agent, &[], &["git status"]);
}

#[test]
fn a_session_in_the_home_has_no_project() {
    let sandbox = linked(&["builtin:read-only"]);
    let mut agent = Agent::new(&sandbox, "claude-code");
    agent.cwd.clone_from(&sandbox.home);
    assert_approves(&agent, &[], &["cat notes.txt"]);
}

/// The first name and the words of each entry in the table of programs.
fn table() -> Vec<(String, Vec<String>)> {
    let text = fs::read_to_string(repo("host/crates/shell/src/read_only/programs.txt"))
        .unwrap()
        .replace("\n ", " ");
    let entries =
        text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(':'));
    let entries = entries.flat_map(|(names, body)| {
        names
            .split(", ")
            .map(move |name| (name.into(), body.split_whitespace().map(String::from).collect()))
    });
    entries.collect()
}

fn command(random: &mut Rng, table: &[(String, Vec<String>)]) -> String {
    const VALUES: &str = "a.txt src/b.txt src . new 1 p HEAD KEY .env * .* certs ./tool 'w new' '1e ./tool' '{print>\"new\"}' main";
    const ODD_OPTIONS: &str = "-o -i -w -O -f -c -e -x -d -m -delete --output=new --pre=./tool --ext-diff -- -exec -fprint";
    let values = quoted_words(VALUES);
    let (name, own) = random.choice(table).unwrap();
    let mut line = name.clone();
    for _ in 0..random.usize(..4) {
        let word = match random.usize(..8) {
            0 => random.choice(ODD_OPTIONS.split(' ').collect::<Vec<_>>()).unwrap().into(),
            1..4 => match random.choice(own).unwrap().split_once(['=', '?']) {
                Some((option, _)) => format!("{option} {}", random.choice(&values).unwrap()),
                None => random
                    .choice(own)
                    .filter(|word| word.starts_with('-'))
                    .map_or("", |word| word.trim_end_matches(['=', '?']))
                    .into(),
            },
            _ => random.choice(&values).unwrap().to_string(),
        };
        line = format!("{line} {word}");
    }
    line
}

/// Splits at the spaces outside single quotes, and keeps the quotes.
fn quoted_words(text: &str) -> Vec<&str> {
    let mut is_quoted = false;
    text.split(|c| {
        is_quoted ^= c == '\'';
        c == ' ' && !is_quoted
    })
    .collect()
}

/// Only the scripts that are approved are run, and only in a scratch project. `STYLE_TEST_SEED` picks others.
#[test]
fn generated_scripts_that_are_approved_leave_the_disk_unchanged() {
    const SCRIPTS: usize = 400;
    let sandbox = linked(&["builtin:read-only"]);
    let agent = project(&sandbox);
    stub(&sandbox, "tool", "touch \"$HOME/ran\"");
    fs::rename(sandbox.bin.join("tool"), agent.project.join("tool")).unwrap();
    let mut table = table();
    // Those that would wait, or use the network, are left out.
    table.retain(|(name, _)| {
        !["@", "gh ", "npm ", "pip", "brew ", "sleep"].iter().any(|start| name.starts_with(start))
    });
    table.push(("find".into(), ["-name=", "-type=", "-print", "-prune"].map(String::from).into()));
    let files = || {
        let mut files = sandbox.files_under(&agent.project);
        // `git status` keeps the files' times in it.
        files.remove(Path::new(".git/index"));
        (files, sandbox.files_under(&sandbox.home))
    };
    let before = files();
    let mut random =
        Rng::with_seed(std::env::var("STYLE_TEST_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let mut approved = 0;
    for _ in 0..SCRIPTS {
        let [first, second] = [(); 2].map(|()| command(&mut random, &table));
        let script = match random.usize(..8) {
            0 => format!("{first} | {second}"),
            1 => format!("cd src; {first}"),
            2 => format!(
                "{first} {}",
                random
                    .choice(["> new", "2>&1", ">&new", "<> new", "< .env", "&>/dev/null"])
                    .unwrap()
            ),
            3 => format!("echo \"$({first})\""),
            _ => first,
        };
        if agent.before(Shell(&script)).is_approval {
            let mut bash = sandbox.command("bash");
            let run = Run::of(
                bash.args(["-c", &script]).env("PATH", "/usr/bin:/bin").current_dir(&agent.project),
                "",
            );
            assert!(!(run.stdout + &run.stderr).contains(SECRET), "{script}");
            assert!(files() == before, "{script}");
            approved += 1;
        }
    }
    assert!(approved > SCRIPTS / 4, "only {approved} were approved");
}
