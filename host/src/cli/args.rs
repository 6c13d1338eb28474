//! Arguments that several commands take. The structs have no doc comments, which clap would show.

use std::time::{Duration, SystemTime};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use style_package::Settings;
use style_text::Vocabulary;

#[derive(Args)]
pub(super) struct SourceArgs {
    /// A directory, a *.style.md file, builtin:NAME, or git+URL[//SUBDIR][?ref=REF]
    #[arg(default_value = ".")]
    pub source: String,
    #[command(flatten)]
    pub set: SettingArgs,
}

#[derive(Args)]
pub(super) struct SettingArgs {
    /// Give one of the package's settings a value
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = parse_assignment)]
    pairs: Vec<(String, String)>,
}

impl SettingArgs {
    pub(super) fn settings(&self) -> Settings {
        self.pairs.iter().cloned().collect()
    }
}

#[derive(Args)]
pub(super) struct TargetArgs {
    /// A harness from `style plugin list`, such as claude-code or codex, or auto for those found on
    /// this machine; repeat it or use commas
    #[arg(long, value_delimiter = ',', default_value = "auto")]
    pub harness: Vec<String>,
    /// Let `mode: replace` rules replace a harness's built-in instructions
    #[arg(long)]
    pub allow_replace: bool,
}

#[derive(Args)]
pub(super) struct Consent {
    /// Do not ask for confirmation
    #[arg(long, short)]
    pub yes: bool,
}

fn parse_assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

pub(super) fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    match humantime::parse_duration(text) {
        Ok(length) if !length.is_zero() => Ok(length),
        _ => Err("expected a length of time, such as 30m, 12h or 7d"),
    }
}

/// The time that lies so far back, as `--since` means it.
pub(super) fn since(length: Option<Duration>) -> Option<SystemTime> {
    SystemTime::now().checked_sub(length?)
}

/// A parser for the words of a vocabulary.
pub(super) fn one_of<T: Vocabulary + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::words()).try_map(|word| T::from_word(&word).ok_or("unknown word"))
}
