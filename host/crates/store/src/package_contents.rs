//! A package's directory as a whole: read once, approved by digest, and copied to the home.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};

const MAX_FILES: usize = 10_000;
const MAX_BYTES: u64 = 256 << 20;
/// What tools leave behind, which is never part of a package.
const LITTER: [&str; 3] = [".git", "__pycache__", ".DS_Store"];

/// Which files of a directory belong to the package.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileSelection {
    /// The files and folders that its rules are read from.
    pub sources: BTreeSet<PathBuf>,
    /// The files and folders that its commands name.
    pub named: BTreeSet<PathBuf>,
    pub rest: OtherFiles,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OtherFiles {
    Nothing,
    /// All that the package's own `.gitignore` files leave.
    Unignored,
    Everything,
}

impl FileSelection {
    /// Whether a command could run this file, which is then approved along with the command.
    fn is_script(&self, path: &Path) -> bool {
        self.named.iter().any(|named| path.starts_with(named))
            || (self.rest != OtherFiles::Nothing
                && !self.sources.contains(path)
                && path.extension().is_none_or(|extension| extension != "md"))
    }

    pub fn may_hold_scripts(&self) -> bool {
        self.rest != OtherFiles::Nothing || !self.named.is_empty()
    }
}

/// A bundle's files by their digests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    #[serde(rename = "extent")]
    pub selection: FileSelection,
    pub digests: BTreeMap<PathBuf, String>,
}

impl Inventory {
    pub fn scripts(&self) -> impl Iterator<Item = (&PathBuf, &String)> {
        self.digests.iter().filter(|(path, _)| self.selection.is_script(path))
    }

    pub fn digest(&self) -> String {
        digest_of_all(self.digests.iter())
    }

    pub fn scripts_digest(&self) -> String {
        digest_of_all(self.scripts())
    }

    /// A script that the copy in `dir` has lost, or has with other content.
    pub fn damaged_script(&self, dir: &Path) -> Option<&PathBuf> {
        let is_damaged = |(path, digest): &(&PathBuf, &String)| {
            !PackageFile::read(&dir.join(path), MAX_BYTES)
                .is_ok_and(|item| item.digest() == **digest)
        };
        self.scripts().find(is_damaged).map(|(path, _)| path)
    }
}

fn digest_of_all<'a>(files: impl Iterator<Item = (&'a PathBuf, &'a String)>) -> String {
    let mut hasher = Sha256::new();
    for (path, digest) in files {
        hasher.update([path.as_os_str().as_encoded_bytes(), digest.as_bytes(), b""].join(&0));
    }
    format!("{:x}", hasher.finalize())
}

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
        Self::read_only(dir, selection, |_, _| true)
    }

    pub(super) fn read_scripts(dir: &Path, selection: FileSelection) -> Result<Self, Diagnostic> {
        Self::read_only(dir, selection, FileSelection::is_script)
    }

    fn read_only(
        dir: &Path,
        selection: FileSelection,
        is_wanted: fn(&FileSelection, &Path) -> bool,
    ) -> Result<Self, Diagnostic> {
        let top = dir.canonicalize().map_err(|error| unreadable(dir, error))?;
        let (paths, dirs) = list(&top, &selection)?;
        let mut bundle = Self { selection, files: BTreeMap::new(), left_out: Vec::new(), dirs };
        let mut room = MAX_BYTES;
        for path in paths.into_iter().filter(|path| is_wanted(&bundle.selection, path)) {
            let real = disk::real_path(&top.join(&path));
            if !real.starts_with(&top) || !real.is_file() {
                bundle.left_out.push(path);
                continue;
            }
            let item = PackageFile::read(&real, room).map_err(|error| unreadable(&real, error))?;
            room = (room.checked_sub(item.bytes.len() as u64))
                .ok_or_else(|| too_large(dir, "256 MiB"))?;
            bundle.files.insert(path, item);
        }
        Ok(bundle)
    }

    pub fn inventory(&self) -> Inventory {
        let digests = self.files.iter().map(|(path, item)| (path.clone(), item.digest()));
        Inventory { selection: self.selection.clone(), digests: digests.collect() }
    }

    /// Makes the copy in `dir`, or mends it.
    pub fn store(&self, dir: &Path) -> io::Result<()> {
        disk::create_private_dir(dir)?;
        for (path, item) in &self.files {
            let path = dir.join(path);
            if PackageFile::read(&path, MAX_BYTES).is_ok_and(|stored| stored == *item) {
                continue;
            }
            fs::remove_file(&path).ok();
            path.parent().map_or(Ok(()), disk::create_private_dir)?;
            disk::fault_point()?;
            disk::replace(&path, &item.bytes, if item.is_executable { 0o700 } else { 0o600 })?;
        }
        Ok(())
    }
}

/// The files and links of the selection from `top`, and the directories that hold them.
fn list(
    top: &Path,
    selection: &FileSelection,
) -> Result<(BTreeSet<PathBuf>, BTreeSet<PathBuf>), Diagnostic> {
    let named = selection.sources.union(&selection.named).map(|path| top.join(path));
    let named = named.filter(|path| path.exists()).map(|path| (path, false));
    let rest = (selection.rest != OtherFiles::Nothing)
        .then(|| (top.into(), selection.rest == OtherFiles::Unignored));
    let (mut files, mut dirs) = (BTreeSet::new(), BTreeSet::new());
    for (start, honours_gitignore) in named.chain(rest) {
        let mut walk = WalkBuilder::new(&start);
        walk.standard_filters(false).git_ignore(honours_gitignore).require_git(false);
        for entry in walk.filter_entry(|entry| !is_litter(entry)).build() {
            let entry = entry.map_err(|error| unreadable(&start, error))?;
            match (entry.file_type(), entry.path().strip_prefix(top)) {
                (Some(kind), _) if kind.is_dir() => drop(dirs.insert(entry.into_path())),
                (Some(kind), Ok(path)) if kind.is_file() || kind.is_symlink() => {
                    path.to_str().ok_or_else(|| unreadable(path, "its name is not UTF-8"))?;
                    files.insert(path.to_owned());
                }
                _ => {}
            }
            if files.len() > MAX_FILES {
                return Err(too_large(top, "10,000 files"));
            }
        }
    }
    Ok((files, dirs))
}

fn is_litter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_editors = name.ends_with('~') || name.ends_with(".swp") || name.starts_with(".#");
    let is_cache = || entry.path().join("CACHEDIR.TAG").exists();
    LITTER.contains(&&*name) || is_editors || is_cache()
}

fn unreadable(path: &Path, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::FileNotFound, format!("cannot read {}: {why}", path.display()))
}

fn too_large(dir: &Path, limit: &str) -> Diagnostic {
    Diagnostic::error(Code::PackageTooLarge, format!("{} holds more than {limit}", dir.display()))
        .help("give the package a directory of its own, or list the rest in its .gitignore")
}
