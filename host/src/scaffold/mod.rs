//! Plugin projects: making one, and building it with its language's toolchain.

mod build;
mod componentize;
mod generate;
mod project;
mod sdk;
mod stamp;
mod toolchain;

pub(crate) use build::build;
pub(crate) use generate::generate;
pub(crate) use project::{Language, PluginProject};
pub(crate) use stamp::check_fresh;
