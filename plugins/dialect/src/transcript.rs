//! Reading a transcript. A codec puts together, from its records, the payloads that a hook would
//! have been sent, and they are decoded as live ones are.

use style_sdk::codec::{Batch, Chunk, Moment};
use style_sdk::{Event, Payload, json};

/// A payload's key with its JSON text, if there is any.
pub type Member<'a> = (&'a str, Option<&'a str>);

/// The id under which a stop is held, until it is known that the model had no more to say.
pub const STOP: &str = "stop";
const MAX_HELD: usize = 256;
const MAX_RECENT: usize = 256;

/// How one harness's records are read.
pub struct Dialect {
    /// Returns whether the record is of a known type.
    pub read_record: fn(&Payload, &mut Reading) -> bool,
    /// Where a record says when it was written.
    pub time_keys: &'static [&'static str],
    pub kind_of: fn(&str) -> Option<&'static str>,
    pub refine: fn(&Payload, &mut Event) -> Result<(), String>,
}

impl Dialect {
    pub fn new(
        read_record: fn(&Payload, &mut Reading) -> bool,
        kind_of: fn(&str) -> Option<&'static str>,
        refine: fn(&Payload, &mut Event) -> Result<(), String>,
    ) -> Self {
        Self { read_record, time_keys: &["timestamp"], kind_of, refine }
    }
}

pub struct Reading<'a> {
    dialect: &'a Dialect,
    chunk: &'a Chunk,
    batch: Batch,
    line: u64,
    /// As JSON text.
    time: Option<&'a str>,
    /// What holds for the session so far, as members of every payload.
    notes: Vec<(String, String)>,
    /// Payloads that wait for a later record, by id, oldest first.
    held: Vec<(String, String)>,
    recent: Vec<u32>,
}

pub fn read(chunk: &Chunk, dialect: &Dialect) -> Batch {
    let carry = chunk.carry.as_deref().and_then(Payload::skim).unwrap_or_default();
    let mut reading = Reading {
        dialect,
        chunk,
        batch: Batch::default(),
        line: chunk.first_line,
        time: None,
        notes: carry.get("notes").unwrap_or_default(),
        held: carry.get("held").unwrap_or_default(),
        recent: carry.get("recent").unwrap_or_default(),
    };
    for (number, record) in (chunk.first_line..).zip(Payload::skim_lines(&chunk.lines)) {
        match record {
            Ok(record) => {
                reading.line = number;
                reading.time = dialect.time_keys.iter().find_map(|key| record.raw(key));
                let is_known = (dialect.read_record)(&record, &mut reading);
                reading.batch.unknown += u32::from(!is_known);
            }
            Err(line) => reading.batch.malformed += u32::from(!line.trim().is_empty()),
        }
    }
    if chunk.is_last {
        reading.release_all();
    }
    let Reading { batch, notes, held, recent, .. } = reading;
    let carry = json!({"notes": notes, "held": held, "recent": recent});
    Batch { carry: Some(carry.to_string()), ..batch }
}

