//! What holds across all codecs, and harnesses that are shaped unlike the first two.

mod bundled;
mod foreign;
mod shapes;
mod shims;

use std::path::Path;

use serde_json::Value;

use crate::install::site::{Site, read_json};
use crate::support::Run;

/// Each string in a hook file that calls style for this event.
fn lines(file: &Path, event: &str) -> Vec<String> {
    let (mut pending, mut found) = (vec![read_json(file)], Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Value::Object(members) => pending.extend(members.into_values()),
            Value::Array(items) => pending.extend(items),
            Value::String(text) if text.contains(&format!("--event {event} ")) => found.push(text),
            _ => {}
        }
    }
    found
}

fn run_line(site: &Site, line: &str, payload: &Value) -> Run {
    Run::of(site.command("sh").env_remove("STYLE_HOME").args(["-c", line]), payload.to_string())
}
