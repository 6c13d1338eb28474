//! A small private store that lasts for one session. It needs the package's `allow.state`.

use crate::bindings::style::plugin::state;

pub use state::get;

pub fn set(key: &str, value: &str) {
    state::set(key, Some(value));
}

pub fn remove(key: &str) {
    state::set(key, None);
}
