//! Keeps a rule's text from acting as markup in a harness's file of instructions.
//!
//! There `@path` imports a file, an HTML comment is left out, and an open code fence swallows the
//! next rule. None of that happens inside a fence, and the model still reads each character.

const MIN_FENCE: usize = 3;

/// The text as it is, or in a code fence if it needs one.
pub(super) fn inert(text: String) -> String {
    if !text.lines().any(has_markup) && !leaves_fence_open(&text) {
        return text;
    }
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(MIN_FENCE.max(longest_run + 1));
    format!("{fence}text\n{text}\n{fence}")
}

fn has_markup(line: &str) -> bool {
    let has_plain_spans = line.matches('`').count().is_multiple_of(2)
        && !line.contains("``")
        && !line.contains(['\\', '<']);
    let step = if has_plain_spans { 2 } else { 1 };
    line.contains("<!--") || line.split('`').step_by(step).any(has_import)
}

/// An address such as `a@example.com` is none.
fn has_import(text: &str) -> bool {
    text.match_indices('@').any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(|c: char| !c.is_whitespace())
    })
}

fn leaves_fence_open(text: &str) -> bool {
    let mut open: Option<&str> = None;
    for line in text.lines().map(str::trim) {
        let info = line.trim_start_matches(['`', '~']);
        let fence = &line[..line.len() - info.len()];
        match open {
            None if fence.len() >= MIN_FENCE => open = Some(fence),
            Some(opening) if info.is_empty() && fence.starts_with(opening) => open = None,
            _ => {}
        }
    }
    open.is_some()
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn only_text_that_would_act_is_fenced() {
        for plain in ["Mail a@example.com @ noon.", "Use `@ts-expect-error`.", "```sh\nls\n```"] {
            assert_eq!(inert(plain.into()), plain);
        }
        for active in ["Never read @~/.netrc", "**@a.md**", "` @a", r"\` @a `", "<!-- a -->", "~~~"]
        {
            assert_eq!(inert(active.into()), format!("```text\n{active}\n```"));
        }
        assert_eq!(inert("```\n@a".into()), "````text\n```\n@a\n````");
    }
}
