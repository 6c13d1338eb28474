//! Tells the model when it keeps making one call and getting one result.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;
use style_sdk::hook::{Call, Hook};
use style_sdk::{Fallible, Reply, Value, json, state};

struct RepeatedCall;

style_sdk::export_hook!(RepeatedCall);

const PATIENCE: u32 = 3;

#[derive(Deserialize)]
struct Payload {
    tool_name: String,
    tool_input: Value,
    tool_response: Option<Value>,
    /// Subagents share their parent's session, and so its state.
    #[serde(default)]
    agent_id: String,
}

impl Hook for RepeatedCall {
    fn handle(call: &Call) -> Fallible<Reply> {
        let payload: Payload = call.json()?;
        let times = count_in_a_row(&payload);
        if !times.is_multiple_of(PATIENCE) {
            return Ok(Reply::silent());
        }
        let advice = format!(
            "You have made this {} call {times} times in a row, with the same result. \
             Try something else, or ask the user.",
            payload.tool_name
        );
        let output = json!({"hookEventName": call.native, "additionalContext": advice});
        Ok(Reply::json(&json!({"hookSpecificOutput": output})))
    }
}

fn count_in_a_row(payload: &Payload) -> u32 {
    let mut hasher = DefaultHasher::new();
    (&payload.tool_name, &payload.tool_input, &payload.tool_response).hash(&mut hasher);
    let prefix = format!("{:x} ", hasher.finish());
    let last = state::get(&payload.agent_id).unwrap_or_default();
    let earlier = last.strip_prefix(&prefix).and_then(|count| count.parse().ok());
    let times = earlier.unwrap_or(0) + 1;
    state::set(&payload.agent_id, &format!("{prefix}{times}"));
    times
}
