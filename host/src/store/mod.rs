//! What is kept in the STYLE home and in a project, and in which format.

mod home;
mod index;
mod lock;
pub mod log;
pub mod marks;
pub mod mutes;
pub mod project;
pub mod recording;
mod sessions;
mod timestamp;

pub use home::{Home, Scope};
pub use index::{Contents, Fallback, Header, Index, Surroundings};
pub use lock::{Footprint, Installed, Lock, Source};
pub use sessions::{SessionFile, expire as expire_state};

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
