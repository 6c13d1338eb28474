//! Tests of the built binary, with the real components. They are one program so that they link once.

// As in any test, a failed `unwrap` here is a failed test.
#![allow(clippy::print_stdout, clippy::unwrap_used, clippy::expect_used)]

mod checkouts;
mod debug_log;
mod docs;
mod format;
mod gate;
mod gemini;
mod guards;
mod harnesses;
mod import;
mod inspect;
mod install;
mod kit;
mod layers;
mod pipeline;
mod plugins;
mod proof;
mod real;
mod replay;
mod scan;
mod support;
mod terminal;
