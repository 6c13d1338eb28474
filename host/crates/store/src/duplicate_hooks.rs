//! Lets only one of two entries judge an event: a project's own, and the one in the user's hook file.
//!
//! Neither can tell whether the harness has loaded the other. So the first to arrive leaves a claim,
//! and the second takes it away and stays silent. An entry that meets its own claim has a new event
//! with the same bytes before it. Whatever goes wrong here, the event is judged.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::home::lock_within;
use super::markers;

/// Far more than the events that are under way at once. The oldest claim makes room.
const SLOTS: usize = 256;
/// The event's digest, the second at which it was claimed, and the entry.
const SLOT_BYTES: usize = 16 + 8 + 1;
/// A harness may run its hooks one after the other, and the first may run checks.
const LIFETIME: Duration = Duration::from_secs(3600);
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum HookEntry {
    Project = 1,
    User = 2,
}

/// Whether this entry is the one to judge the event.
pub fn should_judge(state_dir: &Path, event: u128, entry: HookEntry) -> bool {
    try_claim(&state_dir.join(markers::DIR).join("claims"), event, entry).unwrap_or(true)
}

fn try_claim(path: &Path, event: u128, entry: HookEntry) -> io::Result<bool> {
    let file = open(path).or_else(|_| {
        path.parent().map_or(Ok(()), style_sys::disk::create_private_dir)?;
        open(path)
    })?;
    lock_within(&file, PATIENCE)?;
    let mut bytes = [0; SLOTS * SLOT_BYTES];
    // What lies beyond the file's end stays empty.
    file.read_at(&mut bytes, 0).map(drop)?;
    let (slots, _) = bytes.as_chunks::<SLOT_BYTES>();
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let is_the_others = |slot: &[u8; SLOT_BYTES]| {
        slot[..16] == event.to_le_bytes()
            && slot[24] != entry as u8
            && now.abs_diff(time_of(slot)) <= LIFETIME.as_secs()
    };
    if let Some(at) = slots.iter().position(is_the_others) {
        file.write_all_at(&[0; SLOT_BYTES], (at * SLOT_BYTES) as u64)?;
        return Ok(false);
    }
    let own = slots.iter().position(|slot| slot[..16] == event.to_le_bytes());
    let oldest = || (0..SLOTS).min_by_key(|at| time_of(&slots[*at])).unwrap_or_default();
    let slot = [&event.to_le_bytes()[..], &now.to_le_bytes(), &[entry as u8]].concat();
    file.write_all_at(&slot, (own.unwrap_or_else(oldest) * SLOT_BYTES) as u64)?;
    Ok(true)
}

fn open(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)
}

fn time_of(slot: &[u8; SLOT_BYTES]) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|at| slot[16 + at]))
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
