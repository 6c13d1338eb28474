//! Runs the tests beside a package's rules, on every harness, through the pipeline of a live event.
//!
//! A [`TestRunner`] places one rule on each harness, and plays each case in a [`TestSession`].

mod error;
mod files;
mod harness_test;
mod left_files;
mod line_edit;
mod placement;
mod repository;
mod result;
mod runner;
mod script;
mod session;
mod variants;

pub use error::{CaseError, IndexBuildError, SetupError};
pub use placement::index_of;
pub use result::{CaseReport, CaseResult, CaseStatus};
pub use runner::{TestOptions, TestRunner};
pub use session::{HookCall, SessionOptions, TestSession};
