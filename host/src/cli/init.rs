//! `style init`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{is_package_name, shell_word};

use super::console::{CommandResult, Console, Ending};
use crate::errors::cannot;

const PACKAGE: &str = include_str!("../../templates/STYLE.yaml");
const SINGLE_FILE: &str = include_str!("../../templates/single.style.md");
pub(super) const SCHEMA: &str = include_str!("../../templates/style.schema.json");

#[derive(clap::Args)]
pub(super) struct Args {
    /// The package's name, and its new directory [default: the current directory]
    name: Option<String>,
    /// Make one NAME.style.md file instead of a directory
    #[arg(long)]
    single: bool,
}

pub(super) fn run(args: &Args, console: &mut Console) -> CommandResult {
    let name = package_name(args)?;
    let dir = match &args.name {
        Some(name) if !args.single => PathBuf::from(name),
        _ => PathBuf::new(),
    };
    let (source, main_file, template) = if args.single {
        let file_name = format!("{name}.style.md");
        (file_name.clone(), dir.join(file_name), SINGLE_FILE)
    } else {
        (args.name.clone().unwrap_or(".".into()), dir.join("STYLE.yaml"), PACKAGE)
    };
    if main_file.symlink_metadata().is_ok() {
        let message = format!("{} already exists", main_file.display());
        return Err(Diagnostic::error(Code::AlreadyExists, message));
    }
    let mut files = vec![(main_file, template.replace("NAME", &name))];
    let schema = dir.join("style.schema.json");
    if schema.symlink_metadata().is_err() {
        files.push((schema, SCHEMA.into()));
    }
    for (path, text) in &files {
        create(&dir, path, text).map_err(|error| cannot("write", path, &error))?;
        tracing::debug!(?path, "created a file");
        console.say(format!("Created {}", path.display()));
    }
    show_next_steps(&shell_word(&source), console);
    let paths: Vec<_> = files.iter().map(|(path, _)| path).collect();
    console.result = json!({"name": name, "files": paths});
    Ok(Ending::Done)
}

fn package_name(args: &Args) -> Result<String, Diagnostic> {
    let Some(name) = &args.name else {
        return Ok(name_after(&std::env::current_dir()?));
    };
    if !is_package_name(name) {
        return Err(Diagnostic::error(Code::BadName, format!("`{name}` is not a package name"))
            .help("use up to 64 lower-case letters, digits and hyphens"));
    }
    Ok(name.clone())
}

/// The closest package name to a directory's own.
fn name_after(dir: &Path) -> String {
    let dir_name = dir.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = dir_name.split(|c: char| !c.is_ascii_alphanumeric());
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    if is_package_name(&name) { name } else { "my-rules".into() }
}

fn create(dir: &Path, path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    File::create_new(path)?.write_all(text.as_bytes())
}

fn show_next_steps(source: &str, console: &Console) {
    console.say(format!(
        "\nTry it:   style explain --harness claude-code --package {source} --shell 'git push --force'"
    ));
    console.say(format!("Test it:  style test {source} --variants"));
    console.say(format!("Use it:   style link {source} --project ."));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_named_after_its_directory_where_that_can_be_done() {
        assert_eq!(name_after(Path::new("/work/My  Rules_2")), "my-rules-2");
        assert_eq!(name_after(Path::new("/work/日本語")), "my-rules");
    }
}
