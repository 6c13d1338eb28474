//! `style`: rules for coding agents, enforced through their harnesses' hooks.
//!
//! `docs/architecture.md` says what each module holds, and what it must not know.

mod cli;
mod conformance;
mod diagnostic;
mod disk;
mod engine;
#[cfg(test)]
mod fuzz;
mod gate;
mod git;
mod harness;
mod health;
mod import;
mod install;
mod package;
mod patch;
mod plan;
mod plugin;
mod process;
mod proof;
mod replay;
mod runtime;
mod scaffold;
mod scan;
mod secrets;
mod shell;
mod store;
mod text;
mod vocabulary;

/// A fingerprint of the sources that this binary was built from.
const BUILD: &str = env!("STYLE_BUILD");

fn main() -> std::process::ExitCode {
    cli::run(std::env::args_os().collect()).into()
}
