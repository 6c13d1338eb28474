//! Text files as editors save them.

/// Why bytes are not text that we can read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the file is UTF-16")]
    Utf16,
    #[error("the file is not UTF-8")]
    NotUtf8 { offset: usize },
    #[error("the file holds a NUL byte, as UTF-16 text does")]
    NulByte { offset: usize },
}

impl DecodeError {
    /// The first faulty byte. The bytes before it are valid text.
    pub fn offset(self) -> usize {
        match self {
            Self::Utf16 => 0,
            Self::NotUtf8 { offset } | Self::NulByte { offset } => offset,
        }
    }
}

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// UTF-8 without its byte-order mark and with LF line ends.
pub fn decode_text(bytes: &[u8]) -> Result<String, DecodeError> {
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(DecodeError::Utf16);
    }
    let text = str::from_utf8(bytes)
        .map_err(|error| DecodeError::NotUtf8 { offset: error.valid_up_to() })?;
    if let Some(offset) = text.find('\0') {
        return Err(DecodeError::NulByte { offset });
    }
    Ok(without_bom(text).replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mark_goes_and_every_line_ends_with_lf() {
        assert_eq!(decode_text("\u{feff}a\r\nb\rc\n".as_bytes()).unwrap(), "a\nb\nc\n");
    }

    #[test]
    fn other_encodings_are_refused_at_the_first_faulty_byte() {
        for (bytes, error) in [
            (&b"\xff\xfea\0"[..], DecodeError::Utf16),
            (b"\xfe\xff\0a", DecodeError::Utf16),
            (b"caf\xe9", DecodeError::NotUtf8 { offset: 3 }),
            (b"a\0b", DecodeError::NulByte { offset: 1 }),
        ] {
            assert_eq!(decode_text(bytes), Err(error));
        }
    }
}
