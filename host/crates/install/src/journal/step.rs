//! One file's part in a journal: its draft, and how the draft takes its place.

use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use style_sys::disk;
use xxhash_rust::xxh3::xxh3_128;

/// `None` is a file that does not exist.
pub(crate) struct FileWrite {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    pub owner: FileOwner,
}

impl FileWrite {
    /// The write that undoes this one.
    pub(super) fn reversed(&self) -> Self {
        Self {
            path: self.path.clone(),
            before: self.after.clone(),
            after: self.before.clone(),
            owner: self.owner,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FileOwner {
    User,
    /// The user, and nobody else may read it.
    UserAlone,
    /// Only a change writes it.
    Home,
    /// A hook may write it too, so whatever it holds is replaced.
    Cache,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    pub path: PathBuf,
    /// With none, the file is removed.
    pub draft: Option<PathBuf>,
    /// A digest keeps the user's settings out of the journal.
    #[serde(rename = "before")]
    digest_before: Option<String>,
    owner: FileOwner,
}

impl Step {
    pub(super) fn new(position: usize, write: &FileWrite) -> Self {
        let path = disk::real_path(&write.path);
        let draft = path.with_file_name(format!(".style-{}-{position}.draft", std::process::id()));
        Self {
            path,
            draft: if write.after.is_some() { Some(draft) } else { None },
            digest_before: write.before.as_deref().map(digest),
            owner: write.owner,
        }
    }

    pub(super) fn write_draft(&self, write: &FileWrite) -> io::Result<()> {
        // Renaming over a file would go around the protection that its owner gave it.
        if self.owner != FileOwner::Cache
            && let Ok(file) = fs::metadata(&self.path)
            && file.permissions().readonly()
        {
            return Err(io::Error::other("the file is read-only"));
        }
        let (Some(draft), Some(bytes), Some(dir)) = (&self.draft, &write.after, self.path.parent())
        else {
            return Ok(());
        };
        if self.owner == FileOwner::User {
            fs::create_dir_all(dir)?;
            disk::create(draft, bytes, &self.path, 0o666)
        } else {
            disk::create_private_dir(dir)?;
            disk::create(draft, bytes, &self.path, 0o600)
        }
    }

    pub(super) fn perform(&self) -> io::Result<()> {
        tracing::debug!(path = %self.path.display(), removes = self.draft.is_none(), "writing");
        match &self.draft {
            Some(draft) if self.is_written_in_place() => {
                disk::overwrite(&self.path, &fs::read(draft)?)?;
                fs::remove_file(draft)
            }
            Some(draft) => disk::rename(draft, &self.path),
            None => disk::remove_if_present(&self.path),
        }
    }

    /// Whether the draft has taken the file's place. A removal leaves no such proof.
    pub(super) fn is_done(&self) -> bool {
        let Some(draft) = &self.draft else { return false };
        !draft.exists() && !self.is_untouched()
    }

    /// False if that would lose an edit that someone has made since the kill.
    pub(super) fn may_resume(&self) -> bool {
        let is_removed = self.draft.is_none() && !self.path.exists();
        is_removed
            || self.owner == FileOwner::Cache
            || self.is_untouched()
            || self.is_partly_overwritten()
    }

    fn is_written_in_place(&self) -> bool {
        matches!(self.owner, FileOwner::User | FileOwner::UserAlone)
            && disk::has_hard_links(&self.path)
    }

    /// Whether the file is as a kill in the middle of overwriting it leaves it.
    fn is_partly_overwritten(&self) -> bool {
        let Some(draft) = &self.draft else { return false };
        if !self.is_written_in_place() {
            return false;
        }
        let (Ok(now), Ok(wanted)) = (fs::read(&self.path), fs::read(draft)) else { return false };
        let unpadded = now.trim_ascii_end();
        let mut sizes = unpadded.len()..=now.len();
        unpadded == wanted.trim_ascii_end()
            || sizes.any(|size| Some(digest(&now[..size])) == self.digest_before)
    }

    fn is_untouched(&self) -> bool {
        let Ok(now) = disk::read_if_present(&self.path) else { return false };
        now.as_deref().map(digest) == self.digest_before
    }
}

fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}
