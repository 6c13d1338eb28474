//! The project's file, as people write it.

use super::site::{GUARD, Scope, Site, assert_contains, errors, read};
use super::team::PROJECT_FILE;

fn project_with(text: impl AsRef<[u8]>) -> Site {
    let site = Site::new(Scope::Project);
    site.package(&format!("settings: [{{name: a, default: b}}, {{name: c, default: d}}]\n{GUARD}"));
    site.write(PROJECT_FILE, text);
    site
}

fn after(site: &Site, command: &str) -> String {
    site.yes(&command.split(' ').collect::<Vec<_>>()).ok();
    read(site.project.join(PROJECT_FILE))
}

const WRITTEN: &str = "# Правила: ask before changing.
id: ours   # never change this

packages:   # in order
# Our own.
- source: ./demo
  name: demo   # see the wiki
  harnesses:
  - codex   # for now
  settings:
    # Why.
    a: 1.10   # the version

overrides:
  # None yet.
";

#[test]
fn an_edit_keeps_the_comments_and_the_layout() {
    let saved: [fn(&str) -> String; 2] =
        [|text| text.into(), |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))];
    for saved in saved {
        let site = project_with(saved(WRITTEN));
        assert_eq!(after(&site, "sync"), saved(WRITTEN));
        assert_eq!(site.run(&["list"]).json()["result"]["packages"][0]["settings"]["a"], "1.10");

        let entry =
            "- name: \"secrets\"\n  source: \"builtin:secrets\"\n  harnesses: [\"codex\"]\n";
        let appended = WRITTEN.replace("version\n", &format!("version\n{entry}"));
        assert_eq!(after(&site, "install builtin:secrets --harness codex"), saved(&appended));
        assert_eq!(after(&site, "uninstall secrets"), saved(WRITTEN));

        let changed = WRITTEN
            .replace("./demo", "\"demo\"")
            .replace("for now\n", "for now\n  - \"claude-code\"\n")
            .replace("1.10   # the version\n", "\"2\"   # the version\n    c: \"#\"\n");
        assert_eq!(after(&site, "link demo --harness claude --set a=2 --set c=#"), saved(&changed));

        let emptied = after(&site, "uninstall --all");
        for kept in ["packages: []   # in order", "# Our own.", "# Why.", "# None yet."] {
            assert_contains(&emptied, kept);
        }
    }
}

#[test]
fn flow_style_and_anchors_are_edited_too() {
    for text in [
        r#"{"id": "ours", "packages": [{"name": "demo", "source": "demo", "harnesses": ["codex"]}]}"#,
        "id: ours # Kept.\npackages:\n  - {name: demo, source: demo, harnesses: codex}\n",
        "id: ours # Kept.\npackages: [\n  {name: demo, source: demo, harnesses: [codex]},\n]\n",
        "id: ours # Kept.\npackages:\n  -\n    name: demo\n    source: demo\n    harnesses: &h [codex]\n",
        "id: ours # Kept.\n",
    ] {
        let site = project_with(text);
        let edited = after(&site, "link demo --harness claude,codex --set a=x");
        assert_eq!(edited.contains("# Kept."), text.contains("# Kept."));
        assert_eq!(site.run(&["list"]).ok().codes(), [""; 0], "{edited}");
    }
}

#[test]
fn a_file_that_the_user_has_added_to_survives_the_last_uninstall() {
    let site = Site::new(Scope::Project).linked();
    let addition = "overrides:\n  secrets/a: {enabled: false}\n";
    site.write(PROJECT_FILE, read(site.project.join(PROJECT_FILE)) + addition);
    assert!(after(&site, "uninstall demo").ends_with(&format!("packages: []\n{addition}")));
}

#[test]
fn a_mistake_is_named_and_nothing_is_misread() {
    let utf16: Vec<u8> =
        format!("\u{feff}{WRITTEN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let with = |from, to| WRITTEN.replace(from, to).into_bytes();
    for (text, cause) in [
        (utf16, "UTF-16"),
        (Vec::new(), "`id` is required"),
        (with("packages:", "pakages:"), "did you mean `packages`"),
        (with("harnesses:", "harneses:"), "did you mean `harnesses`"),
        (with("./demo", "../demo"), "outside the project"),
        (with("./demo", "git+file:///a\n  commit: abc"), "40 or 64 hex digits"),
        (with("# Our own.", "- {name: demo, source: a, harnesses: []}"), "listed twice"),
        (with("# Our own.", "<<<<<<< HEAD"), "merge conflict"),
        (with("id: ours", "format: 2\nnew: 1"), "upgrade style"),
    ] {
        let run = project_with(text).yes(&["sync"]).exits(1);
        assert_eq!(errors(&run), ["project-file-invalid"]);
        assert_contains(&run.stdout, cause);
    }
    let run = project_with(with("a: 1.10", "aa: 1")).yes(&["sync"]).exits(1);
    assert_eq!(errors(&run), ["unknown-setting"]);
}
