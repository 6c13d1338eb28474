//! Programs that run other commands: shells, wrappers, package runners, `xargs`, `find`, git, and
//! those that reach into a container or another machine.

mod batch;
mod git;
mod known;
mod remote;
mod runners;
mod unknown;
mod windows;
mod wrappers;

pub(super) use git::directories as git_directories;
pub use known::is_known_program;
pub(super) use unknown::{Candidate, Evidence, candidates, guessed_launches};
pub(super) use windows::with_cmdlet_name;

use super::options::Invocation;
use super::proofs::StatusOptions;
use super::syntax::Language;
use super::word::{Word, is_listed, program};

/// Something that a command starts in a child process, or in place of itself.
#[derive(Default)]
pub(super) struct Launch {
    pub what: Launched,
    pub language: Language,
    /// The command's words, or a script's `$0` and arguments.
    pub words: Vec<Word>,
    /// `NAME=value` words for its environment.
    pub assignments: Vec<Word>,
    pub unset: Vec<Word>,
    pub clears_environment: bool,
    pub directory: Option<Word>,
    pub hidden_operands: bool,
    /// It is a shell with `-x`.
    pub prints_commands: bool,
    pub options: StatusOptions,
    /// It runs in a container or on another machine.
    pub is_remote: bool,
    pub mounts: Vec<Mount>,
    /// Its words may just as well be arguments.
    pub is_guess: bool,
    /// It was found among the words of a program whose options we do not know.
    pub is_by_unknown: bool,
    /// It is the same command by another name, as `pytest` is for `python -m pytest`.
    pub is_restated: bool,
    /// Its script may just as well be prose, or code in another language.
    pub may_be_text: bool,
}

/// A path of ours that a container sees under another name.
#[derive(Clone)]
pub(super) struct Mount {
    pub ours: Word,
    pub inside: String,
}

#[derive(Default)]
pub(super) enum Launched {
    #[default]
    Command,
    /// A command that may be a builtin, and so may change the calling shell.
    CommandInShell,
    Script(Word),
    ScriptFile(Word),
    ScriptOnStdin,
}

impl Launch {
    /// Whether its words are a command, and not the arguments of a script.
    pub(super) fn is_command(&self) -> bool {
        matches!(self.what, Launched::Command | Launched::CommandInShell)
    }

    fn command(words: &[Word]) -> Self {
        Self::new(Launched::Command, words)
    }

    fn script(text: Word) -> Self {
        Self::new(Launched::Script(text), &[])
    }

    fn possible_script(text: &Word) -> Self {
        Self { may_be_text: true, ..Self::script(text.clone()) }
    }

    fn new(what: Launched, words: &[Word]) -> Self {
        Self { what, words: words.to_vec(), ..Self::default() }
    }
}

/// What the command `words` starts, given what it reads its arguments from, if it is `xargs`.
pub(super) fn launches(words: &[Word], stdin: &Word) -> Vec<Launch> {
    match program(words) {
        "xargs" => batch::xargs(words, stdin),
        "find" | "gfind" | "fd" | "fdfind" => batch::find(words),
        "parallel" => batch::parallel(words),
        "git" => git::launches(words),
        "pwsh" | "powershell" | "PowerShell" => Vec::from_iter(windows::powershell(words)),
        "cmd" | "CMD" => Vec::from_iter(windows::cmd(words)),
        name if is_shell(name) => Vec::from_iter(shell(words)),
        "$SHELL" | "${SHELL}" | "$BASH" | "${BASH}" => renamed(&["sh"], words),
        "$SUDO" | "${SUDO}" => renamed(&["sudo"], words),
        name if name.starts_with("git-") => renamed(&["git", &name["git-".len()..]], words),
        "rtk" if words.get(1).is_some_and(|word| word.text() == "read") => {
            renamed(&["cat"], &words[1..])
        }
        "concurrently" | "hyperfine" | "screen" | "tmux" => {
            words.iter().filter(|word| word.has_blank()).map(Launch::possible_script).collect()
        }
        _ => Vec::from_iter(
            wrappers::launch(words)
                .or_else(|| runners::launch(words))
                .or_else(|| remote::launch(words)),
        ),
    }
}

/// Whether the exit status of `wrapper` is that of what it starts.
pub(super) fn hands_on_status(wrapper: &[Word], launch: &Launch, declared: &[Vec<String>]) -> bool {
    const HAVE_THEIR_OWN: &str = "concurrently entr fd fdfind find gfind git hyperfine parallel \
        screen script setsid tmux watch watchexec xargs";
    let name = program(wrapper);
    if launch.is_guess || launch.may_be_text || is_listed(HAVE_THEIR_OWN, name) {
        return false;
    }
    let detaching = match name {
        "ssh" => "-f",
        "sudo" => "-b|--background",
        "kubectl" | "oc" => return Invocation::parse(wrapper).after("exec").is_some(),
        _ if launch.is_remote => "-d|--detach",
        _ => return !launch.is_by_unknown || unknown::wrapper_length(wrapper, declared).is_some(),
    };
    !Invocation::parse(wrapper).has_flag(detaching)
}

/// The same command with `name` in place of its first word.
fn renamed(name: &[&str], words: &[Word]) -> Vec<Launch> {
    let name = name.iter().copied().map(Word::literal);
    let words = Vec::from_iter(name.chain(words.iter().skip(1).cloned()));
    vec![Launch::command(&words)]
}

/// Whether executing a file with this text hands it to a shell.
pub(super) fn is_shell_script(text: &str) -> bool {
    match text.lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(interpreter) => interpreter.split(['/', ' ']).any(is_shell),
        None => true,
    }
}

fn is_shell(program: &str) -> bool {
    matches!(program, "sh" | "bash" | "zsh" | "dash" | "ksh" | "mksh" | "ash" | "fish")
}

fn shell(words: &[Word]) -> Option<Launch> {
    let call = Invocation::parse(words);
    let only_checks_syntax = call.has_flag("-n") && !call.has_flag("+n|-i");
    if only_checks_syntax || call.has_flag("--version|--help") {
        return None;
    }
    let operands = without_dash(call.operands());
    let launch = match operands.split_first() {
        Some((script, arguments)) if call.has_flag("-c") => {
            Launch::new(Launched::Script(script.clone()), arguments)
        }
        None if call.has_flag("-c") => return None,
        Some((path, _)) if !call.has_flag("-s") => {
            Launch::new(Launched::ScriptFile(path.clone()), operands)
        }
        _ => Launch::new(Launched::ScriptOnStdin, &[&words[..1], operands].concat()),
    };
    let mut options = StatusOptions::default();
    options.set(&words[1..]);
    Some(Launch { prints_commands: call.has_flag("-x"), options, ..launch })
}

fn without_dash(operands: &[Word]) -> &[Word] {
    match operands {
        [first, rest @ ..] if first.text() == "-" => rest,
        all => all,
    }
}

/// A script made of `source`, with `before` and `after` quoted around it.
pub(super) fn splice(before: &[Word], source: &Word, after: &[Word]) -> Word {
    let words = before.iter().map(quoted).chain([source.clone()]);
    Word::join(&Vec::from_iter(words.chain(after.iter().map(quoted))), " ")
}

/// Shell source that expands to `word`, as a word of a script.
fn quoted(word: &Word) -> Word {
    Word::literal(word.quoted())
}
