//! Why a git source cannot be fetched. A message may quote a URL with its credential, so it is
//! masked before it is shown.

use std::io;

use style_sys::git::GitError;

#[derive(Debug, thiserror::Error)]
pub(super) enum FetchError {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it has no commit {0}")]
    NoSuchCommit(String),
    #[error("{pinned} is only the start of the commit {commit}")]
    ShortenedCommit { pinned: String, commit: String },
    /// With the server's refusal, from which the credential has been taken out.
    #[error("tried with the credential that it was given: {0}")]
    CredentialRefused(String),
    #[error("the package has more than {0} submodules")]
    TooManySubmodules(usize),
    #[error("its submodule `{path}`")]
    Submodule { path: String, source: Box<Self> },
    #[error("git listed no path")]
    SubmoduleWithoutPath,
    #[error("it is not a folder of the repository")]
    SubmoduleOutside,
    #[error("`.gitmodules` has no URL for it")]
    SubmoduleWithoutUrl,
    #[error("{0}")]
    SubmoduleUrlRefused(String),
    #[error("a repository elsewhere may not name one on this machine")]
    SubmoduleIsLocal,
}
