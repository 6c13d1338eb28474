//! Notes for the plugin's author and user. They never reach the harness.

pub use crate::bindings::style::plugin::log::write;

/// Writes to the plugin's log, with the arguments of [`format!`].
#[macro_export]
macro_rules! log {
    ($($arguments:tt)*) => {
        $crate::log::write(&::std::format!($($arguments)*))
    };
}

/// A guest has no stderr, so a panic's message would otherwise be lost.
pub(crate) fn record_panics() {
    std::panic::set_hook(Box::new(|panic| write(&panic.to_string())));
}
