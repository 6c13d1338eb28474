//! Says how long ago something was.

use std::time::{Duration, SystemTime};

use style_text::counted;

/// `3 minutes ago`.
pub fn ago(time: SystemTime) -> String {
    let seconds = time.elapsed().unwrap_or(Duration::ZERO).as_secs();
    for (unit_seconds, unit) in [(24 * 3600, "day"), (3600, "hour"), (60, "minute")] {
        if seconds >= unit_seconds {
            return format!("{} ago", counted((seconds / unit_seconds) as usize, unit));
        }
    }
    "just now".into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_unit_that_fits_is_used() {
        for (seconds, text) in [(60, "1 minute ago"), (7200, "2 hours ago"), (100_000, "1 day ago")]
        {
            assert_eq!(ago(SystemTime::now() - Duration::from_secs(seconds)), text);
        }
        assert_eq!(ago(SystemTime::now() + Duration::from_secs(3600)), "just now");
    }
}
