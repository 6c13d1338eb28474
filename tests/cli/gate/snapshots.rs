//! Snapshots are private, outlast the user's git, and are exact.

use std::fs;

use super::table::{Table, assert_says, open_plan};

#[test]
fn a_snapshot_is_not_published_and_needs_nothing_of_the_users_repository() {
    let table = Table::new("codex");
    table.put("tracked", "first\n");
    table.git(&["add", "."]);
    table.git(&["commit", "-m", "First"]);
    table.put(".env", "KEY=made-up\n");
    let table = table.running(&open_plan());
    table.run(&["snapshot", "label"]).ok();

    table.outside("git init --bare mirror; git -C 'my project' push --mirror ../mirror");
    table.outside("git clone --mirror 'my project' clone");
    for repository in [".", "../mirror", "../clone"] {
        let objects =
            table.git(&["-C", repository, "cat-file", "--batch-all-objects", "--batch-check"]);
        assert!(!objects.contains(table.git(&["hash-object", ".env"]).trim()), "{repository}");
    }
    assert_eq!(table.mode(".git/style"), 0o700);

    table.remove(".env");
    table.put("tracked", "second\n");
    table.git(&["commit", "--all", "--amend", "-m", "Second"]);
    table.git(&["reflog", "expire", "--expire=now", "--all"]);
    table.git(&["gc", "--prune=now"]);
    table.run(&["rollback", "--yes"]).ok();
    assert_eq!(
        table.file(".env").unwrap() + &table.file("tracked").unwrap(),
        "KEY=made-up\nfirst\n"
    );

    // The next task lets go of this one's snapshots, and of no label.
    table.run(&["cancel"]).ok();
    table.remove(".env");
    let table = table.start();
    table.run(&["rollback", "label", "--yes"]).ok();
    assert!(table.file(".env").is_some());
}

#[test]
fn a_rollback_gives_back_exact_bytes_and_modes_whatever_git_is_set_to_do() {
    let table = Table::new("codex");
    let settings = "[core]\nfileMode = false\nautocrlf = input\nsymlinks = false\n\
        [filter \"drop\"]\nclean = grep -v dropped\nsmudge = printf smudged\nrequired = true\n";
    table.put(".git/config", table.file(".git/config").unwrap() + settings);
    table.put(".git/info/attributes", "*.txt text eol=lf\n*.f filter=drop\n");
    table.put(".gitattributes", "*.id ident\n*.u working-tree-encoding=UTF-16\n");
    let files = [
        ("crlf.txt", "one\r\ntwo\n", 0o664),
        ("filtered.f", "kept\ndropped\n", 0o444),
        ("a.id", "$Id: old $\n", 0o644),
        ("a.u", "odd", 0o644),
        ("run.sh", "true\n", 0o755),
        ("own.sh", "true\n", 0o700),
        ("keys/a \\n\nü", "secret\n", 0o600),
    ];
    for (path, text, mode) in files {
        table.put(path, text);
        table.set_mode(path, mode);
    }
    table.set_mode("keys", 0o700);
    table.run(&["snapshot"]).ok();
    let assert_restored = || {
        table.run(&["rollback", "snapshot-1", "--yes"]).ok();
        for (path, text, mode) in files {
            assert_eq!((&*table.file(path).unwrap(), table.mode(path)), (text, mode), "{path}");
        }
        assert_eq!(table.mode("keys"), 0o700);
    };

    files.iter().for_each(|(path, ..)| table.remove(path));
    fs::remove_dir(table.cwd.join("keys")).unwrap();
    assert_restored();

    files.iter().for_each(|(path, ..)| table.set_mode(path, 0o666));
    table.put("crlf.txt", "one\ntwo\n");
    table.put("keys/new", "");
    table.set_mode("keys", 0o555);
    assert_restored();
    assert_says(&table.run(&["rollback", "snapshot-1"]).ok().stdout, &["Nothing to change"]);
    table.run(&["rollback", "undo-2", "--yes"]).ok();
    assert_eq!([table.mode("run.sh"), table.mode("keys")], [0o666, 0o555]);
    table.set_mode("keys", 0o700);
}
