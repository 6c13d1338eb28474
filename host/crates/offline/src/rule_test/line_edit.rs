//! An edit as it would be made by whole lines, which is all that some harnesses' tools can do.

pub(super) struct LineEdit {
    pub old: String,
    pub new: String,
    /// The whole file afterwards.
    pub result: String,
}

impl LineEdit {
    /// Where the file does not hold `old`, the new text is added at its end.
    pub(super) fn new(file: &str, old: &str, new: &str) -> Self {
        if !old.is_empty()
            && let Some((before, after)) = file.split_once(old)
        {
            let line_start = before.rsplit('\n').next().unwrap_or_default();
            let line_end =
                if old.ends_with('\n') { "" } else { after.split('\n').next().unwrap_or_default() };
            return Self {
                old: format!("{line_start}{old}{line_end}"),
                new: format!("{line_start}{new}{line_end}"),
                result: format!("{before}{new}{after}"),
            };
        }
        let line_feed = if file.is_empty() || file.ends_with('\n') { "" } else { "\n" };
        Self { old: old.into(), new: new.into(), result: format!("{file}{line_feed}{new}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_grows_to_whole_lines_or_is_appended() {
        for (file, old, expected) in [
            ("a\nb c d\ne", "c", ["b c d", "b X d", "a\nb X d\ne"]),
            ("a\nb\n", "a\n", ["a\n", "X", "Xb\n"]),
            ("a", "absent", ["absent", "X", "a\nX"]),
            ("a\n", "", ["", "X", "a\nX"]),
        ] {
            let edit = LineEdit::new(file, old, "X");
            assert_eq!([edit.old, edit.new, edit.result], expected);
        }
    }
}
