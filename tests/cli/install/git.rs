//! Packages from git repositories, which here are all on this machine.

mod contents;
mod credentials;

use std::fs;

use super::approval::assert_declined;
use super::site::{Scope, Site, asked, assert_contains, errors, read, text};
use super::team::{PROJECT_FILE, commit, teammate};
use crate::support::{Run, STYLE};

/// A repository with the package `demo` in a folder, whose tag `v1` says `first`.
struct Upstream(Site);

impl Upstream {
    fn new() -> Self {
        let upstream = Self(Site::new(Scope::User));
        upstream.0.git(&["init", "--initial-branch=main"]);
        upstream.publish("first");
        upstream.0.git(&["tag", "--annotate", "-m", "One", "v1"]);
        upstream
    }

    fn publish(&self, word: &str) {
        self.0.scripted(word);
        commit(&self.0);
    }

    fn commit_of(&self, name: &str) -> String {
        self.0.git(&["rev-parse", &format!("{name}^{{commit}}")]).trim().into()
    }

    fn source(&self, rest: &str) -> String {
        format!("git+file://{}{rest}", self.0.project.display())
    }
}

fn pin(site: &Site) -> String {
    text(&site.run(&["list"]).ok().json()["result"]["packages"][0]["commit"])
}

#[test]
fn a_branch_a_tag_or_a_commit_is_pinned() {
    let (upstream, site) = (Upstream::new(), Site::new(Scope::User));
    upstream.publish("second");
    let (first, second) = (upstream.commit_of("v1"), upstream.commit_of("main"));
    for (reference, commit) in
        [("v1", &first), ("main", &second), (&first, &first), (&second[..8], &second)]
    {
        site.install_source(&upstream.source(&format!("//demo?ref={reference}")));
        assert_eq!(pin(&site), *commit, "{reference}");
    }
}

#[test]
fn only_update_moves_the_pin() {
    let (upstream, site) = (Upstream::new(), Site::new(Scope::User));
    site.install_source(&upstream.source("//demo"));
    upstream.publish("second");
    assert!(!asked(&site.run(&["sync"]).ok()));
    site.assert_says("first");
    assert_contains(&assert_declined(&site, &["update", "demo"], "").stderr, "+echo second");
    site.yes(&["update", "demo"]).ok();
    site.assert_says("second");
    site.yes(&["update", "--all", "--ref", "v1"]).ok();
    assert!(!asked(&site.run(&["update", "demo"]).ok()));

    fs::remove_dir_all(&upstream.0.project).unwrap();
    for command in ["sync", "restore"] {
        site.run(&[command]).ok();
    }
    assert_eq!(errors(&site.yes(&["update", "demo"]).exits(1)), ["fetch-failed"]);
    site.assert_says("first");
}

#[test]
fn a_teammate_gets_the_pinned_commit_and_is_asked_when_it_moves() {
    let (upstream, author) = (Upstream::new(), Site::new(Scope::Project).plain());
    author.git(&["init"]);
    author.install_source(&upstream.source("//demo?ref=main"));
    commit(&author);
    upstream.publish("second");

    let site = teammate(&author).plain();
    assert_eq!(site.refusal_in("codex", &site.project), None);
    assert!(asked(&site.answering(&["sync"], "y\n").ok()));
    site.assert_says("first");
    assert_eq!(site.git(&["status", "--porcelain"]), "");

    author.yes(&["update", "demo"]).ok();
    commit(&author);
    site.git(&["pull"]);
    assert_contains(&assert_declined(&site, &["sync"], "").stderr, "+echo second");
    site.assert_says("first");
    site.yes(&["sync"]).ok();
    assert_eq!(pin(&site), upstream.commit_of("main"));

    site.write(PROJECT_FILE, read(site.project.join(PROJECT_FILE)).replace("ref=main", "ref=v1"));
    assert!(site.yes(&["sync"]).ok().codes().contains(&"pin-unchanged".into()));
}

#[test]
fn the_offline_commands_take_a_git_source() {
    let (upstream, site) = (Upstream::new(), Site::new(Scope::User));
    let source = upstream.source("//demo?ref=v1");
    assert_eq!(site.style(&["validate", &source]).ok().stdout, "valid\n");
    assert_contains(&site.style(&["plan", &source]).ok().stdout, "guard");
    let explain = ["explain", "--harness", "codex", "--shell", "ls", "--run-checks", "--package"];
    assert_contains(&site.style(&[&explain[..], &[&source]].concat()).ok().stdout, "first");
}

#[test]
fn the_users_git_settings_neither_change_the_files_nor_start_hooks() {
    let (upstream, site) = (Upstream::new(), Site::new(Scope::User));
    let hooks = site.home.join("hooks");
    fs::create_dir(&hooks).unwrap();
    std::os::unix::fs::symlink(site.bin.join("false"), hooks.join("post-checkout")).unwrap();
    let config = format!("[core]\nautocrlf = true\nhooksPath = {}\n", hooks.display());
    site.write(site.home.join(".gitconfig"), config);
    let mut install = site.command(STYLE);
    // As when a git hook runs style.
    install.env("GIT_DIR", site.root.join("not ours"));
    Run::of(install.args(["install", &upstream.source("//demo"), "--yes"]), "").ok();
    let stored = site.files_under(&site.style_home.join("copies"));
    assert!(stored.values().any(|bytes| bytes == b"echo first\n"));
    assert!(!site.root.join("not ours").exists());
}

#[test]
fn a_bad_git_source_is_refused_with_its_cause() {
    let (upstream, site) = (Upstream::new(), Site::new(Scope::User));
    std::os::unix::fs::symlink(site.project.join("demo"), upstream.0.project.join("out")).unwrap();
    commit(&upstream.0);
    let cases = [
        (upstream.source(""), "file-not-found", "two slashes"),
        (upstream.source("//out"), "file-not-found", "no STYLE.yaml"),
        (upstream.source("/absent"), "fetch-failed", "repository"),
        (upstream.source("//demo?ref=nope"), "fetch-failed", "nope"),
        (upstream.source("//demo?ref=abcdef12"), "fetch-failed", "no commit abcdef12"),
        (upstream.source("//../demo"), "source-unsupported", "leads out"),
        (upstream.source("//demo?ref=--all"), "source-unsupported", "not a branch"),
        (upstream.source("//demo?rev=v1"), "source-unsupported", "?ref=REF"),
        (
            upstream.source("").replace("file://", "file://me:word@"),
            "source-unsupported",
            "password",
        ),
        (upstream.source("").replace("file://", "other::"), "source-unsupported", "git+https://"),
        (upstream.source("").replace("git+", ""), "file-not-found", "`git+`"),
    ];
    for (source, code, cause) in cases {
        let run = site.yes(&["install", &source]).exits(1);
        assert_eq!(errors(&run), [code], "{source}");
        assert_contains(&run.stdout, cause);
    }
}
