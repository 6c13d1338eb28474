//! Patches and diffs: no file that one names is lost.

use std::path::Path;
use std::sync::LazyLock;

use style_engine::{
    Decision, Dialect, Entry, Event, EventContext, FileOperation, Kind, OperationKind,
    normalize_path,
};
use style_shell::patch::{self, Unified};

use crate::pipeline::{PROBING_RULES, decide, entries_of, shell_call};
use crate::world::{FakeWorld, PROJECT};
use crate::{Check, to_seeds};

pub(crate) const APPLY_PATCH: Check = Check { seeds: patch_seeds, run: check_patch };

pub(crate) const UNIFIED_DIFF: Check = Check { seeds: diff_seeds, run: check_diff };

const HEADERS: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Delete File: "];

static GUARD: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    entries_of("rules: [{id: a, target: file, paths: [guarded], action: block, text: A.}]")
});

fn check_patch(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let world = FakeWorld::new();
    let call = patch_call(&text);
    let cx = EventContext::new(&call, &world, true);
    decide(&PROBING_RULES, &cx);

    let parsed = patch::parse(&text);
    let mut files = parsed.files.iter();
    for path in paths_in_headers(&text) {
        // This goes on from the last one found, so order and repeats count too.
        assert!(files.any(|file| file.path == path), "{path:?} is not in {parsed:?}");
        let absolute = normalize_path(Path::new(PROJECT), path);
        let is_touched = cx.touched_files().files.iter().any(|file| file.path == absolute);
        assert!(is_touched, "{absolute:?} is not among the touched files");
    }

    // No later text can take back a change that has already been made.
    let after_change = patch_call(&format!("*** Begin Patch\n*** Add File: guarded\n+x\n{text}"));
    assert_eq!(decide(&GUARD, &EventContext::new(&after_change, &world, true)), Decision::Deny);
}

fn paths_in_headers(text: &str) -> Vec<&str> {
    let mut lines = Vec::from_iter(text.trim().lines().map(str::trim_end));
    if text.trim().starts_with("<<") {
        // The last line ends the heredoc, whatever it starts with.
        lines.pop();
    }
    let mut paths = Vec::new();
    for line in lines {
        paths.extend(HEADERS.iter().find_map(|header| line.strip_prefix(header)));
    }
    paths
}

fn patch_call(text: &str) -> Event {
    let mut event = shell_call(Kind::ToolPre, Dialect::Posix, "");
    let call = event.tool.as_mut().unwrap();
    call.script = None;
    call.files.push(FileOperation {
        has_range: false,
        kind: OperationKind::Patch,
        path: String::new(),
        old: None,
        text: Some(text.into()),
    });
    event
}

fn check_diff(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let world = FakeWorld::new();
    let script = format!("git apply <<'END_OF_DIFF'\n{text}\nEND_OF_DIFF");
    let call = shell_call(Kind::ToolPre, Dialect::Posix, &script);
    decide(&PROBING_RULES, &EventContext::new(&call, &world, true));

    // Nothing between two files hides either of them.
    let diff = format!("--- a/first\n+++ b/first\n{text}\n--- a/last\n+++ b/last\n");
    for (strip, is_reversed) in [(Some(1), false), (None, true)] {
        let files = Unified { strip, is_reversed }.parse(&diff).files;
        assert_eq!(files.first().unwrap().path, "first");
        assert_eq!(files.last().unwrap().path, "last");
    }
}

fn patch_seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for body in [
        "*** Add File: a\n+x\n++y\n*** Delete File: b",
        "*** Update File: a\n*** Move to: d/b\n@@ one\n two\n-y é\n+x\n*** End of File",
        "*** Environment ID: e\n*** Update File: ../a\r\n-one\r\n+x\r\n\n@@\n+w",
    ] {
        let patch = format!("*** Begin Patch\n{body}\n*** End Patch\n");
        seeds.push(format!("<<'EOF'\n{patch}EOF\n").into());
        seeds.push(patch.into());
    }
    seeds
}

fn diff_seeds() -> Vec<Vec<u8>> {
    to_seeds(&[
        "--- a/a\t2020-01-01\n+++ b/a\n@@ -1,2 +1,2 @@\n two\n-y é\n+x\n\\ No newline at end of file",
        "diff --git a/a b/d/b\nrename from a\ndiff --git a/c b/c\ndeleted file mode 100644",
        "diff --git \"a/\\303\\251\" \"b/\\303\\251\"\nnew file mode 100644\n--- /dev/null\n+++ \"b/\\303\\251\"\n@@ -0,0 +1 @@\n+x",
    ])
}
