//! What a guest has logged or printed.

const MAX_LOG_BYTES: usize = 16 << 10;

/// Whatever is past the limit is dropped.
#[derive(Default)]
pub(super) struct GuestLog(Vec<u8>);

impl GuestLog {
    pub(super) fn write(&mut self, bytes: impl IntoIterator<Item = u8>) {
        let room = MAX_LOG_BYTES - self.0.len();
        self.0.extend(bytes.into_iter().take(room));
    }

    pub(super) fn lines(&self) -> Vec<String> {
        String::from_utf8_lossy(&self.0).lines().map(String::from).collect()
    }
}
