//! Lets only one of two entries judge an event: a project's own, and the one in the user's hook file.
//!
//! Neither can tell whether the harness has loaded the other. So the first to arrive leaves a claim
//! in a shared file, and the second takes it away and stays silent. An entry that meets its own
//! claim has a new event with the same bytes before it. Whatever goes wrong here, the event is judged.

use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use style_sys::lock::lock_within;

use crate::{files, markers};

/// Far more than the events that are under way at once. The oldest claim makes room.
const SLOTS: usize = 256;
/// The event's digest, the second at which it was claimed, and the entry.
const SLOT_BYTES: usize = 16 + 8 + 1;
/// A harness may run its hooks one after the other, and the first may run checks.
const LIFETIME: Duration = Duration::from_secs(3600);
const MAX_LOCK_WAIT: Duration = Duration::from_secs(1);

/// The hook file that holds the entry which was called.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HookEntry {
    Project = 1,
    User = 2,
    /// One of two that cannot be told apart.
    Either = 3,
}

/// One slot of the file. An empty slot is all zeros.
struct Claim {
    event: u128,
    second: u64,
    entry: u8,
}

impl Claim {
    fn from_bytes(slot: &[u8; SLOT_BYTES]) -> Self {
        Self {
            event: u128::from_le_bytes(std::array::from_fn(|at| slot[at])),
            second: u64::from_le_bytes(std::array::from_fn(|at| slot[16 + at])),
            entry: slot[24],
        }
    }

    fn to_bytes(&self) -> Vec<u8> {
        [&self.event.to_le_bytes()[..], &self.second.to_le_bytes(), &[self.entry]].concat()
    }

    /// Whether the other entry has lately claimed the same event.
    fn is_twin_of(&self, new: &Self) -> bool {
        self.event == new.event
            && (self.entry != new.entry || self.entry == HookEntry::Either as u8)
            && self.second.abs_diff(new.second) <= LIFETIME.as_secs()
    }
}

/// Whether this entry is the one to judge the event that has this digest.
pub fn should_judge(state_dir: &Path, event: u128, entry: HookEntry) -> bool {
    let is_first =
        try_claim(&state_dir.join(markers::DIR).join("claims"), event, entry).unwrap_or(true);
    tracing::debug!(?entry, is_first, "claimed the event");
    is_first
}

fn try_claim(path: &Path, event: u128, entry: HookEntry) -> io::Result<bool> {
    let file = files::open_making_dir(path, files::options().read(true).write(true).create(true))?;
    lock_within(&file, MAX_LOCK_WAIT)?;
    let mut bytes = [0; SLOTS * SLOT_BYTES];
    // What lies beyond the file's end stays empty.
    let _length = file.read_at(&mut bytes, 0)?;
    let claims = bytes.as_chunks().0.iter().map(Claim::from_bytes);
    let second = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let new = Claim { event, second, entry: entry as u8 };
    if let Some(slot) = claims.clone().position(|claim| claim.is_twin_of(&new)) {
        file.write_all_at(&[0; SLOT_BYTES], (slot * SLOT_BYTES) as u64)?;
        return Ok(false);
    }
    // An earlier claim to the same event is replaced, or else the oldest.
    let replaced = claims.enumerate().min_by_key(|(_, claim)| (claim.event != event, claim.second));
    let (slot, _) = replaced.unzip();
    file.write_all_at(&new.to_bytes(), (slot.unwrap_or_default() * SLOT_BYTES) as u64)?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::HookEntry::{Project, User};
    use super::{SLOTS, should_judge};

    #[test]
    fn each_pair_of_calls_has_one_judge_and_a_lone_entry_always_judges() {
        let dir = tempfile::tempdir().expect("a temporary directory");
        let calls = [Project, User, User, Project, Project, Project, User, User];
        let judged = calls.map(|entry| should_judge(dir.path(), 7, entry));
        assert_eq!(judged, [true, false, true, false, true, true, false, true]);
    }

    #[test]
    fn claims_that_nobody_takes_make_room() {
        let dir = tempfile::tempdir().expect("a temporary directory");
        assert!((1..=SLOTS as u128 * 2).all(|event| should_judge(dir.path(), event, Project)));
        assert!(!should_judge(dir.path(), SLOTS as u128 * 2, User));
    }
}
