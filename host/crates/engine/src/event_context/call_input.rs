//! A tool's JSON input, read without building a tree: no depth or odd number in one member can
//! keep a rule from seeing another.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

pub(crate) struct CallInput<'a> {
    json: &'a str,
    members: OnceCell<BTreeMap<String, Member<'a>>>,
    compact: OnceCell<String>,
}

/// A top-level member, with its text once that has been asked for.
struct Member<'a> {
    json: &'a RawValue,
    text: OnceCell<Option<String>>,
}

impl<'a> CallInput<'a> {
    pub(super) fn new(json: &'a str) -> Self {
        Self { json, members: OnceCell::new(), compact: OnceCell::new() }
    }

    pub(crate) fn compact(&self) -> &str {
        self.compact.get_or_init(|| compact(self.json))
    }

    /// The value at a dotted path: a string decoded, anything else as compact JSON.
    pub(crate) fn at(&self, path: &str) -> Option<Cow<'_, str>> {
        if let Some(member) = self.members.get_or_init(|| members_of(self.json)).get(path) {
            let text = member.text.get_or_init(|| text_of(member.json.get()));
            return text.as_deref().map(Cow::from);
        }
        let nested = path.split('.').try_fold(self.json, child)?;
        text_of(nested).map(Cow::from)
    }
}

fn members_of(json: &str) -> BTreeMap<String, Member<'_>> {
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
    members.into_iter().map(|(key, json)| (key, Member { json, text: OnceCell::new() })).collect()
}

fn child<'a>(json: &'a str, key: &str) -> Option<&'a str> {
    let raw: &RawValue = match json.trim_start().as_bytes().first()? {
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
            items.get(key.parse::<usize>().ok()?).copied()?
        }
        b'{' => serde_json::from_str::<BTreeMap<String, _>>(json).ok()?.remove(key)?,
        _ => return None,
    };
    Some(raw.get())
}

fn text_of(json: &str) -> Option<String> {
    if json == "null" {
        return None;
    }
    Some(serde_json::from_str(json).unwrap_or_else(|_| compact(json)))
}

/// With escapes normalised where a tree can be built, else only without white space.
fn compact(json: &str) -> String {
    if let Ok(value) = serde_json::from_str::<Value>(json) {
        return value.to_string();
    }
    let mut kept = String::new();
    let (mut in_string, mut escaped) = (false, false);
    for c in json.chars() {
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        if in_string || !c.is_ascii_whitespace() {
            kept.push(c);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_that_nests_too_deeply_hides_no_other() {
        let deep = format!("{}{}", "[ ".repeat(200), "] ".repeat(200));
        let json = format!(r#"{{"deep": {deep}, "a.b": "x \" y", "c": {{"d": [1, null]}}}}"#);
        let input = CallInput::new(&json);
        for (path, value) in
            [("a.b", Some("x \" y")), ("c.d.0", Some("1")), ("c.d.1", None), ("c.e", None)]
        {
            assert_eq!(input.at(path).as_deref(), value, "{path}");
        }
        assert!(input.compact().ends_with(r#"]]],"a.b":"x \" y","c":{"d":[1,null]}}"#));
    }
}
