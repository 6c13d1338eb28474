//! Gets one commit of a git source, through the user's own git.

use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::diagnostic::Diagnostic;
use crate::git;
use crate::store::{GitSource, Source};

/// Every user must get the same bytes, and a checkout must start nothing.
const SETTINGS: [&str; 5] = [
    "core.autocrlf=false",
    "core.eol=lf",
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "maintenance.auto=false",
];

/// A temporary checkout, and the commit that it is of.
pub fn checkout(source: &GitSource) -> Result<(TempDir, String), Diagnostic> {
    let attempt = || -> Result<_> {
        let dir = tempfile::Builder::new().prefix("style-").tempdir()?;
        run(dir.path(), &["init", "--quiet", "--template="])?;
        let commit = fetch(dir.path(), source)?;
        run(dir.path(), &["checkout", "--quiet", "--no-recurse-submodules", "--detach", &commit])?;
        Ok((dir, commit))
    };
    attempt().map_err(|error| {
        let name = Source::Git(source.clone()).pinned_name();
        Diagnostic::error("fetch-failed", format!("cannot fetch {name}: {error:#}"))
    })
}

fn fetch(dir: &Path, source: &GitSource) -> Result<String> {
    let wanted = source.commit.as_deref().or(source.reference.as_deref()).unwrap_or("HEAD");
    let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
    let commit_of =
        |name: &str| run(dir, &["rev-parse", "--verify", &format!("{name}^{{commit}}")]);
    match run(dir, &[&fetch[..], &["--depth=1", "--", &source.url, wanted]].concat()) {
        Ok(_) => commit_of("FETCH_HEAD"),
        // No server knows a shortened commit, and some refuse a whole one or a shallow fetch.
        Err(_) if wanted.len() >= 4 && wanted.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            let all = ["--", &source.url, "refs/heads/*:refs/all/*", "refs/tags/*:refs/tags/*"];
            run(dir, &[fetch, all].concat())?;
            commit_of(wanted).ok().with_context(|| format!("it has no commit {wanted}"))
        }
        Err(error) => Err(error),
    }
}

fn run(dir: &Path, arguments: &[&str]) -> Result<String> {
    let mut git = git::command()?;
    git.current_dir(dir).args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
    Ok(String::from_utf8_lossy(&git::output(&mut git, &[])?).trim().into())
}
