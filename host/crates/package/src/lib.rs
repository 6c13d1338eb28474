//! Rule packages: [`load`] turns a package's [`Files`] into checked rules, reporting every problem
//! on the way, and [`plan`] decides where those rules go on a harness.
//!
//! It knows a harness only by its manifest, and a plugin only through the catalog. It runs nothing,
//! writes nothing, and reads no file outside the package.

mod builtin;
mod files;
mod header;
mod keys;
mod load;
mod native_hook;
mod overrides;
mod package;
pub mod plan;
mod report;
mod rule;
mod salvage;
mod test_case;
pub mod yaml;
pub mod yaml_writer;

pub use files::{Files, Snapshot, Tree};
pub use header::{Budget, Header, Setting, Settings};
pub use load::{command_tests, load, load_overridden, name_of, read_exception};
pub use native_hook::{Handler, NativeHook, NativeMapping};
pub use overrides::{Override, Overrides};
pub use package::Package;
pub use report::Report;
pub use rule::{Fallback, Rule};
pub use salvage::{salvage, soften_stand_in};
pub use test_case::{Expectation, Given, Input, TestCase, Tests};
