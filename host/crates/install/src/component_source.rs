//! Gets a component from where a package, a project or the user says that it is.

use std::path::Path;

use style_engine::plugin::Binary;
use style_store::{GitSource, PackageSource};
use style_sys::disk::real_path;
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::ComponentFile;

use crate::fetch;

/// Also gives the source back, a git one with its commit.
pub fn read(
    source: &PackageSource,
    project: Option<&Path>,
) -> Result<(Binary, PackageSource), Diagnostic> {
    let PackageSource::Git(git) = source else {
        let path = source.path(project).ok_or_else(|| not_a_file(source))?;
        return Ok((ComponentFile::read(&path)?, source.clone()));
    };
    let (checkout, commit) = fetch::checkout(git)?;
    let path = real_path(&checkout.path().join(git.subdir.as_deref().unwrap_or_default()));
    if !path.starts_with(real_path(checkout.path())) || !path.is_file() {
        return Err(not_a_file(source));
    }
    let binary = Binary { name: source.to_string(), ..ComponentFile::read(&path)? };
    Ok((binary, PackageSource::Git(GitSource { commit: Some(commit), ..git.clone() })))
}

/// A file, or a `git+` source.
pub fn named(argument: &str) -> Result<PackageSource, Diagnostic> {
    Ok(PackageSource::of_scheme(argument)?.unwrap_or(PackageSource::Path(argument.into())))
}

/// The component alone, from a file or a `git+` source.
pub fn fetch(source: &str) -> Result<Binary, Diagnostic> {
    Ok(read(&named(source)?, None)?.0)
}

fn not_a_file(source: &PackageSource) -> Diagnostic {
    Diagnostic::error(Code::FileNotFound, format!("{source} is not a file"))
        .help("name a committed component after two slashes: git+URL//FILE.wasm")
}
