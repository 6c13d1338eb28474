//! Fetches the submodules that hold a package, or lie in it. Each is a source like any other, so
//! it is checked and fetched as one, and nothing else in `.gitmodules` counts.

use std::path::{Path, PathBuf};

use style_store::GitSource;
use style_sys::disk::real_path;

use super::error::FetchError;
use super::git::{check_out, run};

/// Submodules may lead in a circle.
const MAX_SUBMODULES: usize = 64;

/// `top` is a checkout of `source`.
pub(super) fn fetch_needed(top: &Path, source: &GitSource) -> Result<(), FetchError> {
    let top = real_path(top);
    let mut unfetched = Submodule::all_in(&top, source)?;
    for fetched in 0.. {
        // A submodule may have brought a link that is on the way to the package.
        let package = package_dir(&top.join(source.subdir.as_deref().unwrap_or_default()));
        let Some(position) = unfetched.iter().position(|module| module.overlaps(&package)) else {
            break;
        };
        if fetched >= MAX_SUBMODULES {
            return Err(FetchError::TooManySubmodules(MAX_SUBMODULES));
        }
        let submodule = unfetched.swap_remove(position);
        match submodule.fetch() {
            Ok(nested) => unfetched.extend(nested),
            Err(error) => {
                return Err(FetchError::Submodule { path: submodule.path, source: error.into() });
            }
        }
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
    fn all_in(dir: &Path, parent: &GitSource) -> Result<Vec<Self>, FetchError> {
        let mut found = Vec::new();
        for entry in run(dir, &["ls-tree", "-r", "-z", "HEAD"])?.split('\0') {
            let Some(link) = entry.strip_prefix("160000 commit ") else { continue };
            let (commit, path) = link.split_once('\t').ok_or(FetchError::SubmoduleWithoutPath)?;
            found.push(Self {
                parent: parent.clone(),
                parent_dir: dir.into(),
                path: path.into(),
                commit: commit.into(),
            });
        }
        Ok(found)
    }

    /// Whether it holds the package's folder, or lies in it.
    fn overlaps(&self, package: &Path) -> bool {
        let dir = self.parent_dir.join(&self.path);
        package.starts_with(&dir) || dir.starts_with(package)
    }

    /// Returns the submodules that it has itself.
    fn fetch(&self) -> Result<Vec<Self>, FetchError> {
        let dir = self.parent_dir.join(&self.path);
        if real_path(&dir) != dir || !dir.is_dir() {
            return Err(FetchError::SubmoduleOutside);
        }
        let url = self.url().ok_or(FetchError::SubmoduleWithoutUrl)?;
        let source = GitSource::of_foreign_url(&resolve(&url, &self.parent))
            .map_err(|refusal| FetchError::SubmoduleUrlRefused(refusal.message))?;
        if is_local(&source) && !is_local(&self.parent) {
            return Err(FetchError::SubmoduleIsLocal);
        }
        let source = GitSource { commit: Some(self.commit.clone()), ..source };
        check_out(&dir, &source)?;
        Self::all_in(&dir, &source)
    }

    fn url(&self) -> Option<String> {
        let arguments = ["config", "-z", "--no-includes", "--blob=HEAD:.gitmodules", "--list"];
        let listing = run(&self.parent_dir, &arguments).ok()?;
        let mut settings = listing.split('\0').filter_map(|setting| setting.split_once('\n'));
        let (path_key, _) =
            settings.clone().find(|(key, path)| key.ends_with(".path") && *path == self.path)?;
        let url_key = format!("{}url", path_key.strip_suffix("path")?);
        settings.find(|(key, _)| *key == url_key).map(|(_, url)| url.into())
    }
}

fn is_local(source: &GitSource) -> bool {
    source.url.starts_with("file://")
}

/// A submodule's URL in full, with its parent's credential if it is on the same server.
fn resolve(url: &str, parent: &GitSource) -> String {
    let (server, parent_path) = split_server(&parent.url);
    let (private_server, _) = split_server(parent.private_url.0.as_ref().unwrap_or(&parent.url));
    if url.starts_with('/') {
        return format!("file://{url}");
    }
    if !url.starts_with("./") && !url.starts_with("../") {
        return match split_server(url) {
            (named, path) if named == server => format!("{private_server}{path}"),
            _ => url.into(),
        };
    }
    let mut segments = Vec::from_iter(parent_path.trim_end_matches('/').split('/'));
    for segment in url.split('/') {
        if segment == ".." {
            segments.pop();
        } else if segment != "." {
            segments.push(segment);
        }
    }
    format!("{private_server}{}", segments.join("/"))
}

/// `SCHEME://HOST/` or `USER@HOST:`, and the rest.
fn split_server(url: &str) -> (&str, &str) {
    let separator = match url.split_once("://") {
        Some((scheme, rest)) => rest.find('/').map(|slash| scheme.len() + "://".len() + slash),
        None => url.find(':'),
    };
    match separator {
        Some(separator) => url.split_at(separator + 1),
        None => (url, ""),
    }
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
