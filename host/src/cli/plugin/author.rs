//! `style plugin new` and `style plugin build`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use style_engine::plugin::{Binary, Role};
use style_install::Workspace;
use style_text::{Vocabulary, printable, shell_word};

use crate::cli::console::{Console, Ending};
use crate::scaffold;
use crate::scaffold::{Language, Project};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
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
}

fn one_of<T: Vocabulary + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::words()).try_map(|word| T::from_word(&word).ok_or("unknown word"))
}

pub(super) fn run(command: &Command, _: &mut Workspace, console: &mut Console) -> Result<Ending> {
    match command {
        Command::New { name, kind, lang } => {
            let project = scaffold::generate(name, *kind, *lang)?;
            let dir = printable(&name.to_string_lossy());
            console.say(format!("Created the {kind} {}\n", project.name));
            console.say(format!("Edit it:   {}", printable(&project.source().to_string_lossy())));
            console.say(format!("Build it:  style plugin build {}", shell_word(&dir)));
            console.result = describe(&project);
        }
        Command::Build { dir } => {
            let project = Project::read(dir)?;
            console.aside(format!("Building the {} {}", project.kind, project.name));
            let Binary { digest, bytes, .. } = scaffold::build(&project)?;
            let path = project.component();
            let shown = printable(&path.strip_prefix(".").unwrap_or(&path).to_string_lossy());
            console.say(format!("Built {shown} ({} KiB)", bytes.len().div_ceil(1024)));
            console.say(format!("sha256 {digest}"));
            if let Some(next) = next_step(&project, &shown) {
                console.say(format!("\nTry it:  style {next}"));
            }
            console.result = describe(&project);
            console.result["path"] = json!(path.to_string_lossy());
            console.result["sha256"] = json!(digest);
        }
    }
    Ok(Ending::Done)
}

fn next_step(project: &Project, component: &str) -> Option<String> {
    let dir = printable(&project.dir.to_string_lossy());
    match project.kind {
        Role::Codec => Some(format!("plugin test {}", shell_word(component))),
        _ if !project.dir.join("STYLE.yaml").exists() => None,
        Role::Predicate => Some(format!("test {}", shell_word(&dir))),
        Role::Hook => Some(format!("link {}", shell_word(&dir))),
    }
}

fn describe(project: &Project) -> Value {
    let Project { name, kind, language, dir, .. } = project;
    json!({"name": name, "kind": kind, "language": language, "dir": dir.to_string_lossy()})
}
