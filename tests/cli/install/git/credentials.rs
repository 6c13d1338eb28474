//! A credential in a source's URL is for git alone. Every URL here is rewritten to a folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::super::site::{Scope, Site, assert_contains, errors, read};
use super::super::team::PROJECT_FILE;
use super::Upstream;
use crate::support::Run;

const TOKEN: &str = "made-up-token";

/// Only with `credential` does the URL lead to the repository.
fn site_with_access(upstream: &Upstream, credential: &str) -> Site {
    let site = Site::new(Scope::Project);
    let config = format!(
        "[url \"file://{}\"]\ninsteadOf = https://{credential}@git.invalid/rules\n\
         [protocol \"https\"]\nallow = never\n",
        upstream.0.project.display()
    );
    site.write(site.home.join(".gitconfig"), config);
    site
}

#[track_caller]
fn discreet(run: Run) -> Run {
    assert!(!run.stdout.contains(TOKEN) && !run.stderr.contains(TOKEN), "{run:#?}");
    run
}

#[track_caller]
fn assert_only_in_private_lock(site: &Site) {
    for dir in [&site.project, &site.style_home] {
        for (path, bytes) in site.files_under(dir) {
            if memchr::memmem::find(&bytes, TOKEN.as_bytes()).is_some() {
                let mode = dir.join(&path).metadata().unwrap().permissions().mode();
                assert!(path.ends_with("lock.json") && mode & 0o77 == 0, "{path:?}");
            }
        }
    }
}

#[test]
fn a_credential_is_used_for_fetching_and_shown_nowhere() {
    for credential in [TOKEN.to_owned(), format!("me:{TOKEN}")] {
        let upstream = Upstream::new();
        let site = site_with_access(&upstream, &credential);
        discreet(site.install_source(&format!("git+https://{credential}@git.invalid/rules//demo")));
        let listed = read(site.project.join(PROJECT_FILE));
        assert_contains(&listed, "git+https://git.invalid/rules//demo");
        upstream.publish("second");
        discreet(site.yes(&["sync"]).ok());
        discreet(site.yes(&["update", "demo"]).ok());
        site.assert_says("second");
        discreet(site.run(&["list"]).ok());
        assert_only_in_private_lock(&site);
        drop(upstream);
        assert_eq!(errors(&discreet(site.yes(&["update", "demo"]).exits(1))), ["fetch-failed"]);
    }
}

#[test]
fn a_token_that_an_earlier_version_stored_leaves_the_project_file() {
    let upstream = Upstream::new();
    let site = site_with_access(&upstream, TOKEN);
    site.install_source(&format!("git+https://{TOKEN}@git.invalid/rules//demo"));
    let files = site.files_under(&site.style_home).into_keys();
    let locks = files.filter(|path| path.ends_with("lock.json"));
    for path in
        locks.map(|path| site.style_home.join(path)).chain([site.project.join(PROJECT_FILE)])
    {
        let text = read(&path);
        let lines = text.split_inclusive('\n').filter(|line| !line.contains("private_url"));
        fs::write(path, String::from_iter(lines).replace("//git.", &format!("//{TOKEN}@git.")))
            .unwrap();
    }
    discreet(site.run(&["list"]).ok());
    discreet(site.yes(&["sync"]).ok());
    assert_only_in_private_lock(&site);
    upstream.publish("second");
    discreet(site.yes(&["update", "demo"]).ok());
    site.assert_says("second");
}

#[test]
fn a_refusal_does_not_repeat_the_credential() {
    let site = site_with_access(&Upstream::new(), "other");
    for source in [
        "git+https://TOKEN@git.invalid/rules",
        "git+https://me:TOKEN/x@git.invalid/rules",
        "git+https://me:x?TOKEN@git.invalid/rules",
        "git+https://git.invalid/rules?private_token=TOKEN",
        "git+https://git.invalid/rules?ref=v1&token=TOKEN",
        "git+https://git.invalid/rules#TOKEN",
        "git+http://TOKEN@git.invalid/rules",
        "git+ssh://me:TOKEN@git.invalid/rules",
        "https://TOKEN@git.invalid/rules",
    ] {
        discreet(site.yes(&["install", &source.replace("TOKEN", TOKEN)]).exits(1));
    }
}
