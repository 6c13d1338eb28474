//! A package's directory on disk. No symbolic link in it is followed.

use std::io::{self, Read};
use std::path::Path;

use cap_std::fs::Dir;

use super::{ReadError, SizeLimit};

pub(super) struct Directory(Dir);

/// What a walk below a folder came upon, by path.
#[derive(Default)]
pub(super) struct Listing {
    pub markdown: Vec<String>,
    pub errors: Vec<(String, ReadError)>,
}

impl Directory {
    pub(super) fn open(root: &Path) -> io::Result<Self> {
        Dir::open_ambient_dir(root, cap_std::ambient_authority()).map(Self)
    }

    pub(super) fn read(&self, path: &str, limit: SizeLimit) -> Result<Vec<u8>, ReadError> {
        self.refuse_symlinks(Path::new(path))?;
        let metadata = self.0.metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file").into());
        }
        limit.check(metadata.len())?;
        let mut bytes = Vec::new();
        self.0.open(path)?.take(limit.bytes).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Looks at each step of the path, the outermost first.
    fn refuse_symlinks(&self, path: &Path) -> Result<(), ReadError> {
        let steps: Vec<&Path> = path.ancestors().filter(|step| *step != Path::new("")).collect();
        for step in steps.into_iter().rev() {
            if self.0.symlink_metadata(step)?.is_symlink() {
                return Err(ReadError::Symlink(step.into()));
            }
        }
        Ok(())
    }

    pub(super) fn list(&self, folder: &str) -> Listing {
        let mut listing = Listing::default();
        let mut pending = vec![folder.to_owned()];
        while let Some(path) = pending.pop() {
            let Ok(metadata) = self.0.symlink_metadata(&path) else {
                continue;
            };
            if metadata.is_symlink() {
                listing.errors.push((path.clone(), ReadError::Symlink(path.into())));
            } else if metadata.is_dir() {
                match self.children(&path) {
                    Ok(children) => pending.extend(children),
                    Err(error) => listing.errors.push((path, ReadError::Io(error))),
                }
            } else if super::markdown_stem(&path).is_some() {
                listing.markdown.push(path);
            }
        }
        listing
    }

    fn children(&self, folder: &str) -> io::Result<Vec<String>> {
        let mut children = Vec::new();
        for entry in self.0.read_dir(folder)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            // Editors leave dot files, some of them symlinks, beside what they edit.
            if !name.starts_with('.') {
                children.push(format!("{folder}/{name}"));
            }
        }
        Ok(children)
    }
}
