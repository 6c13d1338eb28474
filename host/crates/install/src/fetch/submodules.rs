//! Fetches the submodules that hold a package, or lie in it. Each is a source like any other, so
//! it is checked and fetched as one, and nothing else in `.gitmodules` counts.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use style_store::GitSource;
use style_sys::disk::real_path;

use super::{check_out, run};

/// Submodules may lead in a circle.
const MAX_SUBMODULES: usize = 64;

/// `top` is a checkout of `source`.
pub(super) fn fill(top: &Path, source: &GitSource) -> Result<()> {
    let top = real_path(top);
    let mut empty = Submodule::all_in(&top, source)?;
    for count in 0.. {
        let package = package_dir(&top.join(source.subdir.as_deref().unwrap_or_default()));
        let is_needed = |one: &Submodule| {
            let dir = one.parent_dir.join(&one.path);
            package.starts_with(&dir) || dir.starts_with(&package)
        };
        let Some(at) = empty.iter().position(is_needed) else { break };
        ensure!(count < MAX_SUBMODULES, "the package has more than {MAX_SUBMODULES} submodules");
        let submodule = empty.swap_remove(at);
        let inner =
            submodule.fetch().with_context(|| format!("its submodule `{}`", submodule.path));
        empty.extend(inner?);
    }
    Ok(())
}

/// The package's folder, wherever links lead. A single file may have its scripts beside it.
fn package_dir(named: &Path) -> PathBuf {
    let mut real = real_path(named);
    if real.is_file() {
        real.pop();
    }
    real
}

struct Submodule {
    parent: GitSource,
    parent_dir: PathBuf,
    path: String,
    commit: String,
}

impl Submodule {
    fn all_in(dir: &Path, parent: &GitSource) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for entry in run(dir, &["ls-tree", "-r", "-z", "HEAD"])?.split('\0') {
            let Some(link) = entry.strip_prefix("160000 commit ") else { continue };
            let (commit, path) = link.split_once('\t').context("git listed no path")?;
            found.push(Self {
                parent: parent.clone(),
                parent_dir: dir.into(),
                path: path.into(),
                commit: commit.into(),
            });
        }
        Ok(found)
    }

    /// Returns the submodules that it has itself.
    fn fetch(&self) -> Result<Vec<Self>> {
        let dir = self.parent_dir.join(&self.path);
        ensure!(real_path(&dir) == dir && dir.is_dir(), "it is not a folder of the repository");
        let url = self.url().context("`.gitmodules` has no URL for it")?;
        let source = GitSource::of_foreign_url(&resolve(&url, &self.parent))
            .map_err(|refusal| anyhow::anyhow!(refusal.message))?;
        ensure!(
            is_local(&self.parent) || !is_local(&source),
            "a repository elsewhere may not name one on this machine"
        );
        let source = GitSource { commit: Some(self.commit.clone()), ..source };
        check_out(&dir, &source)?;
        Self::all_in(&dir, &source)
    }

    fn url(&self) -> Option<String> {
        let listing = ["config", "-z", "--no-includes", "--blob=HEAD:.gitmodules", "--list"];
        let listing = run(&self.parent_dir, &listing).ok()?;
        let mut settings = listing.split('\0').filter_map(|setting| setting.split_once('\n'));
        let (key, _) =
            settings.clone().find(|(key, path)| key.ends_with(".path") && *path == self.path)?;
        let wanted = format!("{}url", key.strip_suffix("path")?);
        settings.find(|(key, _)| *key == wanted).map(|(_, url)| url.into())
    }
}

fn is_local(source: &GitSource) -> bool {
    source.url.starts_with("file://")
}

/// A submodule's URL in full, with its parent's credential if it is on the same server.
fn resolve(url: &str, parent: &GitSource) -> String {
    let (server, path) = split_server(&parent.url);
    let (own_server, _) = split_server(parent.private_url.0.as_ref().unwrap_or(&parent.url));
    if url.starts_with('/') {
        return format!("file://{url}");
    }
    if !url.starts_with("./") && !url.starts_with("../") {
        return match split_server(url) {
            (named, path) if named == server => format!("{own_server}{path}"),
            _ => url.into(),
        };
    }
    let mut steps = Vec::from_iter(path.trim_end_matches('/').split('/'));
    for step in url.split('/') {
        match step {
            "." => {}
            ".." => drop(steps.pop()),
            name => steps.push(name),
        }
    }
    format!("{own_server}{}", steps.join("/"))
}

/// `SCHEME://HOST/` or `USER@HOST:`, and the rest.
fn split_server(url: &str) -> (&str, &str) {
    let end = match url.split_once("://") {
        Some((scheme, rest)) => rest.find('/').map(|at| scheme.len() + 3 + at),
        None => url.find(':'),
    };
    url.split_at(end.map_or(url.len(), |at| at + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_goes_to_its_own_server_only() {
        for (parent, url, resolved) in [
            ("https://t@a.example/x/y.git", "../z.git", "https://t@a.example/x/z.git"),
            ("https://t@a.example/x/y/", "./z", "https://t@a.example/x/y/z"),
            ("https://t@a.example/x", "../../../b.example/z", "https://t@a.example/b.example/z"),
            ("https://t@a.example/x", "https://a.example/z", "https://t@a.example/z"),
            ("https://t@a.example/x", "https://a.example.org/z", "https://a.example.org/z"),
            ("git@a.example:x/y", "../../w/z", "git@a.example:w/z"),
        ] {
            assert_eq!(resolve(url, &GitSource::of_url(parent)), resolved);
        }
    }
}
