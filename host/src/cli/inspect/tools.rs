//! `style count`, `style schema` and `style completions`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;
use style_package::plan;
use style_text::decode_text;
use style_text::diagnostic::{Code, Diagnostic};

use crate::cli::args::Cli;
use crate::cli::console::{Console, Ending};
use crate::cli::init::SCHEMA;

const MAX_COUNTED_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub(crate) struct Count {
    /// A text file; - for stdin
    file: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct Completions {
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

pub(super) fn count(Count { file }: &Count, console: &mut Console) -> Result<Ending> {
    let refusal = |code, why: &dyn std::fmt::Display| {
        Diagnostic::error(code, format!("cannot count {}: {why}", file.display()))
    };
    let bytes = read(file).map_err(|error| refusal(Code::FileNotFound, &error))?;
    if bytes.len() as u64 > MAX_COUNTED_BYTES {
        return Err(refusal(Code::FileTooLarge, &"it is larger than 64 MiB").into());
    }
    let text = decode_text(&bytes)
        .map_err(|why| refusal(Code::BadEncoding, &why).help("save it as UTF-8"))?;
    let tokens = plan::estimate(&text);
    console.say(tokens);
    console.result = json!({"tokens": tokens, "characters": text.chars().count()});
    Ok(Ending::Done)
}

fn read(file: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    source.take(MAX_COUNTED_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn schema(console: &mut Console) -> Result<Ending> {
    console.say(SCHEMA.trim_end());
    console.result = serde_json::from_str(SCHEMA)?;
    Ok(Ending::Done)
}

pub(super) fn completions(
    Completions { shell }: &Completions,
    console: &mut Console,
) -> Result<Ending> {
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut Cli::command(), "style", &mut script);
    let script = String::from_utf8(script)?;
    console.say(script.trim_end());
    console.result = json!({"shell": shell.to_string(), "script": script});
    Ok(Ending::Done)
}
