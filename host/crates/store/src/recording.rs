//! Traces: JSON Lines of what the hook was asked and what it answered. Unlike the log they hold
//! prompts, commands and file text, so one is written only while the user has asked for it.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use style_engine::RecordedInputs;
use style_engine::harness::Reply;
use style_sys::disk;

use super::{Format, Home, Scope, check_format, timestamp};

const FORMAT: u32 = 1;
/// At this size a recording stops by itself.
pub const MAX_BYTES: u64 = 256 << 20;

/// One call of the hook.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exchange {
    #[serde(with = "timestamp")]
    pub time: SystemTime,
    pub harness: String,
    /// `user` or `project:ID`.
    pub scope: String,
    /// The native event that the hook was wired for.
    pub event: Option<String>,
    /// `package/id`, if a native hook answered in place of the rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub native_hook: Option<String>,
    /// The root that file rules took their paths against.
    pub project: Option<PathBuf>,
    pub payload: Payload,
    pub reply: Reply,
    /// What rules looked up besides the payload.
    #[serde(default, skip_serializing_if = "RecordedInputs::is_empty", rename = "seen")]
    pub recorded: RecordedInputs,
    /// Why the rules alone would not give this reply again, such as a mute or a failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unrepeatable: Option<String>,
    /// What plugins wrote to their log.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plugin_log: Vec<String>,
}

/// A JSON object as it came, so that `jq` can look inside; anything else as a string.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Payload(Box<RawValue>);

impl Payload {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(bytes);
        Ok(Self(match serde_json::from_str::<&RawValue>(&text) {
            // In valid JSON a line break can only be white space.
            Ok(json) if json.get().starts_with('{') => {
                RawValue::from_string(json.get().replace(['\n', '\r'], " "))?
            }
            _ => serde_json::value::to_raw_value(&text)?,
        }))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::from_str(self.0.get()).unwrap_or_else(|_| self.0.get().to_owned()).into_bytes()
    }
}

/// Whether a file that starts with this line is a trace, even one that this version cannot read.
pub fn is_trace(first_line: &[u8]) -> bool {
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "the keys only have to be there")]
    struct Keys {
        format: u32,
        payload: serde::de::IgnoredAny,
        reply: serde::de::IgnoredAny,
    }
    serde_json::from_slice::<Keys>(without_bom(first_line)).is_ok()
}

/// Each exchange with its line's number, from 1. Blank lines are skipped.
pub fn read(trace: impl BufRead) -> impl Iterator<Item = (usize, Result<Exchange>)> {
    let mut is_readable = true;
    let lines = trace.split(b'\n').take_while(move |line| {
        // A reader that has failed once would fail for ever.
        std::mem::replace(&mut is_readable, line.is_ok())
    });
    let numbered = (1..).zip(lines);
    numbered
        .filter(|(_, line)| {
            !line.as_ref().is_ok_and(|line| without_bom(line).trim_ascii().is_empty())
        })
        .map(|(number, line)| (number, line.map_err(Into::into).and_then(|line| parse(&line))))
}

fn parse(line: &[u8]) -> Result<Exchange> {
    let line = without_bom(line);
    ensure!(!line.contains(&0), "it is not UTF-8 text");
    check_format(serde_json::from_slice::<Format>(line)?.format, FORMAT)?;
    Ok(serde_json::from_slice(line)?)
}

fn without_bom(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}

/// The recording that is under way in a home.
#[derive(Serialize, Deserialize)]
pub struct Recording {
    format: u32,
    pub file: PathBuf,
    /// The project whose calls are recorded; without one, all calls are.
    project: Option<String>,
}

impl Recording {
    fn marker(home: &Home) -> PathBuf {
        home.state_dir().join("recording.json")
    }

    pub fn current(home: &Home) -> Option<Self> {
        let recording: Self = serde_json::from_slice(&fs::read(Self::marker(home)).ok()?).ok()?;
        check_format(recording.format, FORMAT).ok().map(|()| recording)
    }

    /// Adds to a trace that is already there, and refuses any other file.
    pub fn start(home: &Home, scope: &Scope, file: &Path) -> Result<Self> {
        let project = match scope {
            Scope::User => None,
            Scope::Project(id) => Some(id.clone()),
        };
        let recording = Self { format: FORMAT, file: disk::real_path(file), project };
        let prepare = || -> Result<()> {
            let trace = recording.open(true)?;
            let size = trace.metadata()?.len();
            ensure!(size < MAX_BYTES, "it is full");
            let mut first_line = Vec::new();
            io::BufReader::new(&trace).read_until(b'\n', &mut first_line)?;
            ensure!(size == 0 || is_trace(&first_line), "it exists, and is not a trace");
            Ok(trace.set_permissions(fs::Permissions::from_mode(0o600))?)
        };
        prepare().with_context(|| format!("cannot record to {}", file.display()))?;
        disk::store(&Self::marker(home), &serde_json::to_vec(&recording)?)
            .with_context(|| format!("cannot write to {}", home.state_dir().display()))?;
        Ok(recording)
    }

    /// Returns the recording that was under way, if any.
    pub fn stop(home: &Home) -> Result<Option<Self>> {
        let recording = Self::current(home);
        match fs::remove_file(Self::marker(home)) {
            Err(error) if recording.is_some() => Err(error).context("cannot stop the recording"),
            _ => Ok(recording),
        }
    }

    pub fn covers(&self, scope: &Scope) -> bool {
        self.project.as_ref().is_none_or(|own| matches!(scope, Scope::Project(id) if id == own))
    }

    /// Fails if the trace is full, or has been removed.
    pub fn append(&self, exchange: &Exchange) -> Result<()> {
        #[derive(Serialize)]
        struct Line<'a> {
            format: u32,
            #[serde(flatten)]
            exchange: &'a Exchange,
        }
        let mut line = serde_json::to_vec(&Line { format: FORMAT, exchange })?;
        line.push(b'\n');
        let mut trace = self.open(false)?;
        // A large payload may take several writes.
        super::sessions::lock(&trace)?;
        let size = trace.metadata()?.len();
        ensure!(size < MAX_BYTES, "it has reached {} MiB", MAX_BYTES >> 20);
        Ok(trace.write_all(&line).inspect_err(|_| drop(trace.set_len(size)))?)
    }

    fn open(&self, create: bool) -> Result<File> {
        let mut options = OpenOptions::new();
        options.read(true).append(true).create(create).mode(0o600).custom_flags(libc::O_NONBLOCK);
        let trace = options.open(&self.file)?;
        ensure!(trace.metadata()?.is_file(), "it is not a regular file");
        Ok(trace)
    }
}
