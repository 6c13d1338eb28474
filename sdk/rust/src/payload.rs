//! Reading JSON payloads without building a tree of them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// A JSON object whose members are decoded only when asked for, so that a large or deeply
/// nested member costs one scan. A member of another type than asked for reads as absent.
#[derive(Default)]
pub struct Payload<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Payload<'a> {
    /// Payload bytes as text that [`Payload::parse`] accepts. Invalid UTF-8 and lone surrogate
    /// escapes become U+FFFD: JavaScript harnesses write the latter, and rejecting one would let
    /// the call that holds it through unread.
    pub fn repair(bytes: &[u8]) -> Cow<'_, str> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let mut text = match str::from_utf8(bytes) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => String::from_utf8_lossy(bytes),
        };
        let mut at = 0;
        while let Some(found) = text.get(at..).and_then(|rest| rest.find('\\')) {
            at += found;
            match (escaped_unit(&text, at), escaped_unit(&text, at + 6)) {
                (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += 12,
                (Some(0xd800..0xe000), _) => text.to_mut().replace_range(at..at + 6, "\\ufffd"),
                _ => at += 2,
            }
        }
        text
    }

    pub fn parse(json: &'a str) -> Result<Self, String> {
        if json.get(..8).is_some_and(|start| start.contains('\0')) {
            return Err("it is UTF-16, not UTF-8".into());
        }
        serde_json::from_str(json).map(Self).map_err(|error| format!("not a JSON object: {error}"))
    }

    /// The member's JSON text, unless it is absent or null.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        let raw = self.0.get(key)?.get();
        (raw != "null").then_some(raw)
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)
    }

    /// A name or id, for which the empty string means none.
    pub fn name(&self, key: &str) -> Option<String> {
        self.text(key).filter(|text| !text.is_empty())
    }

    pub fn flag(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    /// The member as an object; empty if it is not one.
    pub fn object(&self, key: &str) -> Payload<'a> {
        let object = self.raw(key).and_then(|raw| Self::parse(raw).ok());
        object.unwrap_or_default()
    }

    /// The objects in a member that is a list.
    pub fn objects(&self, key: &str) -> Vec<Payload<'a>> {
        let list = self.raw(key).map(serde_json::from_str::<Vec<&RawValue>>);
        let items = list.and_then(Result::ok).unwrap_or_default();
        let objects = items.into_iter().map(|item| Self::parse(item.get()));
        objects.flatten().collect()
    }
}

/// The UTF-16 unit of a `\uXXXX` escape that starts at `at`.
fn escaped_unit(text: &str, at: usize) -> Option<u16> {
    let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
    u16::from_str_radix(digits, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::Payload;

    #[test]
    fn broken_text_is_repaired_and_sound_text_is_kept() {
        for (json, expected) in [
            (&br#"{"a":"x\ud800y"}"#[..], "x\u{fffd}y"),
            (br#"{"a":"\udc00\ud83d\ude00"}"#, "\u{fffd}\u{1f600}"),
            (br#"{"a":"\\ud800"}"#, "\\ud800"),
            (b"\xef\xbb\xbf{\"a\":\"\xff\"}", "\u{fffd}"),
        ] {
            let text = Payload::repair(json);
            assert_eq!(Payload::parse(&text).unwrap().text("a").unwrap(), expected);
        }
    }
}
