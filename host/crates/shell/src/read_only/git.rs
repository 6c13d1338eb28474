//! The subcommands of git that only look.

use super::arguments::Arguments;
use super::table::{Operands, Program};
use super::{Argument, Reads, RepositoryUse};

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
        "config" if !is_harmless_setting(&arguments.texts()?) => return None,
        _ if program.operands == Operands::None && !arguments.operands.is_empty() => return None,
        _ => false,
    };
    // `%G?` and `%(signature)` start gpg.
    if arguments
        .values("--format --pretty --sort")
        .any(|format| format.contains("%G") || format.contains("signature"))
    {
        return None;
    }
    let shows_remotes = subcommand.starts_with("remote") || subcommand == "config";
    let repository = RepositoryUse { shows_content, shows_remotes, pathspecs: Vec::new() };
    with_operands(Reads { route, ..Reads::default() }, repository, subcommand, &arguments)
}

/// An operand may be a revision, a path, or `REVISION:PATH`.
fn with_operands(
    mut reads: Reads,
    mut repository: RepositoryUse,
    subcommand: &str,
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
        if operand.starts_with(":!")
            || operand.starts_with(":^")
            || operand.starts_with(":(exclude)")
        {
            continue;
        }
        let stored = operand.rsplit(':').next()?;
        blobs += usize::from(stored != operand && !is_pathspec);
        if repository.shows_content || stored != operand {
            reads.stored.push(stored.into());
        }
        if is_pathspec {
            repository.pathspecs.push(operand.clone());
        }
    }
    match subcommand {
        // A blob's id does not say which file it is.
        "cat-file" if blobs == 0 && !arguments.has("-t -s -e") && !is_commit(&operands) => {
            return None;
        }
        "cat-file" => repository.shows_content = false,
        "show" if blobs > 0 && blobs == operands.len() => repository.shows_content = false,
        "blame" | "diff" if repository.shows_content => reads.opened.clone_from(&operands),
        _ => {}
    }
    repository.shows_content &= subcommand != "blame";
    reads.repository = Some(repository);
    Some(reads)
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
