//! For a harness that has plugins in JavaScript, and no command hooks. `shim.js` starts the
//! commands, so their file and their replies are of our own design.

use style_sdk::codec::{Entry, Hook, HookFile, Layout, Verdict};
use style_sdk::serde_json::Map;
use style_sdk::{Payload, Reply, Value, json};

use crate::encode;

/// The shim: the part that all share, and then the harness's own.
pub fn source(own_part: &str) -> String {
    [include_str!("shim.js"), own_part].concat()
}

/// `dir` is where the harness looks for plugins.
pub fn layout(user_dir: String, dir: &str) -> Layout {
    let layout = Layout::new(user_dir, vec![HookFile::new(format!("{dir}/style.json"))]);
    layout.with_extension("shim", &format!("{dir}/style.js"))
}

pub fn spell(hook: Hook) -> Entry {
    let handler = json!({"command": hook.command, "timeout": hook.timeout_seconds});
    crate::spell_flat(hook, handler)
}

/// `result_key` is the member of the payload that holds a call's result.
pub fn reply(verdict: &Verdict, result_key: &str) -> Reply {
    let result = verdict.redacted().map(|redacted| {
        let text = Payload::repair(redacted.payload.as_bytes());
        let result = Payload::skim(&text).and_then(|payload| payload.get(result_key));
        // Without the result's own shape, the text alone takes its place.
        let content = json!([{"type": "text", "text": redacted.output}]);
        result.unwrap_or_else(|| json!({"content": content, "output": redacted.output}))
    });
    let members = [
        ("deny", verdict.stops().then(|| encode::reason(verdict).into())),
        ("context", verdict.context.as_deref().map(Value::from)),
        ("notice", verdict.notice.as_deref().map(Value::from)),
        ("input", encode::rewritten_input(verdict)),
        ("result", result),
    ];
    let given = members.into_iter().filter_map(|(key, value)| Some((key.into(), value?)));
    encode::json_or_nothing(Map::from_iter(given))
}
