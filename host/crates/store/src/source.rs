//! Where a package comes from.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use style_package::Files;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::secrets;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PackageSource {
    /// An absolute path on this machine.
    Path(PathBuf),
    /// A path from the project's root.
    InProject(PathBuf),
    Builtin(String),
    Git(GitSource),
}

/// `git+URL[//SUBDIR][?ref=REF]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredGitSource")]
pub struct GitSource {
    /// Without any credential.
    pub url: String,
    pub private_url: PrivateUrl,
    pub subdir: Option<String>,
    /// A branch, tag or commit. With none, the repository's default branch.
    pub reference: Option<String>,
    /// What the reference was when it was fetched.
    pub commit: Option<String>,
}

/// The URL as it was typed, if that held a credential. It is for git and the lock alone, and is no
/// part of what a source is.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PrivateUrl(pub Option<String>);

impl PartialEq for PrivateUrl {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for PrivateUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(secrets::MASK)
    }
}

/// In an earlier lock, `url` may hold the credential.
#[derive(Deserialize)]
struct StoredGitSource {
    url: String,
    #[serde(default)]
    private_url: PrivateUrl,
    subdir: Option<String>,
    reference: Option<String>,
    commit: Option<String>,
}

impl From<StoredGitSource> for GitSource {
    fn from(stored: StoredGitSource) -> Self {
        let StoredGitSource { url, private_url, subdir, reference, commit } = stored;
        let bare = Self::of_url(private_url.0.as_ref().unwrap_or(&url));
        Self { subdir, reference, commit, ..bare }
    }
}

impl PackageSource {
    /// A built-in pack or a git source; `None` for a path.
    pub fn of_scheme(text: &str) -> Result<Option<Self>, Diagnostic> {
        if let Some(name) = text.strip_prefix("builtin:") {
            return Ok(Some(Self::Builtin(name.into())));
        }
        match text.strip_prefix("git+") {
            Some(rest) => Ok(Some(Self::Git(GitSource::parse(rest)?))),
            None => Ok(None),
        }
    }

    /// A path from the project's root, in its one spelling.
    pub fn in_project(path: &Path) -> Self {
        let path: PathBuf =
            path.iter().filter(|step| *step != "." && *step != Files::MANIFEST).collect();
        Self::InProject(if path.as_os_str().is_empty() { ".".into() } else { path })
    }

    /// The package's directory or single file, if it is on this machine.
    pub fn path(&self, project: Option<&Path>) -> Option<PathBuf> {
        match self {
            Self::Builtin(_) | Self::Git(_) => None,
            Self::Path(path) | Self::InProject(path) => {
                Some(project.unwrap_or(Path::new("")).join(path).components().collect())
            }
        }
    }

    /// The directory that the package's commands can find their own files in.
    pub fn dir(&self, project: &Path) -> Option<PathBuf> {
        let path = self.path(Some(project))?;
        if path.is_file() { path.parent().map(PathBuf::from) } else { Some(path) }
    }

    pub fn commit(&self) -> Option<&str> {
        match self {
            Self::Git(git) => git.commit.as_deref(),
            _ => None,
        }
    }

    /// A project's file holds no credential, so it comes from what this user has installed.
    pub fn with_credential_of(mut self, installed: Option<&Self>) -> Self {
        if let (Self::Git(source), Some(Self::Git(known))) = (&mut self, installed)
            && source.url == known.url
            && source.private_url.0.is_none()
        {
            source.private_url = known.private_url.clone();
        }
        self
    }

    /// With the start of its commit, for people.
    pub fn pinned_name(&self) -> String {
        match self.commit() {
            Some(commit) => format!("{self} ({})", style_text::head(commit, 12)),
            None => self.to_string(),
        }
    }
}

impl fmt::Display for PackageSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(name) => write!(f, "builtin:{name}"),
            Self::Path(path) | Self::InProject(path) => path.display().fmt(f),
            Self::Git(GitSource { url, subdir, reference, .. }) => {
                write!(f, "git+{url}")?;
                if let Some(subdir) = subdir {
                    write!(f, "//{subdir}")?;
                }
                if let Some(reference) = reference {
                    write!(f, "?ref={reference}")?;
                }
                Ok(())
            }
        }
    }
}

impl GitSource {
    /// The whole repository, at its default branch.
    pub fn of_url(typed: &str) -> Self {
        let url = secrets::without_credential(typed);
        let private_url = PrivateUrl((url != typed).then(|| typed.into()));
        Self { url, private_url, subdir: None, reference: None, commit: None }
    }

    /// As [`Self::of_url`], for a URL that nobody has checked.
    pub fn of_foreign_url(url: &str) -> Result<Self, Diagnostic> {
        check_url(url)?;
        Ok(Self::of_url(url))
    }

