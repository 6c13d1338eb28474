//! `style plugin`.

mod add;
mod codecs;
mod inspect;
mod project;
mod test;

use std::path::PathBuf;

pub(super) use add::add_pinned;
use style_engine::plugin::Role;
use style_install::Workspace;

use super::args::{Consent, one_of};
use super::console::{CommandResult, Console};
use crate::scaffold::Language;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a plugin project that builds as it is
    New {
        /// The plugin's name, which is also the directory to make
        name: PathBuf,
        /// A condition for rules, a native hook, or support for another harness
        #[arg(long, value_parser = one_of::<Role>())]
        kind: Role,
        /// The language to write it in
        #[arg(long, value_parser = one_of::<Language>())]
        lang: Language,
    },
    /// Build a plugin project into a component, with its language's toolchain
    Build {
        /// The project
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Add a codec to this home, for another harness or in place of a bundled one
    Add(add::Args),
    /// Remove a codec that was added
    Remove {
        /// The codec, as `style plugin list` names it
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Show the codecs of this home
    List,
    /// Show what a plugin is, and what it asks for
    Inspect {
        /// The component: a file, or git+URL//FILE[?ref=REF]
        file: String,
    },
    /// Check a plugin's conformance, in levels L0 to L4
    Test(test::Args),
}

pub(super) fn run(
    command: &Command,
    workspace: &Workspace,
    console: &mut Console,
) -> CommandResult {
    match command {
        Command::New { name, kind, lang } => project::create(name, *kind, *lang, console),
        Command::Build { dir } => project::build(dir, console),
        Command::Add(args) => add::run(args, workspace, console),
        Command::Remove { id, consent } => codecs::remove(id, consent, workspace, console),
        Command::List => codecs::list(workspace, console),
        Command::Inspect { file } => inspect::run(file, workspace, console),
        Command::Test(args) => test::run(args, workspace, console),
    }
}
