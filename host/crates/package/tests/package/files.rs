//! Both package forms, and the files that they are made of.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::{fs, thread};

use style_package::Files;
use style_text::diagnostic::Diagnostic;
use tempfile::TempDir;

use crate::support::{
    ONE_RULE, assert_cases, demo, demo_with_rule_file, load_files, manifest, plan_for, summary,
    validate,
};

const RULE_FILE: &str = "---\ntarget: system\n---\nA.\n";
const LIMIT: usize = 256 * 1024;

fn single_file(keys: &str, body: &str) -> String {
    format!("---\n{}\n---\n{body}", manifest("demo", keys))
}

/// For what only a real disk has: links, bytes that are not text, and files that nothing names.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: impl AsRef<str>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    fn package(&self, rest: &str) {
        self.write("demo/STYLE.yaml", manifest("demo", rest));
    }

    fn validate(&self, source: &str) -> Vec<Diagnostic> {
        validate(Files::open(&self.path(source)).unwrap().shown_as(source))
    }
}

#[test]
fn a_body_file_is_small_bare_text_inside_the_package() {
    let dir = Folder::new();
    dir.write("outside.md", "A.");
    for (name, content) in [
        ("docs/a.md", &b"A."[..]),
        ("ruler.md", b"A.\n\n---\n\nB.\n\n---\n"),
        ("blank.md", b"\n \n"),
        ("matter.md", RULE_FILE.as_bytes()),
        ("latin-1.md", b"caf\xe9"),
        ("nul.md", b"a\0b"),
        ("utf-16.md", b"\xff\xfea\0"),
        ("largest.md", format!("A.{}", " ".repeat(LIMIT - 2)).as_bytes()),
        ("too-large.md", &[b'a'; LIMIT + 1]),
    ] {
        dir.write(format!("demo/{name}"), content);
    }
    symlink("docs/a.md", dir.path("demo/link.md")).unwrap();
    symlink("docs", dir.path("demo/linked")).unwrap();
    let cases = [
        ("./docs/a.md", ""),
        ("ruler.md", ""),
        ("largest.md", ""),
        ("../outside.md", "path-escape"),
        ("docs/../ruler.md", "path-escape"),
        ("/docs/a.md", "path-escape"),
        (r"docs\a.md", "path-escape"),
        ("link.md", "symlink"),
        ("linked/a.md", "symlink"),
        ("absent.md", "file-not-found"),
        ("docs", "file-not-found"),
        ("too-large.md", "file-too-large"),
        ("latin-1.md", "bad-encoding"),
        ("nul.md", "bad-encoding"),
        ("utf-16.md", "bad-encoding"),
        ("blank.md", "empty-body"),
        ("matter.md", "body-has-frontmatter"),
        ("rules/a.md", "file-into-rules"),
        ("./rules/a.md", "file-into-rules"),
    ];
    assert_cases(&cases, |path| {
        dir.package(&format!("rules: [{{id: a, target: system, file: {path}}}]"));
        summary(&dir.validate("demo"))
    });
}

#[test]
fn a_from_entry_names_rule_files_and_keeps_their_identity() {
    let dir = Folder::new();
    dir.write("demo/rules/a.md", RULE_FILE);
    dir.write("demo/rules/notes.txt", "Not a rule.");
    dir.write("demo/other.md", RULE_FILE);
    let cases = [
        ("", ""),
        (", id: b", "from-and-inline"),
        (", text: B.", "from-and-inline"),
        (", file: other.md", "from-and-inline"),
        (", target: system", "override-target"),
        ("}, {from: 'rules/*.md'", "dup-id"),
        ("}, {from: 'rules/[a.md'", "bad-glob"),
        ("}, {from: rules/b.md", "file-not-found"),
        ("}, {from: 'rules/b*.md'", "file-not-found"),
        ("}, {from: rules/../other.md", "path-escape"),
        ("}, {from: other.md", "invalid-schema"),
        ("}, {from: rules/notes.txt", "invalid-schema"),
    ];
    assert_cases(&cases, |rest| {
        dir.package(&format!("rules: [{{from: rules/a.md{rest}}}]"));
        summary(&dir.validate("demo"))
    });
}

#[test]
fn a_stray_rule_file_is_pointed_out_and_not_loaded() {
    let dir = Folder::new();
    dir.package(ONE_RULE);
    dir.write("demo/rules/deep/stray.md", "Not even front matter.");
    let found = dir.validate("demo");
    assert_eq!(summary(&found), "warning undeclared-rule-file");
    assert_eq!(found[0].span.as_ref().unwrap().file.path, "demo/rules/deep/stray.md");
}

#[test]
fn a_glob_neither_follows_a_symlink_nor_makes_up_a_valid_id() {
    let dir = Folder::new();
    dir.package("rules: [{from: 'rules/*.md'}]");
    let real = dir.write("demo/rules/My Rule.md", RULE_FILE);
    symlink(real, dir.path("demo/rules/b.md")).unwrap();
    assert_eq!(summary(&dir.validate("demo")), "bad-id, symlink");
}

#[test]
fn a_single_file_holds_one_rule_and_nothing_else() {
    let dir = Folder::new();
    let cases = [
        ("id: own\ndefaults: {priority: 1}", ""),
        ("rules: []", "invalid-schema"),
        ("native_hooks: []", "invalid-schema"),
        ("from: rules/a.md", "invalid-schema"),
        ("file: a.md", "invalid-schema"),
        ("text: B.", "invalid-schema"),
    ];
    assert_cases(&cases, |keys| {
        let content = single_file(&format!("target: system\n{keys}"), "A.");
        dir.write("a.style.md", content);
        summary(&dir.validate("a.style.md"))
    });
}

