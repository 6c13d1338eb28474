//! `style`: rules for coding agents, enforced through their harnesses' hooks.
//!
//! `docs/architecture.md` says what each module holds, and what it must not know.

mod cli;
mod conformance;
mod scaffold;

/// A fingerprint of the sources that this binary was built from.
const BUILD: &str = env!("STYLE_BUILD");

fn main() -> std::process::ExitCode {
    cli::run(std::env::args_os().collect()).into()
}
