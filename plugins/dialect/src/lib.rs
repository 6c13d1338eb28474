//! What the hook protocols of Claude Code and Codex have in common. Codex adopted Claude Code's
//! payload keys, replies and configuration shape; each codec holds what differs.

pub mod capabilities;
pub mod cases;
pub mod checkout;
pub mod decode;
pub mod encode;
pub mod inquiry;
pub mod shape;
pub mod transcript;

use style_sdk::codec::{Answer, DeclaredRun, Entry, Hook, Step};
use style_sdk::json;

/// A matcher group with one command.
pub fn spell(hook: Hook) -> Entry {
    let handler = format!(
        r#"{{"type":"command","command":{},"timeout":{}}}"#,
        json!(hook.command),
        hook.timeout_seconds
    );
    let matcher = hook.matcher.map(|matcher| json!(matcher));
    let matcher = matcher.map_or(String::new(), |matcher| format!(r#""matcher":{matcher},"#));
    Entry {
        list_path: vec!["hooks".into(), hook.native],
        json: format!(r#"{{{matcher}"hooks":[{handler}]}}"#),
    }
}

/// What [`version`] has run.
pub fn version_run() -> DeclaredRun {
    DeclaredRun::new("--version", "version", "to learn its version")
}

/// Answers the `version` question from `--version`.
pub fn version(answers: &[Answer]) -> Step {
    let Some(answer) = answers.first() else {
        return Step::run("--version", String::new(), None);
    };
    let mut words = answer.as_deref().unwrap_or_default().split_whitespace();
    Step::value(words.find(|word| word.starts_with(|c: char| c.is_ascii_digit())))
}

/// Effort words that are also the name of their tier.
pub fn plain_efforts(names: &str) -> Vec<(String, String)> {
    let names = names.split_whitespace();
    names.map(|name| (name.into(), name.into())).collect()
}

pub fn extension<'a>(extensions: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let (_, value) = extensions.iter().find(|(key, _)| key == name)?;
    Some(value)
}
