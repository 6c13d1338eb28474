//! What is kept in the STYLE home and in a project, and in which format.

mod approvals;
pub mod checkouts;
mod document;
pub mod duplicate_hooks;
mod home;
mod identity;
mod index;
mod installation;
mod lock;
pub mod log;
pub mod markers;
pub mod mutes;
mod override_file;
mod package_contents;
mod place;
pub mod project;
pub mod recording;
mod sessions;
mod source;
pub mod state_dir;
mod timestamp;
mod undo_record;
mod yaml_text;

pub use approvals::Approvals;
pub use home::{Home, HookScope, Scope};
pub use identity::RepositoryIdentity;
pub use index::{FallbackReplies, Index, IndexContents, IndexHeader, ScopeData};
pub use installation::{CheckoutRecord, HeldPackage, Installation};
pub use lock::{InstalledPackage, Lock, UndoRecord};
pub use override_file::OverrideFile;
pub use package_contents::{FileSelection, Inventory, OtherFiles, PackageContents};
pub use place::Place;
pub use sessions::SessionFile;
pub use source::{GitSource, PackageDir, PackageSource, stays_inside};
pub use undo_record::SharedUndoRecords;

/// Reads a JSON file of ours, in a format up to `known`.
pub fn from_json<T: serde::de::DeserializeOwned>(bytes: &[u8], known: u32) -> anyhow::Result<T> {
    check_format(serde_json::from_slice::<Format>(bytes)?.format, known)?;
    Ok(serde_json::from_slice(bytes)?)
}

/// Refuses a file that a later version wrote.
fn check_format(found: u32, known: u32) -> anyhow::Result<()> {
    anyhow::ensure!(
        found <= known,
        "it has format {found}, and this version of style reads up to {known}; upgrade style"
    );
    Ok(())
}

/// The one key that every format of every file has.
#[derive(serde::Deserialize)]
struct Format {
    format: u32,
}
