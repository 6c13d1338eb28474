//! Whether the rules are really in force, and what they have done.

mod checkup;
mod history;
mod live;
mod machine;
mod muting;
mod probe;
mod sessions;
mod stats;
mod wiring;

use std::time::{Duration, SystemTime};

pub use checkup::{Check, after_change, examine, reset_state};
pub use live::LiveCheck;
pub use muting::{mute, unmute};
pub use stats::{Stats, Tally};

/// `3 minutes ago`.
pub fn ago(time: SystemTime) -> String {
    const UNITS: [(u64, &str); 3] = [(24 * 3600, "day"), (3600, "hour"), (60, "minute")];
    let seconds = time.elapsed().unwrap_or(Duration::ZERO).as_secs();
    let unit = UNITS.into_iter().find(|(length, _)| seconds >= *length);
    unit.map_or("just now".into(), |(length, noun)| {
        format!("{} ago", style_text::counted((seconds / length) as usize, noun))
    })
}
