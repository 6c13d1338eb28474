use super::{check, listed};
use crate::{Access, Base, FileAccess, FilePath, SedScript, Word, analyze};

fn path(path: &FilePath) -> String {
    let home = if path.base == Base::Home { "HOME/" } else { "" };
    let glob = if path.glob { "(glob)" } else { "" };
    format!("{home}{}{glob}", path.text)
}

fn text(text: Option<&Word>) -> String {
    let partial = |text: &Word| if text.is_literal() { "" } else { "(?)" };
    text.map_or_else(String::new, |text| format!(" [{}]{}", text.text(), partial(text)))
}

fn describe(access: &FileAccess) -> String {
    let target = path(&access.path);
    let tree = |recursive: &bool| if *recursive { " -r" } else { "" };
    match &access.kind {
        Access::Read { recursive, .. } => format!("read{} {target}", tree(recursive)),
        Access::Delete { recursive, .. } => format!("delete{} {target}", tree(recursive)),
        Access::Overwrite { text: written } => {
            format!("write {target}{}", text(written.as_deref()))
        }
        Access::Append { text: written } => format!("append {target}{}", text(written.as_deref())),
        Access::Edit { script: None } => format!("edit {target}"),
        Access::Edit { script: Some(script) } => format!("edit {target} [{}]", script.added_text()),
        Access::DeleteFound(_) => format!("delete found {target}"),
        Access::EditFound { .. } => format!("edit found {target}"),
        Access::Diff { source, .. } => format!("patch {target} from {}", path(source)),
        Access::Touch => format!("touch {target}"),
        Access::Patch(patch) => {
            let added: String = patch.files.iter().map(|file| file.added_text()).collect();
            format!("patch {target} [{added}]")
        }
        Access::Copy { source, recursive, destination, .. } => {
            format!("copy{} {} {destination:?} {target}", tree(recursive), path(source))
        }
    }
}

#[test]
fn accesses() {
    check(include_str!("files.txt"), |script| {
        let analysis = analyze(script);
        let incomplete = analysis.incomplete.map(|reason| format!("{reason:?}"));
        listed(analysis.files.iter().map(describe).chain(incomplete))
    });
}

fn sed_script(arguments: &str) -> SedScript {
    let files = analyze(&format!("sed -i {arguments} f")).files;
    match &files.last().unwrap().kind {
        Access::Edit { script: Some(script) } => SedScript::clone(script),
        other => panic!("{arguments} gave {other:?}"),
    }
}

#[test]
fn sed_scripts_on_a_small_file() {
    let table = r"
's/o/0/' ⇒ 0ne two⏎f0ur
's/o/<&>/g;2d' ⇒ <o>ne tw<o>
-e 's|^f.|\&\n|' -e 's/o$/\//' ⇒ one tw/⏎&⏎ur
's/t.*/x/; s/.*u//' ⇒ one x⏎r
'2s/.*/x/g;s/^/#/g' ⇒ #one two⏎#x
'/two/a x; y' ⇒ one two⏎x; y⏎four
'$i\  x' ⇒ one two⏎  x⏎four
'1c\⏎x\⏎y' ⇒ x⏎y⏎four
'/^f/d' ⇒ one two
's/\(o\)n/\1x/' ⇒ only x
-E '1,2{s/o+/x/;s/a/y/}' ⇒ only x⏎y
's/o/x/2' ⇒ only x
-n 's/o/x/' ⇒ only x
s/o/$x/ ⇒ only $x";
    check(table, |arguments| {
        let script = sed_script(arguments);
        let applied = script.apply("one two\nfour\n");
        applied.unwrap_or_else(|| format!("only {}", script.added_text()))
    });
}

#[test]
fn a_sed_script_cannot_grow_a_file_without_bound() {
    let script = sed_script(&format!("'{}'", "s/a.*/&&&&/;".repeat(40)));
    assert_eq!(script.apply("a\n"), None);
}
