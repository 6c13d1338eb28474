use serde_json::json;

use super::*;

/// A file for a harness that takes only strict JSON, and that ties trust to an entry's position.
fn strict_file() -> HookFile {
    HookFile {
        path: "hooks.json".into(),
        shared: false,
        tolerates: Vec::new(),
        only_keys: Some(vec!["hooks".into(), "description".into()]),
        placeholder: Some(r#"{"hooks":[]}"#.into()),
        members: None,
    }
}

fn relaxed_file() -> HookFile {
    HookFile { tolerates: vec!["bom".into()], only_keys: None, placeholder: None, ..strict_file() }
}

fn group(command: &str) -> Value {
    json!({"hooks": [{"type": "command", "command": command}]})
}

fn entry(event: &str) -> HookEntry {
    let command = format!("style hook --harness toy --scope user --event {event} || true");
    HookEntry { list_path: vec!["hooks".into(), event.into()], json: group(&command) }
}

fn wire(text: Option<&str>, file: &HookFile, undo: &mut UndoRecord) -> Result<String, Diagnostic> {
    let wanted = [entry("PreToolUse"), entry("Stop")];
    reconcile(text, file, &wanted, &|_| true, undo).map(Option::unwrap)
}

fn unwire(text: &str, file: &HookFile, undo: &mut UndoRecord) -> Option<String> {
    reconcile(Some(text), file, &[], &|_| true, undo).unwrap()
}

fn is_subsequence(part: &str, whole: &str) -> bool {
    let mut rest = whole.chars();
    part.chars().all(|wanted| rest.any(|found| found == wanted))
}

const SHAPES: &[&str] = &[
    "",
    "\n",
    "{}",
    "{ }\n",
    "{\n}\n",
    r#"{"description":"compact"}"#,
    "{\n\t\"description\": \"tabs\"\n}\n",
    "{\n    \"description\": \"four spaces\"\n}\n",
    "{\r\n  \"description\": \"CRLF\"\r\n}\r\n",
    "\u{feff}{\n  \"description\": \"BOM\"\n}\n",
    "{\n  \"description\": \"no final newline\"\n}",
    "\n\n  {\"description\"  :  \"odd spacing\"  }  \n\n",
    "{\n  \"description\": \"设置 Привет 🙂 \\u00e9 \\/\"\n}\n",
    r#"{"hooks":{}}"#,
    "{\n  \"hooks\": {\n  },\n  \"description\": \"hooks first\"\n}\n",
    "{\n  \"hooks\": {\n    \"PreToolUse\": [],\n    \"Stop\": [ ]\n  }\n}\n",
    r#"{"hooks":{"PreToolUse":[{"hooks":[]}]}}"#,
    r#"{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"timeout":1.50,"type":"command","command":"echo style hook"}]}]}}"#,
    "{\r\n\t\"hooks\": {\r\n\t\t\"PreToolUse\": [\r\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"mine\"}]}\r\n\t\t]\r\n\t}\r\n}",
];

#[test]
fn a_file_of_any_shape_is_wired_once_and_restored() {
    for file in [strict_file(), relaxed_file()] {
        for shape in SHAPES.iter().copied().map(Some).chain([None]) {
            let mut undo = UndoRecord::default();
            let wired = wire(shape, &file, &mut undo).unwrap();
            assert_eq!(wired_commands(&wired).len(), 2, "{wired}");
            let kept = shape.unwrap_or_default().trim_start_matches(BOM);
            assert!(is_subsequence(kept, &wired), "{shape:?}: {wired}");
            assert_eq!(wire(Some(&wired), &file, &mut undo).unwrap(), wired);
            assert_eq!(unwire(&wired, &file, &mut undo).as_deref(), shape);
            assert_eq!(undo, UndoRecord::default());
        }
    }
}

#[test]
fn added_lines_follow_the_files_indentation_and_line_ends() {
    for (indent, newline) in [("\t", "\n"), ("    ", "\n"), ("  ", "\r\n")] {
        let start = format!("{{{newline}{indent}\"model\": \"opus\"");
        let before = format!("{start}{newline}}}{newline}");
        let text = wire(Some(&before), &relaxed_file(), &mut UndoRecord::default()).unwrap();
        let hooks = format!(",{newline}{indent}\"hooks\": {{{newline}{indent}{indent}\"");
        assert!(text.starts_with(&(start + &hooks)), "{text}");
        assert_eq!(text.matches('\n').count(), text.matches(newline).count());
    }
}

#[test]
fn a_file_that_the_harness_would_drop_is_refused() {
    for text in [
        "{",
        "not json",
        "{} {}",
        "// mine\n{}",
        "{/* mine */}",
        r#"{"description": "trailing comma",}"#,
        "{'description': 'single quotes'}",
        "{hooks: {}}",
        "{\"description\": \"a raw\ttab\"}",
        "{\"description\": \"a raw\nline break\"}",
        "{\u{a0}\"description\": \"no-break space\"}",
        "[]",
        r#"{"hooks": {}, "hooks": {}}"#,
        r#"{"hooks": []}"#,
        r#"{"hooks": {"PreToolUse": {}}}"#,
    ] {
        for file in [strict_file(), relaxed_file()] {
            let refusal = wire(Some(text), &file, &mut UndoRecord::default()).unwrap_err();
            assert!(refusal.code == Code::HarnessFileInvalid, "{text}: {refusal:?}");
        }
    }
}

#[test]
fn a_placeholder_keeps_a_later_group_in_place() {
    let before = json!({"hooks": {"Stop": [entry("Stop").json, group("mine")]}}).to_string();
    for (file, groups) in [
        (strict_file(), json!([{"hooks": []}, group("mine")])),
        (relaxed_file(), json!([group("mine")])),
    ] {
        let after = unwire(&before, &file, &mut UndoRecord::default());
        assert_eq!(after, Some(json!({"hooks": {"Stop": groups}}).to_string()));
    }
}

#[test]
fn an_entry_that_is_not_claimed_stays() {
    let (file, mut undo) = (strict_file(), UndoRecord::default());
    let wired = wire(None, &file, &mut undo).unwrap();
    let after = reconcile(Some(&wired), &file, &[], &|wired| wired.event == "Stop", &mut undo);
    let left = wired_commands(&after.unwrap().unwrap());
    assert_eq!(Vec::from_iter(left.iter().map(|wired| &wired.event)), ["PreToolUse"]);
    assert!(undo.created, "whoever leaves last must still know to remove the file");
}
