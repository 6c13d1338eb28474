//! Checks one commit of a repository out into a folder.

use std::path::Path;
use std::process::Command;

use style_store::GitSource;
use style_sys::git::{self, GitError};
use style_text::{error_chain, secrets};

use super::error::FetchError;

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

/// Returns the commit.
pub(super) fn check_out(dir: &Path, source: &GitSource) -> Result<String, FetchError> {
    let commit = fetch_with_any_credential(dir, source)?;
    if let Some(pinned) = &source.commit
        && pinned.len() != commit.len()
    {
        return Err(FetchError::ShortenedCommit { pinned: pinned.clone(), commit });
    }
    let mut git = command(dir)?;
    for filter in filters(dir) {
        for setting in ["process=", "smudge=", "required=false"] {
            git.arg("-c").arg(format!("{filter}.{setting}"));
        }
    }
    git.args(["checkout", "--quiet", "--no-recurse-submodules", "--detach", &commit]);
    git::output(&mut git, b"")?;
    tracing::debug!(commit, "checked out a git source");
    Ok(commit)
}

/// The user's filters, as `filter.NAME`, but for Git LFS: that one gives a file its real bytes.
fn filters(dir: &Path) -> Vec<String> {
    let keys =
        run(dir, &["config", "--name-only", "--get-regexp", r"^filter\."]).unwrap_or_default();
    let names = keys.lines().filter_map(|key| Some(key.rsplit_once('.')?.0));
    names.filter(|name| *name != "filter.lfs").map(String::from).collect()
}

fn fetch_with_any_credential(dir: &Path, source: &GitSource) -> Result<String, FetchError> {
    let Some(private_url) = &source.private_url.0 else {
        return fetch_commit(dir, &source.url, source);
    };
    match fetch_commit(dir, private_url, source) {
        Ok(commit) => Ok(commit),
        // The token may have expired, where the user's credential helper has a good one.
        Err(refusal) => fetch_commit(dir, &source.url, source).map_err(|_| {
            FetchError::CredentialRefused(without_credential(&error_chain(&refusal), private_url))
        }),
    }
}

/// A server may repeat the URL's credential in words of its own.
fn without_credential(message: &str, url: &str) -> String {
    let authority = url.split('/').nth(2).unwrap_or_default();
    let (credential, _host) = authority.rsplit_once('@').unwrap_or_default();
    let mut masked = secrets::mask_urls(message);
    for part in credential.split(':').filter(|part| part.len() > 3) {
        masked = masked.replace(part, secrets::MASK);
    }
    masked
}

/// A repository takes objects of one hash only, and the server's is not known until it objects.
fn fetch_commit(dir: &Path, url: &str, source: &GitSource) -> Result<String, FetchError> {
    let revision = source.commit.as_deref().or(source.reference.as_deref()).unwrap_or("HEAD");
    if source.commit.is_some() && revision.len() == 64 {
        return fetch_with_hash("sha256", dir, url, revision);
    }
    match fetch_with_hash("sha1", dir, url, revision) {
        // Git tells of this in no other way.
        Err(FetchError::Git(GitError::Complained(complaint)))
            if complaint.contains("algorithm") || complaint.contains("object format") =>
        {
            fetch_with_hash("sha256", dir, url, revision)
        }
        outcome => outcome,
    }
}

fn fetch_with_hash(
    hash: &str,
    dir: &Path,
    url: &str,
    revision: &str,
) -> Result<String, FetchError> {
    std::fs::remove_dir_all(dir.join(".git")).ok();
    run(dir, &["init", "--quiet", "--template=", &format!("--object-format={hash}")])?;
    let Err(error) = git_fetch(dir, url, &["--depth=1", "--", url, revision]) else {
        return Ok(commit_of(dir, "FETCH_HEAD")?);
    };
    // No server knows a shortened commit, and some refuse a whole one or a shallow fetch.
    if revision.len() < 4 || !revision.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(error.into());
    }
    tracing::debug!(hash, "a shallow fetch failed, so fetching every branch and tag");
    git_fetch(dir, url, &["--", url, "refs/heads/*:refs/all/*", "refs/tags/*:refs/tags/*"])?;
    commit_of(dir, revision).map_err(|_| FetchError::NoSuchCommit(revision.into()))
}

fn git_fetch(dir: &Path, url: &str, arguments: &[&str]) -> Result<(), GitError> {
    let mut git = command(dir)?;
    if secrets::has_credential(url) {
        // The question for a password would show the token.
        git.env("GIT_TERMINAL_PROMPT", "0");
    }
    git.args(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"]).args(arguments);
    git::output(&mut git, b"")?;
    Ok(())
}

fn commit_of(dir: &Path, revision: &str) -> Result<String, GitError> {
    run(dir, &["rev-parse", "--verify", &format!("{revision}^{{commit}}")])
}

/// What git prints, trimmed.
pub(super) fn run(dir: &Path, arguments: &[&str]) -> Result<String, GitError> {
    let output = git::output(command(dir)?.args(arguments), b"")?;
    Ok(String::from_utf8_lossy(&output).trim().into())
}

fn command(dir: &Path) -> Result<Command, GitError> {
    let mut git = git::command()?;
    git.current_dir(dir).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    // One of git's complaints is read, so they must not be translated.
    git.env("GIT_ATTR_NOSYSTEM", "1").env("LANGUAGE", "en");
    Ok(git)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_that_the_server_repeats_is_masked() {
        let masked = without_credential("me: bad key s3cret", "https://me:s3cret@a.example/x");
        assert_eq!(masked, format!("me: bad key {}", secrets::MASK));
    }
}
