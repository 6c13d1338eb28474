//! `style`: rules for coding agents, enforced through their harnesses' hooks.
//!
//! This crate holds the command line (`cli`), the conformance kit for plugins (`conformance`) and
//! the making and building of plugin projects (`scaffold`). It must not know a harness's wire
//! format, or how a rule is evaluated. `docs/architecture.md` describes the crates below it.

mod cli;
mod conformance;
mod debug_log;
mod errors;
mod scaffold;

use std::process::ExitCode;

/// A fingerprint of the sources that this binary was built from.
const BUILD: &str = env!("STYLE_BUILD");

fn main() -> ExitCode {
    style_sys::signals::survive_size_limits();
    let unknown_log_level = debug_log::start().err();
    cli::run(std::env::args_os().collect(), unknown_log_level).into()
}
