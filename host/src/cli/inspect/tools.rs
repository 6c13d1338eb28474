//! `style count`, `style schema`, `style completions` and `style man`.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap_complete::Shell;
use serde_json::json;
use style_package::plan;
use style_text::decode_text;
use style_text::diagnostic::{Code, Diagnostic};

use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::init::SCHEMA;
use crate::errors::{cannot, failed_with};

const MAX_COUNTED_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub(crate) struct CountArgs {
    /// A text file; - for stdin
    file: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct CompletionsArgs {
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

#[derive(clap::Args)]
pub(crate) struct ManArgs {
    /// Such as ~/.local/share/man/man1; it is made if it is missing
    dir: PathBuf,
}

pub(super) fn count(CountArgs { file }: &CountArgs, console: &mut Console) -> CommandResult {
    let bytes = read(file).map_err(|error| cannot_count(Code::FileNotFound, file, &error))?;
    tracing::debug!(?file, bytes = bytes.len(), "read the file to count");
    if bytes.len() as u64 > MAX_COUNTED_BYTES {
        return Err(cannot_count(Code::FileTooLarge, file, &"it is larger than 64 MiB"));
    }
    let text = decode_text(&bytes)
        .map_err(|error| cannot_count(Code::BadEncoding, file, &error).help("save it as UTF-8"))?;
    let tokens = plan::estimate(&text);
    console.say(tokens);
    console.result = json!({"tokens": tokens, "characters": text.chars().count()});
    Ok(Ending::Done)
}

fn cannot_count(code: Code, file: &Path, why: &dyn Display) -> Diagnostic {
    Diagnostic::error(code, format!("cannot count {}: {why}", file.display()))
}

/// At most one byte more than can be counted.
fn read(file: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    source.take(MAX_COUNTED_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn schema(console: &mut Console) -> CommandResult {
    console.say(SCHEMA.trim_end());
    console.result = serde_json::from_str(SCHEMA).map_err(failed_with)?;
    Ok(Ending::Done)
}

pub(super) fn completions(
    CompletionsArgs { shell }: &CompletionsArgs,
    mut command_line: clap::Command,
    console: &mut Console,
) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut command_line, "style", &mut script);
    tracing::debug!(%shell, bytes = script.len(), "generated a completion script");
    let script = String::from_utf8(script).map_err(failed_with)?;
    console.say(script.trim_end());
    console.result = json!({"shell": shell.to_string(), "script": script});
    Ok(Ending::Done)
}

pub(super) fn man(
    ManArgs { dir }: &ManArgs,
    command_line: clap::Command,
    console: &mut Console,
) -> CommandResult {
    std::fs::create_dir_all(dir)
        .and_then(|()| clap_mangen::generate_to(command_line, dir))
        .map_err(|error| cannot("write to", dir, &error))?;
    console.say(style_text::printable(&format!("Wrote the man pages to {}.", dir.display())));
    console.result = json!({"dir": dir.to_string_lossy()});
    Ok(Ending::Done)
}
