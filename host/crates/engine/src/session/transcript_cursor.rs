//! How far a transcript has been read.

use serde::{Deserialize, Serialize};

const MAX_CALLS: usize = 64;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TranscriptCursor {
    /// In the transcript, in bytes.
    pub offset: u64,
    /// What the codec must know of the lines before.
    pub carry: Option<String>,
    /// The digest of text that a payload has shown and the transcript has not, yet.
    pub early: Option<u64>,
    /// The digests of the ids of the last calls that were read.
    pub calls: Vec<u64>,
    /// Whether the transcript has been waited for in vain.
    pub is_missing: bool,
    /// How many bytes have been searched for a compaction.
    pub searched: u64,
    reply_start: Option<Box<ReplyStart>>,
}

/// Where the reading stood before the first call of the model's latest reply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct ReplyStart {
    reply: u64,
    first_call: u64,
    place: TranscriptCursor,
}

impl TranscriptCursor {
    pub fn note_call(&mut self, digest: Option<u64>) {
        self.calls.splice(..0, digest);
        self.calls.truncate(MAX_CALLS);
    }

    /// Goes back for a further call of the same reply, since the reply's text led to it too.
    pub fn begin_call(&mut self, reply: u64, call: u64) {
        let start = match self.reply_start.take() {
            Some(start) if start.reply == reply => {
                if start.first_call != call {
                    *self = Self { searched: self.searched, ..start.place.clone() };
                }
                start
            }
            _ => Box::new(ReplyStart { reply, first_call: call, place: self.clone() }),
        };
        self.reply_start = Some(start);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_further_call_of_the_same_reply_goes_back() {
        for (reply, call, offset) in [(1, 2, 10), (1, 1, 50), (2, 2, 50)] {
            let mut cursor = TranscriptCursor { offset: 10, ..TranscriptCursor::default() };
            cursor.begin_call(1, 1);
            (cursor.offset, cursor.searched) = (50, 50);
            cursor.begin_call(reply, call);
            assert_eq!((cursor.offset, cursor.searched), (offset, 50), "{reply} {call}");
        }
    }
}
