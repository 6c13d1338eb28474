//! The repository that holds the snapshots: `style` in the user's git directory.
//!
//! It shares no ref, object or setting with the user's. So no push, clone or garbage collection of
//! theirs reaches it, and it goes where their repository goes. Only its owner may enter it.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use style_sys::{disk, git};

use super::{Result, SnapshotError};

/// These outrank a project's `.gitattributes`, so that git converts nothing.
const ATTRIBUTES: &str = "* -text -filter -ident -working-tree-encoding !eol !diff\n";
/// The refs stay files, so that a hook can look for them without git.
const CONFIG: &str = "\
[core]
\trepositoryFormatVersion = 1
\tfileMode = true
\tignoreCase = false
\tlogAllRefUpdates = false
\tprotectNTFS = false
\tsymlinks = true
\ttrustCtime = true
\tcheckStat = default
[gc]
\tpackRefs = false
";

pub(crate) struct Archive {
    pub dir: PathBuf,
    /// The user's git directory, which all worktrees share.
    pub(super) common_dir: PathBuf,
}

impl Archive {
    pub(crate) fn of(root: &Path) -> Option<Self> {
        let common_dir = git::Checkout::around(root)?.common_dir();
        let mut dir = common_dir.join("style");
        let user = rustix::process::geteuid();
        if !user.is_root()
            && let Ok(found) = fs::metadata(&dir)
            && found.uid() != user.as_raw()
        {
            dir.set_file_name(format!("style-{}", user.as_raw()));
        }
        Some(Self { dir, common_dir })
    }

    /// Whether it holds snapshots under this name.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.dir.join("refs/style").join(name).is_dir()
    }

    pub(super) fn exists(&self) -> bool {
        self.dir.join("HEAD").exists() && self.dir.join("refs").exists()
    }

    /// Not by `git init`, whose result depends on the user's settings.
    pub(super) fn create(&self, is_sha256: bool) -> Result<()> {
        tracing::debug!(dir = %self.dir.display(), "creating the archive of snapshots");
        self.write_files(is_sha256)
            .map_err(|source| SnapshotError::UnwritableDir { dir: self.dir.clone(), source })
    }

    fn write_files(&self, is_sha256: bool) -> io::Result<()> {
        let hash = if is_sha256 { "[extensions]\n\tobjectFormat = sha256\n" } else { "" };
        disk::create_private_dir(&self.dir.join("objects/pack"))?;
        disk::store(&self.dir.join("config"), format!("{CONFIG}{hash}").as_bytes())?;
        disk::store(&self.dir.join("info/attributes"), ATTRIBUTES.as_bytes())?;
        disk::store(&self.dir.join("HEAD"), b"ref: refs/heads/none\n")?;
        disk::create_private_dir(&self.dir.join("refs"))
    }
}
