use super::{Line, Operation, Patch, parse};

fn envelope(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch\n")
}

fn summary(patch: &Patch) -> String {
    let files = patch.files.iter().map(|file| {
        let operation = match &file.operation {
            Operation::Move { to } => format!("Move({to})"),
            other => format!("{other:?}"),
        };
        let (added, removed) = (file.added_text(), file.removed_text());
        format!("{operation} {} +{added} -{removed}", file.path)
    });
    Vec::from_iter(files).join("; ")
}

#[test]
fn well_formed_bodies() {
    #[rustfmt::skip]
    let cases = [
        ("*** Add File: a\n+x\n++y\n+", "Add a +x\n+y\n\n -"),
        ("*** Add File: a\r\n+x\r", "Add a +x\n -"),
        ("*** Add File: a\n*** Delete File: b", "Add a + -; Delete b + -"),
        ("*** Environment ID: e\n*** Delete File:  \"a\"", "Delete  \"a\" + -"),
        ("*** Update File: a\n-x\n+y\n\n z\n@@ f\n+w", "Update a +y\nw\n -x\n"),
        ("*** Update File: a\n*** Move to: b\n@@\n-é", "Move(b) a + -é\n"),
        ("*** Add File: a\n+x\n\u{a0} *** Delete File: b ", "Add a +x\n -; Delete b + -"),
        ("*** Update File: a\n+x\n *** Delete File: b\n *** End Patch", "Update a +x\n -"),
        ("*** Add File: a\n+*** Delete File: b", "Add a +*** Delete File: b\n -"),
    ];
    for (body, expected) in cases {
        let patch = parse(&envelope(body));
        assert_eq!(summary(&patch), expected, "{body:?}");
        assert!(!patch.unreadable, "{body:?}");
    }
}

#[test]
fn damaged_patches_give_what_can_be_read() {
    let twice = envelope("*** Delete File: a") + &envelope("*** Delete File: b");
    #[rustfmt::skip]
    let cases = [
        ("", ""),
        ("*** Begin Patch\n*** End Patch", ""),
        ("*** Begin Patch\n*** Add File: a\n+x", "Add a +x\n -"),
        ("*** Delete File: a\n*** End Patch", "Delete a + -"),
        (&envelope("*** Add File: a\néh\n*** Delete File: b"), "Add a + -; Delete b + -"),
        (&twice, "Delete a + -; Delete b + -"),
    ];
    for (text, expected) in cases {
        let patch = parse(text);
        assert_eq!(summary(&patch), expected, "{text:?}");
        assert!(patch.unreadable, "{text:?}");
    }
}

#[test]
fn chunks_keep_their_anchor_context_and_pin() {
    let body = "*** Update File: a\n@@ fn main\n x\n-y\n@@\n+z\n*** End of File";
    let patch = parse(&format!("<<'EOF'\n{}EOF\n", envelope(body)));
    let [first, second] = patch.files[0].chunks.as_slice() else {
        panic!("expected two chunks in {patch:?}");
    };
    assert_eq!(first.anchor.as_deref(), Some("fn main"));
    assert_eq!(Vec::from_iter(first.lines()), [Line::Context("x"), Line::Removed("y")]);
    assert!(second.at_end_of_file && !first.at_end_of_file && !patch.unreadable);
    assert_eq!(super::added_text(&envelope(body)), "z\n");
}
