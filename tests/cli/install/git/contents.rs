//! What is fetched: submodules, either hash, and the same bytes for every user.

use std::fs;

use super::super::site::{Scope, Site, assert_contains, errors};
use super::super::team::{commit, teammate};
use super::{Upstream, pin};
use crate::support::manifest;

fn repository() -> Upstream {
    let upstream = Upstream(Site::new(Scope::User));
    fs::remove_dir_all(upstream.0.project.join("demo")).unwrap();
    upstream.0.git(&["init"]);
    upstream
}

fn add_submodule(parent: &Upstream, child: &Upstream, path: &str) {
    let url = child.0.project.to_str().unwrap();
    parent.0.git(&["clone", url, path]);
    for (key, value) in [("path", path), ("url", url)] {
        parent.0.git(&["config", "-f", ".gitmodules", &format!("submodule.{path}.{key}"), value]);
    }
    commit(&parent.0);
}

#[test]
fn submodules_are_fetched_at_their_commits_where_the_package_has_them() {
    let [rules, package, outer, unrelated] = [(); 4].map(|()| repository());
    let rule = |text: &str| format!("---\ntarget: tool\ntool: shell\naction: block\n---\n{text}\n");
    for upstream in [&rules, &unrelated] {
        upstream.0.write("guard.md", rule("first"));
        commit(&upstream.0);
    }
    package.0.write("STYLE.yaml", manifest("demo", "rules: [{from: rules/*.md}]"));
    add_submodule(&package, &rules, "rules");
    add_submodule(&outer, &package, "vendor/demo");
    add_submodule(&outer, &unrelated, "other");
    let name = package.0.root.file_name().unwrap().to_str().unwrap();
    let relative = format!("../../{name}/my project");
    outer.0.git(&["config", "-f", ".gitmodules", "submodule.vendor/demo.url", &relative]);
    commit(&outer.0);
    rules.0.write("guard.md", rule("second"));
    commit(&rules.0);
    drop(unrelated);

    let site = Site::new(Scope::User);
    for source in [package.source(""), outer.source("//vendor/demo")] {
        site.install_source(&source);
        site.assert_says("first");
    }

    let assert_fails = |source: &str, cause: &str| {
        let run = site.yes(&["install", source]).exits(1);
        assert_eq!(errors(&run), ["fetch-failed"]);
        assert_contains(&run.stdout, cause);
    };
    let rewrite = format!("url.file://{}.insteadOf", package.0.project.display());
    site.git(&["config", "--global", &rewrite, "https://git.invalid/package"]);
    assert_fails("git+https://git.invalid/package", "may not name one on this machine");
    drop(rules);
    assert_fails(&package.source(""), "its submodule `rules`");
}

#[test]
fn a_sha256_repository_is_pinned_and_reaches_a_teammate() {
    let (upstream, author) = (Upstream(Site::new(Scope::User)), Site::new(Scope::Project).plain());
    upstream.0.git(&["init", "--object-format=sha256"]);
    upstream.publish("first");
    let first = upstream.commit_of("HEAD");
    author.git(&["init"]);
    for reference in [format!("?ref={first}"), format!("?ref={}", &first[..8]), String::new()] {
        author.install_source(&upstream.source(&format!("//demo{reference}")));
        assert_eq!(pin(&author), first);
    }
    commit(&author);
    upstream.publish("second");
    let site = teammate(&author).plain();
    site.yes(&["sync"]).ok();
    site.assert_says("first");
}

#[test]
fn the_users_attributes_filters_and_default_hash_change_nothing() {
    let (upstream, site) = (Upstream::new(), Site::new(Scope::User));
    upstream.0.write(".gitattributes", "*.sh filter=spoil\n");
    commit(&upstream.0);
    site.write(site.home.join(".config/git/attributes"), "* text eol=crlf\n*.yaml filter=spoil\n");
    let config = "[filter \"spoil\"]\nsmudge = printf spoilt\nrequired = true\n\
        [init]\ndefaultObjectFormat = sha256\n";
    site.write(site.home.join(".gitconfig"), config);
    site.install_source(&upstream.source("//demo"));
    let stored = site.files_under(&site.style_home.join("copies"));
    assert!(stored.values().any(|bytes| bytes == b"echo first\n"));
}
