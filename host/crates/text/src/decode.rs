//! Text files as editors save them.

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// UTF-8 without its byte-order mark and with LF line ends; else what is wrong, and at which byte.
pub fn decode_text(bytes: &[u8]) -> Result<String, (&'static str, usize)> {
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(("the file is UTF-16", 0));
    }
    let text =
        str::from_utf8(bytes).map_err(|error| ("the file is not UTF-8", error.valid_up_to()))?;
    if let Some(at) = text.find('\0') {
        return Err(("the file holds a NUL byte, as UTF-16 text does", at));
    }
    Ok(without_bom(text).replace("\r\n", "\n").replace('\r', "\n"))
}
