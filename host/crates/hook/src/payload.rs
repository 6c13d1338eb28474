//! Reads what the harness has sent.

use std::io::{self, Read};

use style_runtime::MAX_PAYLOAD_BYTES;
use style_text::Diagnose;

#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error("the payload cannot be read")]
    Unreadable(#[from] io::Error),
    #[error("the payload is larger than {} MiB", MAX_PAYLOAD_BYTES >> 20)]
    TooLarge,
}

impl Diagnose for PayloadError {}

pub fn read_payload(source: impl Read) -> Result<Vec<u8>, PayloadError> {
    let mut payload = Vec::with_capacity(4096);
    source.take(MAX_PAYLOAD_BYTES as u64 + 1).read_to_end(&mut payload)?;
    tracing::debug!(bytes = payload.len(), "read the payload");
    if payload.len() > MAX_PAYLOAD_BYTES {
        return Err(PayloadError::TooLarge);
    }
    Ok(payload)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_payload_may_reach_the_limit_and_an_endless_one_is_refused() {
        let at_limit = io::repeat(b' ').take(MAX_PAYLOAD_BYTES as u64);
        assert_eq!(read_payload(at_limit).unwrap().len(), MAX_PAYLOAD_BYTES);
        let error = read_payload(io::repeat(b' ')).unwrap_err();
        assert_eq!(error.to_string(), "the payload is larger than 32 MiB");
    }
}
