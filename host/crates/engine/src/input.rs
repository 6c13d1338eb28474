//! A tool's JSON input, read without building a tree: no depth or odd number in one member can
//! keep a rule from seeing another.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

pub(super) struct Input<'a> {
    json: &'a str,
    members: OnceCell<BTreeMap<String, Member<'a>>>,
    compact: OnceCell<String>,
}

/// A top-level member, with its text once that has been asked for.
type Member<'a> = (&'a RawValue, OnceCell<Option<String>>);

impl<'a> Input<'a> {
    pub(crate) fn new(json: &'a str) -> Self {
        Self { json, members: OnceCell::new(), compact: OnceCell::new() }
    }

    pub(crate) fn compact(&self) -> &str {
        self.compact.get_or_init(|| compact(self.json))
    }

    /// The value at a dotted path: a string decoded, anything else as compact JSON.
    pub(crate) fn at(&self, path: &str) -> Option<Cow<'_, str>> {
        let members = self.members.get_or_init(|| {
            let members: BTreeMap<String, &RawValue> =
                serde_json::from_str(self.json).unwrap_or_default();
            members.into_iter().map(|(key, raw)| (key, (raw, OnceCell::new()))).collect()
        });
        match members.get(path) {
            Some((raw, text)) => text.get_or_init(|| text_of(raw.get())).as_deref().map(Into::into),
            None => text_of(path.split('.').try_fold(self.json, child)?).map(Into::into),
        }
    }
}

fn child<'a>(json: &'a str, key: &str) -> Option<&'a str> {
    let raw: &RawValue = match json.trim_start().as_bytes().first()? {
        b'[' => {
            serde_json::from_str::<Vec<_>>(json).ok()?.get(key.parse::<usize>().ok()?).copied()?
        }
        b'{' => serde_json::from_str::<BTreeMap<String, _>>(json).ok()?.remove(key)?,
        _ => return None,
    };
    Some(raw.get())
}

fn text_of(json: &str) -> Option<String> {
    (json != "null").then(|| serde_json::from_str(json).unwrap_or_else(|_| compact(json)))
}

/// With escapes normalised where a tree can be built, else only without white space.
fn compact(json: &str) -> String {
    if let Ok(value) = serde_json::from_str::<Value>(json) {
        return value.to_string();
    }
    let (mut in_string, mut escaped) = (false, false);
    let is_kept = |c: &char| {
        in_string ^= *c == '"' && !escaped;
        escaped = *c == '\\' && !escaped;
        in_string || !c.is_ascii_whitespace()
    };
    json.chars().filter(is_kept).collect()
}
