//! Backslash escapes, as `$'..'`, `printf` and `echo -e` read them.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EscapeDialect {
    /// `$'..'` and the format of `printf`.
    C,
    /// `echo -e` and `%b`: an octal escape may have an extra leading zero, and quotes keep their
    /// backslash.
    Echo,
}

pub(super) fn decode(text: &str, dialect: EscapeDialect) -> String {
    let mut decoded = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        decoded.extend_from_slice(&rest[..backslash]);
        rest = &rest[backslash + 1..];
        match decode_one(rest, dialect, &mut decoded) {
            Some(length) => rest = &rest[length..],
            None => decoded.push(b'\\'),
        }
    }
    decoded.extend_from_slice(rest);
    String::from_utf8_lossy(&decoded).into_owned()
}

/// Decodes the escape that follows a backslash, and returns its length.
fn decode_one(escape: &[u8], dialect: EscapeDialect, decoded: &mut Vec<u8>) -> Option<usize> {
    let (&letter, rest) = escape.split_first()?;
    let (code, length) = match letter {
        b'a' => (0x07, 1),
        b'b' => (0x08, 1),
        b'e' | b'E' => (0x1b, 1),
        b'f' => (0x0c, 1),
        b'n' => (0x0a, 1),
        b'r' => (0x0d, 1),
        b't' => (0x09, 1),
        b'v' => (0x0b, 1),
        b'\\' => (letter.into(), 1),
        b'\'' | b'"' | b'?' if dialect == EscapeDialect::C => (letter.into(), 1),
        b'c' if dialect == EscapeDialect::C => ((rest.first()? & 0x1f).into(), 2),
        b'0' if dialect == EscapeDialect::Echo => number(escape, 0, 8, 4)?,
        b'0'..=b'7' => number(escape, 0, 8, 3)?,
        b'x' => number(escape, 1, 16, 2)?,
        b'u' => number(escape, 1, 16, 4)?,
        b'U' => number(escape, 1, 16, 8)?,
        _ => return None,
    };
    if matches!(letter, b'u' | b'U') {
        decoded.extend_from_slice(char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes());
    } else {
        decoded.push(code.to_le_bytes()[0]);
    }
    Some(length)
}

/// The number at `start`, and the offset of its end.
fn number(escape: &[u8], start: usize, radix: u32, max_digits: usize) -> Option<(u32, usize)> {
    let bytes = escape[start..].iter().take(max_digits);
    let digits = bytes.map_while(|&byte| char::from(byte).to_digit(radix));
    let (mut value, mut end) = (0, start);
    for digit in digits {
        value = value * radix + digit;
        end += 1;
    }
    if end > start { Some((value, end)) } else { None }
}
