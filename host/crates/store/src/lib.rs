//! The files that are kept in the STYLE home and in a project: where each one is, its format, and
//! how it is read and written while other processes do the same.
//!
//! It must not know what a harness or a plugin does, nor decide what is installed or in force.

mod approvals;
mod checkout_record;
pub mod checkouts;
pub mod duplicate_hooks;
mod effort_file;
mod files;
mod format;
mod home;
mod hook_lock;
mod identity;
mod index;
mod installation;
mod inventory;
mod lockfile;
pub mod log;
pub mod markers;
pub mod mutes;
mod override_file;
mod package_contents;
mod package_dir;
mod place;
pub mod project;
pub mod recording;
pub mod refusals;
mod scope;
mod sessions;
mod source;
pub mod state_dir;
mod timestamp;
pub mod trace;
mod undo_record;
pub mod user_exceptions;
mod yaml_edit;
mod yaml_file;

pub use approvals::Approvals;
pub use checkout_record::{CheckoutRecord, HeldPackage};
pub use effort_file::EffortFile;
pub use format::{NewerFormat, ReadError, WriteError, from_json};
pub use home::{Home, HomeError};
pub use identity::RepositoryIdentity;
pub use index::{FallbackReplies, Index, IndexContents, IndexError, IndexHeader, ScopeData};
pub use installation::Installation;
pub use inventory::{FileSelection, Inventory, OtherFiles};
pub use lockfile::{InstalledPackage, Lock};
pub use override_file::OverrideFile;
pub use package_contents::PackageContents;
pub use package_dir::PackageDir;
pub use place::Place;
pub use scope::{HookScope, InvalidScope, Scope};
pub use sessions::{SessionError, SessionFile};
pub use source::{GitSource, PackageSource, stays_inside};
pub use undo_record::{SharedUndoRecords, UndoRecord, UnreadableUndoRecords};
