//! Plugin projects: making one, and building it with its language's toolchain.

mod build;
mod generate;
mod project;
mod sdk;
mod toolchain;

pub use build::build;
pub use generate::generate;
pub use project::{Language, Project};
