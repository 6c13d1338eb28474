//! Codex has no skill tool. The user writes `$name` in a prompt, and the model reads `SKILL.md`.

use style_sdk::Event;

pub const FILE: &str = "SKILL.md";
const MAX_NAMED: usize = 1000;

pub fn add_to(event: &mut Event) {
    if let Some(prompt) = &event.prompt {
        let mut names = Vec::from_iter(named_in(&prompt.text));
        names.sort_unstable();
        names.dedup();
        for name in names.into_iter().take(MAX_NAMED) {
            event.extensions.push(("named-skill".into(), name.into()));
        }
    } else if event.script().is_some() {
        event.extensions.push(("skill-file".into(), FILE.into()));
    }
}

/// Without the list of skills at hand, `$HOME` and `$5` are told by having no small letter.
fn named_in(prompt: &str) -> impl Iterator<Item = &str> {
    let ends_name = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | ':');
    let names = prompt.split('$').skip(1).filter_map(move |rest| rest.split(ends_name).next());
    names.filter(|name| name.contains(|c: char| c.is_ascii_lowercase()))
}
