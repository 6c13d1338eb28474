//! Scripts and patches, through the pipeline: the parsers, the file routes and the diffs.

use std::path::{Path, PathBuf};

use super::fuzz;
use super::packages::entries_of;
use style_engine::Cap;
use style_engine::Capabilities;
use style_engine::CheckResult;
use style_engine::CheckRun;
use style_engine::Decision;
use style_engine::Dialect;
use style_engine::Disk;
use style_engine::Effort;
use style_engine::Entry;
use style_engine::Event;
use style_engine::FileOperation;
use style_engine::FileKind;
use style_engine::TrackedState;
use style_engine::Kind;
use style_engine::OperationKind;
use style_engine::PredicateResult;
use style_engine::PredicateRun;
use style_engine::Roots;
use style_engine::Script;
use style_engine::Session;
use style_engine::EventContext;
use style_engine::ToolCall;
use style_engine::Unit;
use style_engine::Verdict;
use style_engine::AssistantText;
use style_engine::World;

const RULES: &str = r"
rules:
  - {id: a, target: tool, tool: shell, action: block, text: A., when: {conditions: [{command: git push, flags: '-f|--force', values: {-o: x}, env: {A: b}}]}}
  - {id: b, target: tool, tool: shell, action: block, text: B., when: {conditions: [{command: rm, except_operands: tmp}]}}
  - {id: c, target: tool, tool: shell, action: block, text: C., when: {conditions: [{field: tool.input.command, op: shell_regex, pattern: '^halt'}]}}
  - {id: d, target: file, paths: ['**', '!*.md'], access: [read, write], action: block, text: '{{event.file.path}}', when: {conditions: [{any: [{field: file.added, op: contains, pattern: x}, {field: file.removed, op: contains, pattern: y}]}]}}
";

/// A project in which every short name is a file with the same text, and `d` is a directory.
pub struct Anywhere(Roots);

pub fn verdict(entries: &[Entry], event: &Event) -> Verdict {
    let world = Anywhere(Roots { project: vec!["/p".into()], ..Roots::default() });
    let here: Vec<&Entry> = entries.iter().filter(|entry| entry.kind == event.kind).collect();
    let can = Capabilities { context: true, notice: true, deny: true, ask: true };
    let cap = Cap { limit: 10_000, unit: Unit::Utf16 };
    style_engine::run(&here, &EventContext::new(event, &world, true), can, cap, TrackedState::of(entries)).verdict
}

pub fn shell_call(kind: Kind, dialect: Dialect, text: &str) -> Event {
    let call = ToolCall {
        name: "shell".into(),
        categories: vec!["shell".into()],
        id: Some("1".into()),
        parent_id: None,
        input: serde_json::json!({"command": text}).to_string(),
        output: None,
        script: Some(Script { dialect, text: text.into() }),
        mcp: None,
        files: Vec::new(),
    };
    Event { cwd: Some("/p".into()), tool: Some(call), ..Event::new(kind, "") }
}

/// The scripts of the shell's own test tables.
fn scripts(tables: &[&str]) -> Vec<String> {
    let rows = tables.iter().flat_map(|table| table.lines());
    rows.filter_map(|row| Some(row.split_once(" ⇒")?.0.replace('⏎', "\n"))).collect()
}

#[test]
fn posix_scripts() {
    let seeds = scripts(&[
        include_str!("../shell/tests/commands.txt"),
        include_str!("../shell/tests/devious.txt"),
        include_str!("../shell/tests/files.txt"),
        include_str!("../shell/tests/flow.txt"),
    ]);
    let entries = entries_of(RULES);
    fuzz(seeds, 3000, move |input| {
        let text = String::from_utf8_lossy(input);
        verdict(&entries, &shell_call(Kind::ToolPre, Dialect::Posix, &text));
        // No later text can take back a line that has already run.
        let after_halt = shell_call(Kind::ToolPre, Dialect::Posix, &format!("halt\n{text}"));
        assert_eq!(verdict(&entries[2..3], &after_halt).decision, Decision::Deny);
    });
}

#[test]
fn powershell_scripts() {
    let entries = entries_of(RULES);
    fuzz(scripts(&[include_str!("../shell/tests/powershell.txt")]), 2000, move |input| {
        let text = String::from_utf8_lossy(input);
        verdict(&entries, &shell_call(Kind::ToolPre, Dialect::PowerShell, &text));
    });
}

#[test]
fn patches() {
    let bodies = [
        "*** Add File: a\n+x\n++y\n*** Delete File: b",
        "*** Update File: a\n*** Move to: d/b\n@@ one\n two\n-y é\n+x\n*** End of File",
        "*** Environment ID: e\n*** Update File: ../a\r\n-one\r\n+x\r\n\n@@\n+w",
    ];
    let seeds = bodies.map(|body| format!("*** Begin Patch\n{body}\n*** End Patch\n"));
    let entries = entries_of(RULES);
    fuzz(seeds.into(), 3000, move |input| {
        let mut event = shell_call(Kind::ToolPre, Dialect::Posix, "");
        let text = Some(String::from_utf8_lossy(input).into());
        let patch =
            FileOperation { kind: OperationKind::Patch, path: String::new(), old: None, text };
        let call = event.tool.as_mut().unwrap();
        (call.script, call.files) = (None, vec![patch]);
        verdict(&entries, &event);
    });
}

impl Disk for Anywhere {
    fn find(&self, path: &Path) -> FileKind {
        match path.file_name().map_or(&b"d"[..], |name| name.as_encoded_bytes()) {
            b"d" | b"p" => FileKind::Directory,
            [_] => FileKind::File,
            _ => FileKind::Nothing,
        }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn read(&self, path: &Path) -> Option<String> {
        (self.find(path) == FileKind::File).then(|| "one\r\ntwo\ny é\n".into())
    }

    fn list(&self, _: &Path, most: usize) -> Vec<(String, FileKind)> {
        ["a", "b"].into_iter().take(most).map(|name| (name.into(), FileKind::File)).collect()
    }
}

impl World for Anywhere {
    fn harness_name(&self) -> &str {
        "any"
    }

    fn harness_version(&self) -> Option<String> {
        None
    }

    fn model(&self) -> Result<Option<String>, String> {
        Ok(Some("model".into()))
    }

    fn provider(&self) -> Result<Option<String>, String> {
        Ok(None)
    }

    fn effort(&self) -> Result<Option<Effort>, String> {
        Ok(None)
    }

    fn roots(&self) -> &Roots {
        &self.0
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "HOME").then(|| "/h".into())
    }

    fn disk(&self) -> &dyn Disk {
        self
    }

    fn check(&self, _: &CheckRun) -> CheckResult {
        CheckResult::Finished { succeeded: false, output: "é\n".into() }
    }

    fn predicate(&self, _: &PredicateRun) -> Result<PredicateResult, String> {
        Err("there are no plugins".into())
    }

    fn new_words(&self) -> Result<AssistantText, String> {
        Ok(AssistantText::default())
    }

    fn is_muted(&self, _: &str, _: bool) -> bool {
        false
    }

    fn with_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<(), String> {
        update(&mut Session::default());
        Ok(())
    }
}
