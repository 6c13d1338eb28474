//! A package's directory as a whole: read once, approved by digest, and copied to the home.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use sha2::{Digest, Sha256};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};

use crate::{FileSelection, Inventory, OtherFiles, files};

const MAX_FILES: usize = 10_000;
const MAX_BYTES: u64 = 256 << 20;
/// What tools leave behind, which is never part of a package.
const JUNK_NAMES: [&str; 3] = [".git", "__pycache__", ".DS_Store"];

#[derive(PartialEq)]
pub struct PackageFile {
    pub bytes: Vec<u8>,
    is_executable: bool,
}

impl PackageFile {
    /// Reads at most one byte over the limit.
    fn read(path: &Path, limit: u64) -> io::Result<Self> {
        let file = disk::open_regular(path)?;
        let is_executable = file.metadata()?.permissions().mode() & 0o100 != 0;
        let mut bytes = Vec::new();
        file.take(limit + 1).read_to_end(&mut bytes)?;
        Ok(Self { bytes, is_executable })
    }

    fn digest(&self) -> String {
        format!("{:x}{}", Sha256::digest(&self.bytes), if self.is_executable { "+x" } else { "" })
    }
}

pub struct PackageContents {
    selection: FileSelection,
    pub files: BTreeMap<PathBuf, PackageFile>,
    /// The symbolic links that do not lead to a file in the package.
    pub left_out: Vec<PathBuf>,
    /// Every directory that was listed.
    pub dirs: BTreeSet<PathBuf>,
}

impl PackageContents {
    pub fn read(dir: &Path, selection: FileSelection) -> Result<Self, Diagnostic> {
        Self::read_where(dir, selection, |_, _| true)
    }

    pub(crate) fn read_scripts(dir: &Path, selection: FileSelection) -> Result<Self, Diagnostic> {
        Self::read_where(dir, selection, FileSelection::is_script)
    }

    fn read_where(
        dir: &Path,
        selection: FileSelection,
        is_wanted: fn(&FileSelection, &Path) -> bool,
    ) -> Result<Self, Diagnostic> {
        let top = dir.canonicalize().map_err(|error| unreadable(dir, error))?;
        let Listing { files, dirs } = Listing::of(&top, &selection)?;
        let mut contents = Self { selection, files: BTreeMap::new(), left_out: Vec::new(), dirs };
        let mut room = MAX_BYTES;
        for path in files.into_iter().filter(|path| is_wanted(&contents.selection, path)) {
            let real = disk::real_path(&top.join(&path));
            if !real.starts_with(&top) || !real.is_file() {
                contents.left_out.push(path);
                continue;
            }
            let file = PackageFile::read(&real, room).map_err(|error| unreadable(&real, error))?;
            let size = file.bytes.len() as u64;
            if size > room {
                return Err(too_large(dir, "256 MiB"));
            }
            room -= size;
            contents.files.insert(path, file);
        }
        tracing::debug!(
            files = contents.files.len(),
            bytes = MAX_BYTES - room,
            "read a package's directory"
        );
        Ok(contents)
    }

    pub fn inventory(&self) -> Inventory {
        let digests = self.files.iter().map(|(path, file)| (path.clone(), file.digest()));
        Inventory { selection: self.selection.clone(), digests: digests.collect() }
    }

    /// Makes the copy in `dir`, or repairs it.
    pub fn store(&self, dir: &Path) -> io::Result<()> {
        disk::create_private_dir(dir)?;
        for (path, file) in &self.files {
            let path = dir.join(path);
            if let Ok(stored) = PackageFile::read(&path, MAX_BYTES)
                && stored == *file
            {
                continue;
            }
            fs::remove_file(&path).ok();
            files::create_parent(&path)?;
            disk::fault_point()?;
            disk::replace(&path, &file.bytes, if file.is_executable { 0o700 } else { 0o600 })?;
        }
        Ok(())
    }
}

impl Inventory {
    /// A script that the copy in `dir` has lost, or has with other content.
    pub fn damaged_script(&self, dir: &Path) -> Option<&PathBuf> {
        for (path, digest) in self.scripts() {
            match PackageFile::read(&dir.join(path), MAX_BYTES) {
                Ok(file) if file.digest() == *digest => {}
                _ => return Some(path),
            }
        }
        None
    }
}

