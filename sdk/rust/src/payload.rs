//! Reading JSON payloads without building a tree of them.

mod skim;

use std::borrow::Cow;

use serde::de::{DeserializeOwned, IgnoredAny};

/// A JSON object whose members are decoded only when asked for, so that a large or deeply
/// nested member costs one scan. A member of another type than asked for reads as absent.
#[derive(Default)]
pub struct Payload<'a>(Vec<(Cow<'a, str>, &'a str)>);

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
        serde_json::from_str::<IgnoredAny>(json)
            .map_err(|error| format!("not a JSON object: {error}"))?;
        Self::skim(json).ok_or_else(|| "not a JSON object".into())
    }

    /// Several times faster than [`Payload::parse`], as it checks only that brackets and quotes
    /// close. It needs no [`Payload::repair`].
    pub fn skim(json: &'a str) -> Option<Self> {
        let mut members = Vec::with_capacity(24);
        skim::members(json, |key, value| members.extend(unquote(key).map(|key| (key, value))))?;
        Some(Self(members))
    }

    /// Skims JSON Lines. A line that is no object comes back as it is.
    pub fn skim_lines(mut text: &'a str) -> impl Iterator<Item = Result<Self, &'a str>> {
        std::iter::from_fn(move || {
            let end = skim::find(text.as_bytes(), 0, b'\n').map_or(text.len(), |at| at + 1);
            let line;
            (line, text) = text.split_at(end);
            (end > 0).then(|| Self::skim(line).ok_or(line))
        })
    }

    /// Each key with its value's JSON text, in order.
    pub fn members(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.iter().map(|(key, json)| (&**key, *json))
    }

    /// The member's JSON text, unless it is absent or null. Of two with one key, the last counts.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        let (_, raw) = self.0.iter().rfind(|(own, _)| own == key)?;
        (*raw != "null").then_some(raw)
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        unquote(self.raw(key)?).map(String::from)
    }

    /// A string that is known to need no escapes, such as a type's name; else empty.
    pub fn word(&self, key: &str) -> &'a str {
        self.raw(key).and_then(|raw| raw.strip_prefix('"')?.strip_suffix('"')).unwrap_or_default()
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
        self.raw(key).and_then(Self::skim).unwrap_or_default()
    }

    /// The objects in a member that is a list.
    pub fn objects(&self, key: &str) -> Vec<Payload<'a>> {
        let mut objects = Vec::new();
        skim::elements(self.raw(key).unwrap_or_default(), |item| objects.extend(Self::skim(item)));
        objects
    }
}

/// From keys and the JSON text of their values.
impl<'a> FromIterator<(&'a str, &'a str)> for Payload<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(members: I) -> Self {
        Self(members.into_iter().map(|(key, json)| (key.into(), json)).collect())
    }
}

fn unquote(json: &str) -> Option<Cow<'_, str>> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    if skim::find(inner.as_bytes(), 0, b'\\').is_none() {
        return Some(inner.into());
    }
    let decode = |json: &str| serde_json::from_str::<String>(json).ok();
    decode(json).or_else(|| decode(&Payload::repair(json.as_bytes()))).map(Cow::Owned)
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
    fn a_skim_finds_what_a_parser_does_and_nothing_in_a_cut_line() {
        let json =
            r#" {"a\u0062" : "x\\", "c":[{"d":"]\"}\\\""},-1.5e+3,{}],"é":null, "ab":"é\n"} "#;
        let payload = Payload::skim(json).unwrap();
        let parsed: serde_json::Value = serde_json::from_str(json).unwrap();
        for (key, value) in parsed.as_object().unwrap() {
            assert_eq!(payload.get::<serde_json::Value>(key).unwrap_or_default(), *value);
        }
        assert_eq!(payload.objects("c")[0].text("d").unwrap(), r#"]"}\""#);
        for (end, _) in json.trim_end().char_indices() {
            assert!(Payload::skim(&json[..end]).is_none(), "{}", &json[..end]);
        }
        assert!(Payload::skim("{}{}").is_none());
    }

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
