//! Tells the user which tool the agent has used.

use serde::Deserialize;
use style_sdk::hook::{Call, Hook};
use style_sdk::{Fallible, Reply, json};

struct Plugin;

style_sdk::export_hook!(Plugin);

/// As much of the harness's payload as this hook needs.
#[derive(Deserialize)]
struct Payload {
    tool_name: Option<String>,
}

impl Hook for Plugin {
    fn handle(call: &Call) -> Fallible<Reply> {
        let Some(tool) = call.json::<Payload>()?.tool_name else {
            return Ok(Reply::silent());
        };
        let message = format!("{} used {tool}", call.harness);
        Ok(Reply::json(&json!({"systemMessage": message})))
    }
}
