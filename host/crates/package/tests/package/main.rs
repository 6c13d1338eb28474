//! The package format: what `load` accepts, and where `plan` puts it.

// Clippy exempts test functions, but not their helpers.
#![allow(clippy::unwrap_used)]

mod approval;
mod budgets;
mod evaluation;
mod files;
mod harnesses;
mod header;
mod hints;
mod lints;
mod merging;
mod placement;
mod report;
mod requires;
mod rules;
mod salvage;
mod support;
