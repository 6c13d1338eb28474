//! Finds where JSON values start and end, without checking what is inside them.

/// Calls `each` with the text of every key, quotes and all, and of its value. `None` unless the
/// text is one object whose brackets and quotes all close.
pub fn members<'a>(json: &'a str, mut each: impl FnMut(&'a str, &'a str)) -> Option<()> {
    items(json, [b'{', b'}'], |cursor| {
        let key = cursor.value().filter(|key| key.starts_with('"'))?;
        cursor.eat(b':').then_some(())?;
        each(key, cursor.value()?);
        Some(())
    })
}

pub fn elements<'a>(json: &'a str, mut each: impl FnMut(&'a str)) -> Option<()> {
    items(json, [b'[', b']'], |cursor| cursor.value().map(&mut each))
}

fn items<'a>(
    json: &'a str,
    [open, close]: [u8; 2],
    mut item: impl FnMut(&mut Cursor<'a>) -> Option<()>,
) -> Option<()> {
    let mut cursor = Cursor { json, at: 0 };
    cursor.eat(open).then_some(())?;
    let mut is_first = true;
    while !cursor.eat(close) {
        (is_first || cursor.eat(b',')).then_some(())?;
        item(&mut cursor)?;
        is_first = false;
    }
    cursor.peek().is_none().then_some(())
}

struct Cursor<'a> {
    json: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.json.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn value(&mut self) -> Option<&'a str> {
        let first = self.peek()?;
        let (bytes, start) = (self.json.as_bytes(), self.at);
        self.at = match first {
            b'"' => string_end(bytes, start)?,
            b'{' | b'[' => container_end(bytes, start)?,
            _ => {
                let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
                start + bytes[start..].iter().take_while(|byte| is_part(byte)).count()
            }
        };
        self.json.get(start..self.at).filter(|value| !value.is_empty())
    }
}

fn container_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0_usize;
    loop {
        match *bytes.get(at)? {
            b'"' => {
                at = string_end(bytes, at)?;
                continue;
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// Looks only for quotes: one that follows an odd number of backslashes is escaped.
fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start;
    loop {
        at = find(bytes, at + 1, b'"')?;
        let backslashes = bytes[..at].iter().rev().take_while(|byte| **byte == b'\\').count();
        if backslashes % 2 == 0 {
            return Some(at + 1);
        }
    }
}

/// The next position of `wanted`, eight bytes at a time.
#[inline(always)]
pub fn find(bytes: &[u8], mut at: usize, wanted: u8) -> Option<usize> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    while let Some(word) = bytes.get(at..)?.first_chunk() {
        let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(wanted));
        let zeroes = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        if zeroes != 0 {
            return Some(at + zeroes.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    Some(at + bytes[at..].iter().position(|byte| *byte == wanted)?)
}
