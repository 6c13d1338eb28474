//! Bad input, for L4.

use serde_json::{Value, json};

const DEPTH: usize = 100_000;
const HUGE_BYTES: usize = 4 << 20;

/// Named groups of payloads. Some are made from `sample`, a sound one.
pub(super) fn payloads(sample: Option<&str>) -> Vec<(&'static str, Vec<Vec<u8>>)> {
    let sample = sample.unwrap_or(r#"{"event": "tool", "input": {"command": "ls"}}"#);
    let of = |payloads: &[&[u8]]| payloads.iter().map(|payload| payload.to_vec()).collect();
    let nested =
        |open: &str, close: &str| format!("{}0{}", open.repeat(DEPTH), close.repeat(DEPTH));
    let step = (sample.len() / 16).max(1);
    let cuts = (1..sample.len()).step_by(step).map(|end| sample.as_bytes()[..end].to_vec());
    let json: Value = serde_json::from_str(sample).unwrap_or_default();
    let wrong = [json!(null), json!(-1.5), json!(""), json!([[]]), json!({})];
    let retyped = wrong.iter().flat_map(|wrong| with_each_replaced(&json, wrong));
    let huge = with_each_replaced(&json, &json!("HUGE")).into_iter().take(8);
    let filler = "é ".repeat(HUGE_BYTES / 3);
    vec![
        ("empty payloads", of(&[b"", b" \n", b"{}", b"[]", b"null"])),
        ("text that is not JSON", of(&[b"hello", b"{\"a\": }", b"{\"a\": 1e999}", b"\0\0\0\0"])),
        (
            "bytes that are not UTF-8",
            vec![b"\xff\xfe{\0}\0".into(), sample.replace("\":\"", "\":\"\\ud800").into(), {
                sample
                    .bytes()
                    .flat_map(|byte| if byte == b'e' { vec![byte, 0xc3] } else { vec![byte] })
                    .collect()
            }],
        ),
        ("a byte-order mark", vec![format!("\u{feff}{sample}\r\n").into()]),
        ("payloads that are cut short", cuts.collect()),
        ("values of the wrong type", retyped.map(|json| json.to_string().into()).collect()),
        ("deep nesting", vec![nested("[", "]").into(), nested("{\"a\":", "}").into()]),
        (
            "huge values",
            huge.map(|json| json.to_string().replace("HUGE", &filler).into()).collect(),
        ),
    ]
}

/// For wherever a plugin is given a text.
pub(super) fn texts() -> [String; 3] {
    [String::new(), "\0\"'\\\n\u{1b}[31m{[é🦀\u{202e}".into(), "long ".repeat(2000)]
}

/// For a predicate's `with`, which is always an object.
pub(super) fn arguments() -> Vec<String> {
    let values = texts().map(Value::from).into_iter().chain([json!(null), json!([{"a": -1.5}])]);
    values.map(|value| json!({"": value, "no such key": value}).to_string()).collect()
}

/// A copy for each value at any depth, in which that value is `wrong`.
fn with_each_replaced(json: &Value, wrong: &Value) -> Vec<Value> {
    let mut copies = Vec::new();
    for (key, member) in json.as_object().into_iter().flatten() {
        for replacement in with_each_replaced(member, wrong).into_iter().chain([wrong.clone()]) {
            let mut copy = json.clone();
            copy[key] = replacement;
            copies.push(copy);
        }
    }
    copies
}
