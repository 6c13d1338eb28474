//! `style init`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{is_package_name, shell_word};

use super::args;
use super::console::{Console, Ending};

const PACKAGE: &str = include_str!("../../templates/STYLE.yaml");
const SINGLE_FILE: &str = include_str!("../../templates/single.style.md");
pub(super) const SCHEMA: &str = include_str!("../../templates/style.schema.json");

pub(super) fn run(args: &args::Init, console: &mut Console) -> Result<Ending> {
    let name = match &args.name {
        Some(name) if is_package_name(name) => name.clone(),
        Some(name) => {
            let bad = Diagnostic::error(Code::BadName, format!("`{}` is not a package name", name));
            return Err(bad.help("use up to 64 lower-case letters, digits and hyphens").into());
        }
        None => name_after(&std::env::current_dir()?),
    };
    let dir = PathBuf::from(args.name.as_deref().filter(|_| !args.single).unwrap_or_default());
    let (source, main, template) = match args.single {
        true => (format!("{name}.style.md"), format!("{name}.style.md"), SINGLE_FILE),
        false => (args.name.clone().unwrap_or(".".into()), "STYLE.yaml".into(), PACKAGE),
    };
    let main = dir.join(main);
    if main.symlink_metadata().is_ok() {
        return Err(Diagnostic::error(
            Code::AlreadyExists,
            format!("{} already exists", main.display()),
        )
        .into());
    }
    let mut files = vec![(main, template.replace("NAME", &name))];
    let schema = dir.join("style.schema.json");
    if schema.symlink_metadata().is_err() {
        files.push((schema, SCHEMA.into()));
    }
    for (path, text) in &files {
        let write = || {
            fs::create_dir_all(&dir)
                .and_then(|()| File::create_new(path)?.write_all(text.as_bytes()))
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
        console.say(format!("Created {}", path.display()));
    }
    let source = shell_word(&source);
    console.say(format!("\nTry it:   style explain --harness claude-code --package {source} --shell 'git push --force'"));
    console.say(format!("Test it:  style test {source} --variants"));
    console.say(format!("Use it:   style link {source} --project ."));
    console.result =
        json!({"name": name, "files": files.iter().map(|(path, _)| path).collect::<Vec<_>>()});
    Ok(Ending::Done)
}

/// The closest package name to a directory's own.
fn name_after(dir: &Path) -> String {
    let own = dir.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<&str> =
        own.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    Some(words.join("-")).filter(|name| is_package_name(name)).unwrap_or_else(|| "my-rules".into())
}
