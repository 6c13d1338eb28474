//! What the model and the user are told.

mod model;
mod user;

use std::path::Path;

pub use model::{BRIEFING_BYTES, briefing, status, stop_refusal, unrecorded_stop_refusal};
use style_text::diagnostic::Diagnostic;
use style_text::{counted, list, printable};
pub use user::{Choice, choices, notice, step_terms};

use super::plan::PlanStep;

const MAX_LISTED: usize = 20;

fn verified_by(step: &PlanStep) -> String {
    if step.verification.is_empty() { "nothing".into() } else { list(&step.verification) }
}

/// For the user and the model alike.
pub fn damaged(why: &Diagnostic) -> String {
    printable(&format!(
        "The gated task's state is damaged ({}), so the agent may only read. The way out is \
         the user's: the prompt CANCEL_TASK, or `style loop cancel`.",
        why.message
    ))
}

pub fn set_aside(place: Option<&Path>) -> String {
    let record = place.map(|place| format!(", and its record is now {}", place.display()));
    printable(&format!("the damaged task is cancelled{}.", record.unwrap_or_default()))
}

fn bullets(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let lines = items.into_iter().map(|item| format!("- {}", printable(&clip(item.as_ref(), 300))));
    first_lines(lines.collect())
}

fn first_lines(mut lines: Vec<String>) -> String {
    if lines.len() > MAX_LISTED {
        let rest = lines.split_off(MAX_LISTED);
        lines.push(format!("  and {}", counted(rest.len(), "other")));
    }
    lines.join("\n")
}

fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}… (see `style loop status`)", &text[..text.floor_char_boundary(bytes)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_and_long_lists_are_cut() {
        assert_eq!(clip("aé", 3), "aé");
        assert_eq!(clip("aé", 2), "a… (see `style loop status`)");
        let listed = bullets(["x"; MAX_LISTED + 2]);
        assert_eq!(listed, "- x\n".repeat(MAX_LISTED) + "  and 2 others");
    }
}
