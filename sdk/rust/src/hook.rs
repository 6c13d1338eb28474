//! A native hook: the harness's own payload in, its own reply out.

use serde::de::DeserializeOwned;

use crate::bindings::hook::exports::style::plugin::handler;
use crate::{Fallible, Payload, Reply, log};

pub use handler::Call;

pub trait Hook {
    /// The reply goes to the harness as it is. An error is shown to the user.
    fn handle(call: &Call) -> Fallible<Reply>;
}

impl<T: Hook> handler::Guest for T {
    fn handle(call: Call) -> Result<Reply, String> {
        log::record_panics();
        <T as Hook>::handle(&call).map_err(|error| error.to_string())
    }
}

impl Call {
    /// The payload as JSON, read into a type of yours or a [`Value`](crate::Value).
    pub fn json<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&Payload::repair(&self.payload))
    }
}