#[test]
fn the_manifest_is_one_yaml_mapping_of_bounded_size() {
    let dir = Folder::new();
    let valid = manifest("demo", ONE_RULE);
    let level = |n: u32| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let levels: String = (1..12).map(level).collect();
    let cases = [
        (String::new(), "invalid-yaml"),
        ("- spec".into(), "invalid-yaml"),
        ("spec: [".into(), "invalid-yaml"),
        (format!("{valid}\n---\n{valid}"), "invalid-yaml"),
        (format!("{valid}\nname: again"), "invalid-yaml"),
        (valid.replace("id: a", "id: a, id: b"), "invalid-yaml"),
        (format!("{valid}\nauthors: *nobody"), "invalid-yaml"),
        (format!("{valid}\na0: &a0 x\n{levels}"), "invalid-yaml"),
        (format!("{valid}\nauthors: &a [*a]"), "invalid-yaml"),
        (format!("a: {}", "[".repeat(50_000)), "invalid-yaml"),
        (format!("a:\n{}x", "- ".repeat(50_000)), "invalid-yaml"),
        (format!("{valid}\n#{}", "a".repeat(LIMIT)), "file-too-large"),
        (format!("---\n{valid}\n...\n"), ""),
    ];
    // Unoptimised, the parser needs a main thread's stack to reach its limit on depth.
    let with_main_stack = thread::Builder::new().stack_size(8 << 20);
    let run = with_main_stack.spawn(move || {
        assert_cases(&cases, |text| {
            dir.write("demo/STYLE.yaml", text);
            summary(&dir.validate("demo"))
        });
    });
    run.unwrap().join().unwrap();
}

#[test]
fn globs_expand_in_path_order_and_paths_become_ids() {
    let dir = Folder::new();
    for name in ["z", "b2", "b10", "git/deep/c", "git/a", "a"] {
        let content = "---\ntarget: system\n---\nA.";
        dir.write(format!("demo/rules/{name}.md"), content);
    }
    let named = "---\nid: chosen\ntarget: system\n---\nA.";
    dir.write("demo/rules/named.md", named);
    dir.write("demo/rules/notes.txt", "Not a rule.");
    let cases = [
        ("rules/*.md", "a b10 b2 chosen z"),
        ("rules/*", "a b10 b2 chosen z"),
        ("rules/**/*.md", "a b10 b2 git/a git/deep/c chosen z"),
        ("rules/git/**", "git/a git/deep/c"),
        ("rules/b?.md", "b2"),
        ("rules/[az].md", "a z"),
        ("rules/[!a].md", "z"),
        ("./rules/git/a.md", "git/a"),
    ];
    assert_cases(&cases, |glob| {
        dir.package(&format!("rules: [{{from: '{glob}'}}]"));
        let package = load_files(Files::open(&dir.path("demo")).unwrap());
        let ids: Vec<_> =
            plan_for("full", None, &package).rows.into_iter().map(|row| row.id).collect();
        ids.join(" ")
    });
}

#[test]
fn a_rule_file_is_front_matter_with_rule_keys_and_a_body() {
    let cases = [
        ("---\ntarget: system\npriority: 1\n---\nA.", ""),
        ("A.", "invalid-frontmatter"),
        ("---\ntarget: system\nA.", "invalid-frontmatter"),
        ("\n---\ntarget: system\n---\nA.", "invalid-frontmatter"),
        ("---\n- target\n---\nA.", "invalid-yaml"),
        ("---\ntarget: [\n---\nA.", "invalid-yaml"),
        ("---\ntarget: system\n---", "empty-body"),
        ("---\ntarget: system\nname: a\n---\nA.", "rule-file-pkg-field"),
        ("---\ntarget: system\ntext: B.\n---\nA.", "invalid-schema"),
    ];
    assert_cases(&cases, |content| {
        summary(&validate(demo_with_rule_file("rules: [{from: rules/a.md}]", content)))
    });
}

#[test]
fn many_rules_can_share_one_yaml_anchor() {
    let first = "  - &first {id: a, target: tool, tool: shell, action: block, text: A.}\n";
    let others = (0..150).map(|n| format!("  - {{<<: *first, id: r{n}}}\n"));
    let files = demo(&format!("rules:\n{first}{}", others.collect::<String>()));
    assert_eq!(summary(&validate(files)), "");
}

#[test]
fn a_package_with_too_many_rules_or_too_much_text_is_refused_with_one_error() {
    for (count, body) in [(10_001, 1), (130, LIMIT - RULE_FILE.len())] {
        let rule = RULE_FILE.to_owned() + &"a".repeat(body);
        let mut files: BTreeMap<_, _> =
            (0..count).map(|n| (format!("rules/{n}.md"), rule.clone())).collect();
        files.insert(Files::MANIFEST.into(), manifest("demo", "rules: [{from: 'rules/*.md'}]"));
        assert_eq!(summary(&validate(Files::in_memory(files))), "package-too-large");
    }
}

#[test]
fn native_hooks_alone_can_make_a_package_too_large() {
    let more: String = (0..10_000).map(|n| format!(",{{id: h{n},plain: *a}}")).collect();
    let files =
        demo(&format!("native_hooks: [{{id: h, plain: &a {{event: Stop, command: x}}}}{more}]"));
    assert_eq!(summary(&validate(files)), "package-too-large");
}
