//! Gets one commit of a git source, through the user's own git.

mod error;
mod git;
mod submodules;

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use error::FetchError;
use style_store::{GitSource, PackageSource};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{error_chain, secrets};
use tempfile::TempDir;

/// A temporary checkout with the package's submodules, and the commit that it is of.
pub(crate) fn checkout(source: &GitSource) -> Result<(TempDir, String), Diagnostic> {
    check_out_with_submodules(source).map_err(|error| {
        let name = PackageSource::Git(source.clone()).pinned_name();
        let why = secrets::mask_urls(&error_chain(&error));
        Diagnostic::error(Code::FetchFailed, format!("cannot fetch {name}: {why}"))
    })
}

fn check_out_with_submodules(source: &GitSource) -> Result<(TempDir, String), FetchError> {
    let private = Permissions::from_mode(0o700);
    let dir = tempfile::Builder::new().prefix("style-").permissions(private).tempdir()?;
    let commit = git::check_out(dir.path(), source)?;
    submodules::fetch_needed(dir.path(), source)?;
    Ok((dir, commit))
}