    /// No message may quote a part of `text` that could be a credential.
    fn parse(text: &str) -> Result<Self, Diagnostic> {
        let (place, query) = text.split_once('?').unwrap_or((text, ""));
        let (scheme, rest) = place.split_once("://").unwrap_or(("", place));
        let (repository, subdir) = rest.split_once("//").unwrap_or((rest, ""));
        let url = &place[..place.len() - rest.len() + repository.len()];
        check_url(url)?;
        if scheme == "https" && place.contains('#') {
            return Err(unsupported("the URL has a `#`").help("name a branch with ?ref=REF"));
        }
        if !stays_inside(Path::new(subdir)) {
            return Err(unsupported(format!("`{subdir}` leads out of the repository")));
        }
        let mut source = Self::of_url(url);
        if !subdir.is_empty() {
            source.subdir = Some(subdir.trim_end_matches('/').into());
        }
        match query.strip_prefix("ref=") {
            Some(reference) if !reference.contains('&') => source.at(reference),
            None if query.is_empty() => Ok(source),
            _ => Err(unsupported("the only option is ?ref=REF").help(
                "git cannot send a token in a query; put it before the host, as in https://TOKEN@HOST",
            )),
        }
    }

    /// The same repository at another reference, which git cannot take for an option or a refspec.
    pub fn at(self, reference: &str) -> Result<Self, Diagnostic> {
        if reference.is_empty()
            || reference.starts_with(['-', '+'])
            || reference.contains(is_special_in_reference)
        {
            return Err(unsupported(format!("`{reference}` is not a branch, tag or commit")));
        }
        let commit = is_commit(reference).then(|| reference.to_lowercase());
        Ok(Self { reference: Some(reference.into()), commit, ..self })
    }
}

/// Refuses a URL that git would take for an option, a path or a command, or could not use.
fn check_url(url: &str) -> Result<(), Diagnostic> {
    let (scheme, repository) = url.split_once("://").unwrap_or(("", url));
    let authority = repository.split('/').next().unwrap_or_default();
    let is_scp_like = scheme.is_empty()
        && authority.split_once(':').is_some_and(|(host, _)| host.contains('@'))
        && !authority.contains("::");
    if !(is_scp_like || ["https", "ssh", "file"].contains(&scheme))
        || repository.is_empty()
        || repository.starts_with('-')
    {
        let help = "start it with git+https://, git+ssh:// or git+file://";
        return Err(unsupported("this is not an https, ssh or file URL").help(help));
    }
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    if ["ssh", "file"].contains(&scheme) && user.contains(':') {
        let why = format!("the URL holds a password, which git does not use with {scheme}");
        return Err(unsupported(why).help("leave it out"));
    }
    let after_address = host.rsplit(']').next().unwrap_or_default();
    let (_, port) = after_address.split_once(':').unwrap_or_default();
    if scheme == "https" && !port.bytes().all(|byte| byte.is_ascii_digit()) {
        let help = "in a password, write `/` as %2F and `?` as %3F";
        return Err(unsupported("the URL's port is not a number").help(help));
    }
    Ok(())
}

fn is_special_in_reference(c: char) -> bool {
    c.is_control() || " ~^:?*[\\&".contains(c)
}

/// A whole SHA-1 or SHA-256.
pub(crate) fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn stays_inside(path: &Path) -> bool {
    path.components().all(|step| matches!(step, Component::Normal(_) | Component::CurDir))
}

fn unsupported(why: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::SourceUnsupported, why)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> PackageSource {
        PackageSource::of_scheme(text).unwrap().unwrap()
    }

    #[test]
    fn a_source_is_written_as_it_was_read() {
        for text in [
            "builtin:secrets",
            "git+https://example.com/a.git",
            "git+https://example.com:8443/a//rules/team?ref=v1",
            "git+ssh://git@example.com/a?ref=release/1",
            "git+git@example.com:a.git",
            "git+file:///srv/a//rules",
        ] {
            assert_eq!(parse(text).to_string(), text);
        }
        assert_eq!(PackageSource::of_scheme("rules/team"), Ok(None));
    }

    #[test]
    fn what_git_could_misread_is_refused() {
        for (text, reason) in [
            ("git+http://example.com/a", "not an https"),
            ("git+ext::sh", "not an https"),
            ("git+ssh://-oOption/a", "not an https"),
            ("git+ssh://ada:pw@example.com/a", "holds a password"),
            ("git+https://ada:p/w@example.com/a", "port is not a number"),
            ("git+https://example.com/a#main", "has a `#`"),
            ("git+https://example.com/a//../b", "leads out"),
            ("git+https://example.com/a?token=x", "the only option"),
            ("git+https://example.com/a?ref=-x", "not a branch"),
            ("git+https://example.com/a?ref=a:b", "not a branch"),
        ] {
            let error = PackageSource::of_scheme(text).unwrap_err();
            assert!(error.message.contains(reason), "{text}: {error}");
        }
    }

    #[test]
    fn a_credential_is_kept_for_git_and_never_shown() {
        let typed = parse("git+https://ada:hunter2@example.com/a");
        let older_lock = r#"{"git": {"url": "https://ada:hunter2@example.com/a"}}"#;
        let from_project = parse(&typed.to_string()).with_credential_of(Some(&typed));
        for source in [typed, serde_json::from_str(older_lock).unwrap(), from_project] {
            assert!(!format!("{source} {source:?}").contains("hunter2"));
            assert!(serde_json::to_string(&source).unwrap().contains("hunter2"));
        }
    }

    #[test]
    fn a_path_in_the_project_has_one_spelling() {
        for (typed, spelled) in
            [("./rules/", "rules"), ("rules/STYLE.yaml", "rules"), ("STYLE.yaml", ".")]
        {
            assert_eq!(PackageSource::in_project(Path::new(typed)).to_string(), spelled);
        }
    }
}
