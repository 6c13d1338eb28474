//! Text from files that may hold anything. Nothing is copied unless it has to be.

pub(crate) fn from_utf8_lossy(bytes: Vec<u8>) -> String {
    match String::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) => String::from_utf8_lossy(error.as_bytes()).into(),
    }
}

/// Only the first mark goes: a second one is a character of the text, which a rule may be about.
pub(crate) fn remove_bom(text: &mut String) {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
}
