//! Bad input, for L4.

use serde_json::{Value, json};

const DEPTH: usize = 100_000;
const HUGE_BYTES: usize = 4 << 20;

type Payloads = Vec<Vec<u8>>;

/// Named groups of payloads. Some are made from `sample`, a sound one.
pub(super) fn payloads(sample: Option<&str>) -> Vec<(&'static str, Payloads)> {
    let sample = sample.unwrap_or(r#"{"event": "tool", "input": {"command": "ls"}}"#);
    let json: Value = serde_json::from_str(sample).unwrap_or_default();
    vec![
        ("empty payloads", from_texts(&["", " \n", "{}", "[]", "null"])),
        (
            "text that is not JSON",
            from_texts(&["hello", "{\"a\": }", "{\"a\": 1e999}", "\0\0\0\0"]),
        ),
        ("bytes that are not UTF-8", not_utf8(sample)),
        ("a byte-order mark", vec![format!("\u{feff}{sample}\r\n").into()]),
        ("payloads that are cut short", cut_short(sample)),
        ("values of the wrong type", with_wrong_types(&json)),
        ("deep nesting", vec![nested("[", "]"), nested("{\"a\":", "}")]),
        ("huge values", with_huge_values(&json)),
    ]
}

fn from_texts(texts: &[&str]) -> Payloads {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

/// UTF-16, half a surrogate pair in each string, and characters that lack their second byte.
fn not_utf8(sample: &str) -> Payloads {
    let mut with_stray_bytes = Vec::new();
    for byte in sample.bytes() {
        with_stray_bytes.push(byte);
        if byte == b'e' {
            with_stray_bytes.push(0xc3);
        }
    }
    let with_surrogates = sample.replace("\":\"", "\":\"\\ud800");
    vec![b"\xff\xfe{\0}\0".into(), with_surrogates.into(), with_stray_bytes]
}

fn cut_short(sample: &str) -> Payloads {
    let step = (sample.len() / 16).max(1);
    (1..sample.len()).step_by(step).map(|end| sample.as_bytes()[..end].to_vec()).collect()
}

fn with_wrong_types(sample: &Value) -> Payloads {
    let wrong_values = [json!(null), json!(-1.5), json!(""), json!([[]]), json!({})];
    let copies = wrong_values.iter().flat_map(|wrong| with_each_replaced(sample, wrong));
    copies.map(|copy| copy.to_string().into()).collect()
}

fn nested(open: &str, close: &str) -> Vec<u8> {
    format!("{}0{}", open.repeat(DEPTH), close.repeat(DEPTH)).into()
}

fn with_huge_values(sample: &Value) -> Payloads {
    let filler = "é ".repeat(HUGE_BYTES / 3);
    let copies = with_each_replaced(sample, &json!("HUGE"));
    copies.iter().take(8).map(|copy| copy.to_string().replace("HUGE", &filler).into()).collect()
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

/// For wherever a plugin is given a text.
pub(super) fn texts() -> [String; 3] {
    [String::new(), "\0\"'\\\n\u{1b}[31m{[é🦀\u{202e}".into(), "long ".repeat(2000)]
}

/// For a predicate's `with`, which is always an object.
pub(super) fn arguments() -> Vec<String> {
    let values = texts().map(Value::from).into_iter().chain([json!(null), json!([{"a": -1.5}])]);
    values.map(|value| json!({"": value, "no such key": value}).to_string()).collect()
}
