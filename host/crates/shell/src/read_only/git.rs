//! The subcommands of git that only look.

use super::arguments::Arguments;
use super::table::{Operands, Program, group_has};
use super::{Argument, Reads, RepositoryUse};
use crate::word::is_listed;

const SHOWS_A_PATCH: &str =
    "-p -u --patch -U --unified -c --cc --word-diff --color-words -W --function-context --check -L";
const SHOWS_NO_PATCH: &str = "-s --no-patch --stat --shortstat --numstat --dirstat --summary --name-only --name-status --quiet --raw";
/// With one of these, the operands of `git branch` and `git tag` are patterns, and no new names.
const LISTS: &str = "-l --list --contains --no-contains --merged --no-merged --points-at";
const HARMLESS_SETTINGS: [&str; 8] = [
    "user.name",
    "user.email",
    "core.hookspath",
    "core.autocrlf",
    "core.bare",
    "init.defaultbranch",
    "pull.rebase",
    "push.default",
];

pub(super) fn reads(mut words: &[Argument]) -> Option<Reads> {
    let mut route = Vec::new();
    loop {
        words = match words.first()?.as_text()? {
            "--no-pager" | "--no-optional-locks" => &words[1..],
            "-C" => {
                route.push(words.get(1)?.as_text()?.into());
                &words[2..]
            }
            _ => break,
        };
    }
    let (program, words) = Program::find("git", words)?;
    let mut arguments = Arguments::parse(&program, words)?;
    let subcommand = program.name.strip_prefix("git ")?;
    let shows_content = match subcommand {
        "diff" | "show" | "stash show" => {
            arguments.has(SHOWS_A_PATCH) || !arguments.has(SHOWS_NO_PATCH)
        }
        "log" | "reflog show" | "stash list" | "diff-tree" => arguments.has(SHOWS_A_PATCH),
        "grep" => arguments.has("-e") || arguments.take_text().is_some(),
        "blame" | "cat-file" => true,
        "branch" | "tag" if !arguments.operands.is_empty() && !arguments.has(LISTS) => return None,
        "symbolic-ref" if arguments.operands.len() != 1 => return None,
        // After the key, any word is a value to set.
        "config" if arguments.has_late_option => return None,
        "config" if !is_harmless_setting(&arguments.texts()?) => return None,
        _ if program.operands == Operands::None && !arguments.operands.is_empty() => return None,
        _ => false,
    };
    if arguments.values("--format --pretty --sort").any(starts_gpg) {
        return None;
    }
    let reads = Reads { route, ..Reads::default() };
    with_operands(reads, subcommand, shows_content, &arguments)
}

/// `%G?` does, also as `%+G?`, and so does `%(signature)`.
fn starts_gpg(format: &str) -> bool {
    let mut placeholders = format.split('%').skip(1);
    format.contains("signature")
        || placeholders.any(|rest| rest.trim_start_matches(['+', '-', ' ']).starts_with('G'))
}

/// An operand may be a revision, a path, or `REVISION:PATH`.
fn with_operands(
    mut reads: Reads,
    subcommand: &str,
    shows_content: bool,
    arguments: &Arguments,
) -> Option<Reads> {
    // Given a pipe, or a path outside the repository, `git diff` compares any two files.
    if arguments.operands.contains(&Argument::Pipe) {
        return None;
    }
    let operands = arguments.named_paths()?;
    let mut blobs = 0;
    for (at, operand) in operands.iter().enumerate() {
        let is_pathspec = arguments.before_dashes.is_some_and(|count| at >= count);
        reads.listed.push(operand.clone());
        if [":!", ":^", ":(exclude)"].iter().any(|start| operand.starts_with(start)) {
            continue;
        }
        let stored = operand.rsplit(':').next()?;
        if stored != operand && !is_pathspec {
            // `:/text` and `HEAD@{00:00}` are commits.
            if operand.starts_with(":/") || operand.contains('{') {
                return None;
            }
            blobs += 1;
        }
        if shows_content || stored != operand {
            reads.stored.push(stored.into());
        }
    }
    let is_listed_by_git = match subcommand {
        // A blob's id does not say which file it is.
        "cat-file" if blobs == 0 && !arguments.has("-t -s -e") && !is_commit(&operands) => {
            return None;
        }
        "cat-file" | "blame" => false,
        "show" if blobs > 0 => (blobs == operands.len()).then_some(false)?,
        _ if shows_content && arguments.has("--not") => return None,
        "show" => shows_content || operands.iter().any(|operand| is_id(operand)),
        _ => shows_content,
    };
    if shows_content && matches!(subcommand, "blame" | "diff") {
        reads.opened.clone_from(&operands);
    }
    reads.repository = Some(RepositoryUse {
        listing: is_listed_by_git
            .then(|| listing(subcommand, shows_content, operands.clone(), arguments)),
        may_compare: subcommand == "diff" && operands.len() == 2,
        shows_remotes: subcommand.starts_with("remote") || subcommand == "config",
    });
    Some(reads)
}

/// The same command, with the options that choose commits and files, made to print names alone.
fn listing(
    subcommand: &str,
    shows_content: bool,
    mut operands: Vec<String>,
    arguments: &Arguments,
) -> Vec<String> {
    let chooses = |option: &str| match subcommand {
        "grep" => option == "--cached",
        _ if group_has("@diff", option) => is_listed("-G -S --diff-filter", option),
        _ => !is_listed("--format --graph --oneline --pretty", option),
    };
    let own: &[&str] = match subcommand {
        "grep" => &["-l", "-z", "--full-name", "-e", ""],
        _ if !shows_content => &["-s", "--format="],
        _ => &["--name-only", "-z", "-r", "--no-renames", "--format="],
    };
    let revisions = arguments.before_dashes.unwrap_or(operands.len()).min(operands.len());
    for id in operands[..revisions].iter_mut().filter(|operand| is_id(operand)) {
        id.push_str("^{commit}");
    }
    if arguments.before_dashes.is_some() {
        operands.insert(revisions, "--".into());
    }
    let start = subcommand.split(' ').chain(own.iter().copied()).map(String::from);
    start.chain(arguments.option_words(chooses)).chain(operands).collect()
}

fn is_id(operand: &str) -> bool {
    operand.len() >= 4 && operand.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_commit(operands: &[String]) -> bool {
    matches!(operands, [only] if only.starts_with("HEAD"))
}

/// With a second operand, `git config` would set it.
fn is_harmless_setting(operands: &[&str]) -> bool {
    let [key] = operands else { return false };
    let key = key.to_lowercase();
    HARMLESS_SETTINGS.contains(&key.as_str())
        || key.starts_with("branch.")
        || (key.starts_with("remote.") && (key.ends_with(".url") || key.ends_with(".fetch")))
}
