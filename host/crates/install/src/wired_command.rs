//! Recognises a command of ours in a harness's file. `wiring::command_line` writes them.

use std::path::PathBuf;

use style_store::{Home, HookScope};
use style_sys::disk::real_path;

/// The binary's name on `PATH`.
pub(crate) const PROGRAM: &str = "style";
/// Every command of ours has this text.
pub(crate) const SIGNATURE: &str = " hook --harness ";
/// Marks a command that its codec puts inside another.
pub(crate) const WRAPPED: &str = "--wrapped";

/// One of our commands, as found in a harness's file.
#[derive(Debug, Clone, PartialEq)]
pub struct WiredCommand {
    /// The whole shell command.
    pub command: String,
    pub program: String,
    /// Whether the program is just `style`, to be found on `PATH`.
    pub is_plain: bool,
    pub harness: String,
    pub scope: HookScope,
    pub event: String,
    /// `package/id`, if the command runs a package's native hook.
    pub native_hook: Option<String>,
    /// Whether this is the extra entry of `--fail-closed`.
    pub fails_closed: bool,
    /// Whether the line lets a refusal by exit code through.
    pub keeps_exit_code: bool,
    /// Whether its codec has put it inside another command.
    pub is_wrapped: bool,
    /// `None` for the default home.
    pub home: Option<PathBuf>,
}

impl WiredCommand {
    /// A `style hook` line that someone wrote by hand, without these options, stays theirs.
    pub fn parse(text: &str) -> Option<Self> {
        if !text.contains(SIGNATURE) {
            return None;
        }
        for (position, command) in style_shell::analyze(text).commands.iter().enumerate() {
            let words: Vec<&str> = command.words().iter().map(style_shell::Word::text).collect();
            // Only the fail-closed entry has commands in front of the call.
            if let Some(wired) = Self::of_words(text, &words)
                && (position == 0 || wired.fails_closed)
            {
                return Some(wired);
            }
            if let Some(wired) = Self::wrapped_in(text, &words) {
                return Some(wired);
            }
        }
        None
    }

    /// Among the words of one of the commands of `text`, or quoted as one of them.
    fn wrapped_in(text: &str, words: &[&str]) -> Option<Self> {
        let unquoted = (0..words.len()).filter_map(|start| Self::of_words(text, &words[start..]));
        let shorter = words.iter().filter(|word| word.len() < text.len());
        let quoted = shorter.filter_map(|word| Self::parse(word));
        let wired = unquoted.chain(quoted).find(|wired| wired.is_wrapped)?;
        Some(Self { command: text.into(), ..wired })
    }

    /// False for a native hook, and for the entry of `--fail-closed`.
    pub fn runs_rules(&self) -> bool {
        self.native_hook.is_none() && !self.fails_closed
    }

    /// Whether this is the entry through which `home` answers for all of its projects.
    pub fn is_for_projects_of(&self, home: &Home) -> bool {
        self.scope == HookScope::Projects && self.is_of(home)
    }

    /// Whether the command answers from this home.
    pub fn is_of(&self, home: &Home) -> bool {
        real_path(&self.home_root(home)) == real_path(&home.root)
    }

    /// The home that the command answers from, for the user who has `home`.
    pub(crate) fn home_root(&self, home: &Home) -> PathBuf {
        self.home.clone().unwrap_or_else(|| Home::default_root(&home.user_home))
    }

    fn of_words(command: &str, words: &[&str]) -> Option<Self> {
        let [program, "hook", "--harness", harness, "--scope", scope, "--event", event, rest @ ..] =
            words
        else {
            return None;
        };
        Some(Self {
            command: command.into(),
            program: (*program).into(),
            is_plain: *program == PROGRAM,
            harness: (*harness).into(),
            scope: scope.parse().ok()?,
            event: (*event).into(),
            native_hook: option_value(rest, "--native").map(String::from),
            fails_closed: rest.last() == Some(&"--fail-closed"),
            keeps_exit_code: option_value(rest, "--refusal-code").is_some(),
            is_wrapped: rest.contains(&WRAPPED),
            home: option_value(rest, "--style-home").map(PathBuf::from),
        })
    }
}

fn option_value<'a>(options: &[&'a str], name: &str) -> Option<&'a str> {
    let pair = options.windows(2).find(|pair| pair[0] == name)?;
    Some(pair[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALL: &str = "style hook --harness codex --scope user --event Stop";

    #[test]
    fn a_line_that_someone_else_wrote_is_not_ours() {
        for line in [
            "echo style hook".into(),
            "style hook --harness codex".into(),
            "style hook --harness codex --event Stop --scope user".into(),
            "style hook --harness codex --scope nowhere --event Stop".into(),
            format!("echo '{CALL}'"),
            format!("true && {CALL}"),
        ] {
            assert_eq!(WiredCommand::parse(&line), None, "{line}");
        }
    }

    #[test]
    fn a_marked_command_is_found_inside_any_other() {
        for outer in [
            "env A=1 {}",
            "cd / && {}",
            "sh -c '{} || true'",
            "own-runner -x {}",
            "own-runner \"{}\"",
        ] {
            let line = outer.replace("{}", &format!("{CALL} --wrapped --native p/a"));
            let wired = WiredCommand::parse(&line).unwrap();
            assert_eq!((wired.command, wired.native_hook.as_deref()), (line, Some("p/a")));
        }
    }

    #[test]
    fn only_the_fail_closed_entry_may_follow_another_command() {
        let wired = WiredCommand::parse(&format!("true; {CALL} --fail-closed")).unwrap();
        assert!(wired.fails_closed && !wired.runs_rules());
    }
}