#[derive(Default)]
struct Listing {
    /// Files and links, from the package's top.
    files: BTreeSet<PathBuf>,
    /// The directories that hold them.
    dirs: BTreeSet<PathBuf>,
}

impl Listing {
    fn of(top: &Path, selection: &FileSelection) -> Result<Self, Diagnostic> {
        let mut listing = Self::default();
        for path in selection.sources.union(&selection.named) {
            let start = top.join(path);
            if start.exists() {
                listing.walk(top, &start, false)?;
            }
        }
        if selection.rest != OtherFiles::Nothing {
            listing.walk(top, top, selection.rest == OtherFiles::Unignored)?;
        }
        Ok(listing)
    }

    fn walk(
        &mut self,
        top: &Path,
        start: &Path,
        honours_gitignore: bool,
    ) -> Result<(), Diagnostic> {
        let mut walk = WalkBuilder::new(start);
        walk.standard_filters(false).git_ignore(honours_gitignore).require_git(false);
        for entry in walk.filter_entry(|entry| !is_junk(entry)).build() {
            let entry = entry.map_err(|error| unreadable(start, error))?;
            let Some(kind) = entry.file_type() else { continue };
            if kind.is_dir() {
                self.dirs.insert(entry.into_path());
            } else if let Ok(path) = entry.path().strip_prefix(top)
                && (kind.is_file() || kind.is_symlink())
            {
                if path.to_str().is_none() {
                    return Err(unreadable(path, "its name is not UTF-8"));
                }
                self.files.insert(path.to_owned());
            }
            if self.files.len() > MAX_FILES {
                return Err(too_large(top, "10,000 files"));
            }
        }
        Ok(())
    }
}

fn is_junk(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_editor_backup = name.ends_with('~') || name.ends_with(".swp") || name.starts_with(".#");
    JUNK_NAMES.contains(&&*name) || is_editor_backup || entry.path().join("CACHEDIR.TAG").exists()
}

fn unreadable(path: &Path, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::FileNotFound, format!("cannot read {}: {why}", path.display()))
}

fn too_large(dir: &Path, limit: &str) -> Diagnostic {
    Diagnostic::error(Code::PackageTooLarge, format!("{} holds more than {limit}", dir.display()))
        .help("give the package a directory of its own, or list the rest in its .gitignore")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selection(rest: OtherFiles) -> FileSelection {
        FileSelection { sources: ["STYLE.yaml".into()].into(), named: BTreeSet::new(), rest }
    }

    fn package() -> tempfile::TempDir {
        let dir = tempfile::tempdir().unwrap();
        for name in ["STYLE.yaml", "README.md", "check.sh", "check.sh~", "out.log"] {
            fs::write(dir.path().join(name), name).unwrap();
        }
        fs::write(dir.path().join(".gitignore"), "*.log\n.gitignore").unwrap();
        std::os::unix::fs::symlink("..", dir.path().join("outside")).unwrap();
        dir
    }

    #[test]
    fn the_selection_says_which_files_belong() {
        let dir = package();
        for (rest, expected) in [
            (OtherFiles::Nothing, "STYLE.yaml"),
            (OtherFiles::Unignored, "README.md STYLE.yaml check.sh"),
            (OtherFiles::Everything, ".gitignore README.md STYLE.yaml check.sh out.log"),
        ] {
            let contents = PackageContents::read(dir.path(), selection(rest)).unwrap();
            let names = Vec::from_iter(contents.files.keys().map(|path| path.to_str().unwrap()));
            assert_eq!(names.join(" "), expected);
            assert_eq!(contents.left_out.len(), usize::from(rest != OtherFiles::Nothing));
        }
    }

    #[test]
    fn a_changed_script_in_the_copy_is_noticed_and_repaired() {
        let (dir, copy) = (package(), tempfile::tempdir().unwrap());
        let contents = PackageContents::read(dir.path(), selection(OtherFiles::Unignored)).unwrap();
        contents.store(copy.path()).unwrap();
        fs::write(copy.path().join("README.md"), "changed").unwrap();
        assert_eq!(contents.inventory().damaged_script(copy.path()), None);
        fs::write(copy.path().join("check.sh"), "changed").unwrap();
        assert_eq!(contents.inventory().damaged_script(copy.path()), Some(&"check.sh".into()));
        contents.store(copy.path()).unwrap();
        assert_eq!(contents.inventory().damaged_script(copy.path()), None);
    }
}
