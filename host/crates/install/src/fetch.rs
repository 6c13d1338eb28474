//! Gets one commit of a git source, through the user's own git.

mod submodules;

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use style_store::{GitSource, PackageSource};
use style_sys::git;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::secrets;
use tempfile::TempDir;

/// Every user must get the same bytes, and a checkout must start nothing.
const SETTINGS: [&str; 8] = [
    "core.attributesFile=/dev/null",
    "core.autocrlf=false",
    "core.eol=lf",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.sparseCheckout=false",
    "core.symlinks=true",
    "maintenance.auto=false",
];
const FETCH: [&str; 4] = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];

/// A temporary checkout with the package's submodules, and the commit that it is of.
pub(crate) fn checkout(source: &GitSource) -> Result<(TempDir, String), Diagnostic> {
    let attempt = || -> Result<_> {
        let private = Permissions::from_mode(0o700);
        let dir = tempfile::Builder::new().prefix("style-").permissions(private).tempdir()?;
        let commit = check_out(dir.path(), source)?;
        submodules::fill(dir.path(), source)?;
        Ok((dir, commit))
    };
    attempt().map_err(|error| {
        let name = PackageSource::Git(source.clone()).pinned_name();
        let why = secrets::mask_urls(&format!("{error:#}"));
        Diagnostic::error(Code::FetchFailed, format!("cannot fetch {name}: {why}"))
    })
}

/// Returns the commit.
fn check_out(dir: &Path, source: &GitSource) -> Result<String> {
    let commit = match &source.private_url.0 {
        // The token may have expired, where the user's credential helper has a good one.
        Some(url) => fetch(dir, url, source).or_else(|refusal| {
            fetch(dir, &source.url, source).map_err(|_| without_credential(&refusal, url))
        }),
        None => fetch(dir, &source.url, source),
    }?;
    if let Some(pinned) = &source.commit {
        ensure!(pinned.len() == commit.len(), "{pinned} is only the start of the commit {commit}");
    }
    let mut git = command(dir)?;
    for filter in filters(dir) {
        for setting in ["process=", "smudge=", "required=false"] {
            git.arg("-c").arg(format!("{filter}.{setting}"));
        }
    }
    git::output(
        git.args(["checkout", "--quiet", "--no-recurse-submodules", "--detach", &commit]),
        b"",
    )?;
    Ok(commit)
}

/// The user's filters, as `filter.NAME`, but for Git LFS: that one gives a file its real bytes.
fn filters(dir: &Path) -> Vec<String> {
    let keys =
        run(dir, &["config", "--name-only", "--get-regexp", r"^filter\."]).unwrap_or_default();
    let names = keys.lines().filter_map(|key| Some(key.rsplit_once('.')?.0));
    names.filter(|name| *name != "filter.lfs").map(String::from).collect()
}

/// A server may repeat the credential in words of its own.
fn without_credential(error: &anyhow::Error, url: &str) -> anyhow::Error {
    let authority = url.split('/').nth(2).unwrap_or_default();
    let credential = authority.rsplit_once('@').map_or("", |(credential, _)| credential);
    let mut text = secrets::mask_urls(&format!("{error:#}"));
    for part in credential.split(':').filter(|part| part.len() > 3) {
        text = text.replace(part, secrets::MASK);
    }
    anyhow!("tried with the credential that it was given: {text}")
}

/// A repository takes objects of one hash only, and the server's is not known until it objects.
fn fetch(dir: &Path, url: &str, source: &GitSource) -> Result<String> {
    let wanted = source.commit.as_deref().or(source.reference.as_deref()).unwrap_or("HEAD");
    if source.commit.as_ref().is_some_and(|commit| commit.len() == 64) {
        return fetch_as("sha256", dir, url, wanted);
    }
    fetch_as("sha1", dir, url, wanted).or_else(|error| {
        let is_mismatch =
            ["algorithm", "object format"].iter().any(|it| error.to_string().contains(it));
        if is_mismatch { fetch_as("sha256", dir, url, wanted) } else { Err(error) }
    })
}

fn fetch_as(hash: &str, dir: &Path, url: &str, wanted: &str) -> Result<String> {
    std::fs::remove_dir_all(dir.join(".git")).ok();
    run(dir, &["init", "--quiet", "--template=", &format!("--object-format={hash}")])?;
    let fetch = |arguments: &[&str]| {
        let mut git = command(dir)?;
        if secrets::has_credential(url) {
            // The question for a password would show the token.
            git.env("GIT_TERMINAL_PROMPT", "0");
        }
        anyhow::Ok(git::output(git.args(FETCH).args(arguments), b"")?)
    };
    let commit_of =
        |name: &str| run(dir, &["rev-parse", "--verify", &format!("{name}^{{commit}}")]);
    match fetch(&["--depth=1", "--", url, wanted]) {
        Ok(_) => commit_of("FETCH_HEAD"),
        // No server knows a shortened commit, and some refuse a whole one or a shallow fetch.
        Err(_) if wanted.len() >= 4 && wanted.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            fetch(&["--", url, "refs/heads/*:refs/all/*", "refs/tags/*:refs/tags/*"])?;
            commit_of(wanted).ok().with_context(|| format!("it has no commit {wanted}"))
        }
        Err(error) => Err(error),
    }
}

fn command(dir: &Path) -> Result<Command> {
    let mut git = git::command()?;
    git.current_dir(dir).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    // One of git's complaints is read, so they must not be translated.
    git.env("GIT_ATTR_NOSYSTEM", "1").env("LANGUAGE", "en");
    Ok(git)
}

fn run(dir: &Path, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&git::output(command(dir)?.args(arguments), b"")?).trim().into())
}
