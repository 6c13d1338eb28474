//! The log of decisions, failures and mutes. It holds no prompt, command or file text.
//!
//! Writers take no lock: each appends its lines in one `write`. A full log is renamed, which loses
//! nothing of a writer that still has it open.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use style_engine::Decision;
use style_sys::disk;
use style_text::vocabulary;

use crate::mutes::Mute;
use crate::{Scope, files, timestamp};

const FORMAT: u32 = 1;
pub(crate) const CURRENT: &str = "log.jsonl";
const PREVIOUS: &str = "log.1.jsonl";
/// At this size or age the current file takes the place of the previous one.
const MAX_BYTES: u64 = 4 << 20;
const MAX_AGE: Duration = Duration::from_secs(90 * 24 * 3600);
const LINE_START: &[u8] = br#"{"format":"#;

#[derive(Debug, Serialize, Deserialize)]
pub struct LogRecord {
    format: u32,
    #[serde(with = "timestamp")]
    pub time: SystemTime,
    pub scope: String,
    #[serde(flatten)]
    pub event: LogEvent,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum LogEvent {
    /// An event that some rule matched, or that was refused.
    Decision {
        harness: String,
        session: Option<String>,
        event: String,
        tool: Option<String>,
        decision: Decision,
        rules: Vec<MatchedRule>,
    },
    Failure {
        harness: String,
        session: Option<String>,
        /// Absent when the runtime itself failed.
        rule: Option<String>,
        message: String,
    },
    Mute(Mute),
    Unmute {
        rule: String,
    },
    /// The user let one call past these rules.
    AllowOnce {
        session: String,
        rules: Vec<String>,
    },
    /// The user reset the state.
    Reset,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MatchedRule {
    /// `package/rule`.
    pub rule: String,
    pub outcome: RuleEffect,
    /// An estimate of what the model received.
    pub tokens: u32,
}

vocabulary! {
    /// What came of a rule that matched.
    pub enum RuleEffect {
        Injected = "injected",
        Warned = "warned",
        Blocked = "blocked",
        Asked = "asked",
        Allowed = "allowed",
        Rewrote = "rewrote",
        Redacted = "redacted",
        Ran = "ran",
        Deduplicated = "deduplicated",
        /// Its text did not fit in the reply.
        Dropped = "dropped",
        /// Another rule refused the event.
        Outranked = "outranked",
        Muted = "muted",
    }
}

pub fn append(
    state_dir: &Path,
    scope: &Scope,
    events: impl IntoIterator<Item = LogEvent>,
) -> io::Result<()> {
    let mut lines = Vec::new();
    for event in events {
        let record =
            LogRecord { format: FORMAT, time: SystemTime::now(), scope: scope.to_string(), event };
        serde_json::to_writer(&mut lines, &record)?;
        lines.push(b'\n');
    }
    if lines.is_empty() {
        return Ok(());
    }
    let mut options = files::options();
    options.append(true).create(true).custom_flags(libc::O_NONBLOCK);
    let mut file = files::open_making_dir(&state_dir.join(CURRENT), &options)?;
    file.write_all(&lines)?;
    tracing::debug!(bytes = lines.len(), "appended to the log");
    if file.stream_position()? > MAX_BYTES {
        rotate(&file, state_dir)?;
    }
    Ok(())
}

/// Of all who find the same file full, one renames it; a second rename would discard it.
fn rotate(file: &File, state_dir: &Path) -> io::Result<()> {
    let path = state_dir.join(CURRENT);
    if file.try_lock().is_ok() && is_at(file, &path) {
        fs::rename(path, state_dir.join(PREVIOUS))?;
        tracing::debug!("rotated the log");
    }
    Ok(())
}

fn is_at(file: &File, path: &Path) -> bool {
    inode(file.metadata()) == inode(fs::metadata(path))
}

fn inode(metadata: io::Result<fs::Metadata>) -> Option<u64> {
    Some(metadata.ok()?.ino())
}

fn is_old(time: SystemTime) -> bool {
    time.elapsed().unwrap_or_default() > MAX_AGE
}

/// Rotates a log that began long ago, and removes one that ended long ago.
pub(crate) fn expire(state_dir: &Path) {
    if let Ok(file) = disk::open_regular(&state_dir.join(CURRENT)) {
        let mut records = BufReader::new(&file).split(b'\n').map_while(Result::ok);
        if let Some(first) = records.find_map(|line| parse(&line))
            && is_old(first.time)
        {
            rotate(&file, state_dir).ok();
        }
    }
    for path in [CURRENT, PREVIOUS].map(|name| state_dir.join(name)) {
        if let Some(modified) = files::modified(&path)
            && is_old(modified)
        {
            fs::remove_file(path).ok();
        }
    }
}

/// Reads one scope's records, oldest first, and can go on as more are written.
pub struct LogReader {
    current: PathBuf,
    scope: String,
    file: Option<File>,
    /// The start of a line that is still being written.
    unfinished: Vec<u8>,
}

impl LogReader {
    pub fn new(state_dir: &Path, scope: &Scope) -> Self {
        Self {
            current: state_dir.join(CURRENT),
            scope: scope.to_string(),
            file: disk::open_regular(&state_dir.join(PREVIOUS)).ok(),
            unfinished: Vec::new(),
        }
    }

    /// What was written since the last call.
    pub fn read(&mut self) -> io::Result<Vec<LogRecord>> {
        let mut bytes = std::mem::take(&mut self.unfinished);
        let mut is_superseded = true;
        if let Some(file) = &mut self.file {
            is_superseded = !is_at(file, &self.current);
            file.read_to_end(&mut bytes)?;
        }
        if is_superseded {
            match disk::open_regular(&self.current) {
                Ok(file) => {
                    self.file.insert(file).read_to_end(&mut bytes)?;
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        self.unfinished = bytes.split_off(memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1));
        let records = bytes.split(|byte| *byte == b'\n').filter_map(parse);
        Ok(records.filter(|record| record.scope == self.scope).collect())
    }
}

/// Skips what a later version wrote, and the broken line that a full disk left before a record.
fn parse(line: &[u8]) -> Option<LogRecord> {
    let start = memchr::memmem::rfind(line, LINE_START)?;
    serde_json::from_slice::<LogRecord>(&line[start..])
        .ok()
        .filter(|record| record.format <= FORMAT)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As version 0.3.0 wrote it.
    const SAMPLE: &str = include_str!("../samples/log.jsonl");

    #[test]
    fn released_records_are_written_back_byte_for_byte() {
        for line in SAMPLE.lines() {
            assert_eq!(serde_json::to_string(&parse(line.as_bytes()).unwrap()).unwrap(), line);
        }
    }

    #[test]
    fn a_broken_line_or_a_later_format_is_skipped() {
        let line = SAMPLE.lines().next().unwrap();
        assert!(parse(&line.as_bytes()[..50]).is_none());
        assert!(parse(format!("{}{line}", &line[..50]).as_bytes()).is_some());
        assert!(parse(line.replace(r#""format":1"#, r#""format":2"#).as_bytes()).is_none());
    }

    #[test]
    fn a_reader_gets_each_record_of_its_scope_once_across_a_rotation() {
        let dir = tempfile::tempdir().unwrap();
        let (dir, other) = (dir.path(), Scope::Project("other".into()));
        let mut reader = LogReader::new(dir, &Scope::User);
        append(dir, &Scope::User, [LogEvent::Reset]).unwrap();
        append(dir, &other, [LogEvent::Reset]).unwrap();
        assert_eq!(reader.read().unwrap().len(), 1);
        append(dir, &Scope::User, [LogEvent::Reset]).unwrap();
        rotate(&File::open(dir.join(CURRENT)).unwrap(), dir).unwrap();
        append(dir, &Scope::User, [LogEvent::Reset]).unwrap();
        assert_eq!([reader.read(), reader.read()].map(|read| read.unwrap().len()), [2, 0]);
        assert_eq!(LogReader::new(dir, &Scope::User).read().unwrap().len(), 3);
    }
}