impl Reading<'_> {
    pub fn note(&mut self, key: &str, json: Option<&str>) {
        match (self.notes.iter_mut().find(|(known, _)| known == key), json) {
            (Some((_, old)), Some(json)) => json.clone_into(old),
            (None, Some(json)) => self.notes.push((key.into(), json.into())),
            (Some(_), None) => self.notes.retain(|(known, _)| known != key),
            (None, None) => {}
        }
    }

    pub fn noted(&self, key: &str) -> Option<&str> {
        self.notes.iter().find(|(known, _)| known == key).map(|(_, json)| json.as_str())
    }

    /// Whether this name was among the last few hundred that were marked.
    pub fn is_marked(&self, name: &str) -> bool {
        self.recent.contains(&hash(name))
    }

    /// Returns whether the name is new.
    pub fn mark(&mut self, name: &str) -> bool {
        let is_new = !self.is_marked(name);
        if is_new {
            self.recent.drain(..self.recent.len().saturating_sub(MAX_RECENT));
            self.recent.push(hash(name));
        }
        is_new
    }

    pub fn forget_marks(&mut self) {
        self.recent.clear();
    }

    pub fn wants(&self, native: &str) -> bool {
        // A payload may turn out to tell of a failure.
        (self.dialect.kind_of)(native).is_some_and(|kind| {
            self.chunk.wants(kind) || kind == "tool.post" && self.chunk.wants("tool.error")
        })
    }

    pub fn count_unseen_call(&mut self) {
        self.batch.unseen_calls += 1;
    }

    /// The event that the notes and these members make, if the host wants it.
    pub fn emit(&mut self, native: &str, members: &[Member]) -> Option<&mut Event> {
        self.emit_from(&Payload::default(), native, members)
    }

    /// As [`Self::emit`], adding to a payload that was held.
    pub fn emit_from(
        &mut self,
        held: &Payload,
        native: &str,
        members: &[Member],
    ) -> Option<&mut Event> {
        let kind = (self.dialect.kind_of)(native).filter(|_| self.wants(native))?;
        let notes = self.notes.iter().map(|(key, json)| (key.as_str(), json.as_str()));
        let given = members.iter().filter_map(|(key, json)| Some((*key, (*json)?)));
        let payload: Payload = notes.chain(held.members()).chain(given).collect();
        let Ok(mut event) =
            crate::decode::from_payload(&payload, native, kind, self.dialect.refine)
        else {
            self.batch.malformed += 1;
            return None;
        };
        event.provider = payload.name("provider");
        event.thinking_effort = event.thinking_effort.or_else(|| payload.name("thinking_effort"));
        if let Some(call) = event.tool.as_mut().filter(|call| call.input.contains("\\u")) {
            call.input = Payload::repair(call.input.as_bytes()).into();
        }
        let (line, time) = (held.get("line"), held.text("timestamp"));
        self.push(event, line, time)
    }

    /// `text` is only worked out if the host wants words.
    pub fn said(&mut self, text: impl FnOnce() -> Option<String>) {
        self.words(text, |event| &mut event.assistant_text);
    }

    pub fn thought(&mut self, text: impl FnOnce() -> Option<String>) {
        self.words(text, |event| &mut event.assistant_thinking);
    }

    fn words(
        &mut self,
        text: impl FnOnce() -> Option<String>,
        field: fn(&mut Event) -> &mut Option<String>,
    ) {
        let text = self.chunk.wants("words").then(text).flatten();
        if text.as_ref().is_some_and(|text| !text.trim().is_empty()) {
            let mut event = Event::new("words", "");
            *field(&mut event) = text;
            self.push(event, None, None);
        }
    }

    fn push(
        &mut self,
        event: Event,
        line: Option<u64>,
        time: Option<String>,
    ) -> Option<&mut Event> {
        let time = time.or_else(|| Some(self.time?.trim_matches('"').into()));
        self.batch.entries.push(Moment { line: line.unwrap_or(self.line), time, event });
        self.batch.entries.last_mut().map(|entry| &mut entry.event)
    }

    /// Keeps a payload for later, in place of any under the same id. Unless it is taken, it will
    /// be released as `native`.
    pub fn hold(&mut self, id: &str, native: &str, members: &[Member]) {
        self.take(id);
        if self.held.len() == MAX_HELD {
            self.release_all();
        }
        let mut payload = format!(r#"{{"hook_event_name":"{native}","line":{}"#, self.line);
        for (key, json) in members.iter().chain(&[("timestamp", self.time)]) {
            payload.extend(json.iter().flat_map(|json| [",\"", key, "\":", json]));
        }
        payload.push('}');
        self.held.push((id.into(), payload));
    }

    pub fn take(&mut self, id: &str) -> Option<String> {
        let at = self.held.iter().position(|(held, _)| held == id)?;
        Some(self.held.remove(at).1)
    }

    /// Emits what was held, since nothing more will be heard of it.
    pub fn release_all(&mut self) {
        for (_, payload) in std::mem::take(&mut self.held) {
            let payload = Payload::skim(&payload).unwrap_or_default();
            self.emit_from(&payload, &payload.text("hook_event_name").unwrap_or_default(), &[]);
        }
    }
}

/// FNV-1a.
fn hash(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// A string as JSON text.
pub fn quoted(text: &str) -> String {
    json!(text).to_string()
}

/// A member that is a string, or a list of parts with `text`.
pub fn text_of(holder: &Payload, key: &str) -> Option<String> {
    holder.text(key).or_else(|| crate::decode::join(crate::decode::text_blocks(holder, key)))
}
