//! The log of failures. It holds no prompt, command or file text.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::SystemTime;

use serde_json::json;

use super::Scope;

const FORMAT: u32 = 1;
/// At this size the log becomes `log.1.jsonl`, in place of the one before.
const MAX_BYTES: u64 = 1 << 20;

/// `rule` is absent when the runtime itself failed.
pub fn failure(
    state_dir: &Path,
    scope: &Scope,
    harness: &str,
    rule: Option<&str>,
    message: &str,
) -> io::Result<()> {
    let path = state_dir.join("log.jsonl");
    if fs::metadata(&path).is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
        fs::rename(&path, state_dir.join("log.1.jsonl"))?;
    }
    let line = json!({
        "format": FORMAT,
        "time": SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs()),
        "kind": "failure",
        "scope": scope.to_string(),
        "harness": harness,
        "rule": rule,
        "message": crate::text::head(message, 500),
    });
    crate::disk::create_private_dir(state_dir)?;
    let mut file = OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
    file.write_all(format!("{line}\n").as_bytes())
}
