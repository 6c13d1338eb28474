//! The git subcommands that change the files which they name.

use super::effect::{FileEffect, delete, edit, is_recursive};
use super::{diff, transfer};
use crate::options::Invocation;
use crate::word::Word;

pub(super) fn file_effects(words: &[Word]) -> Vec<FileEffect> {
    if !words.iter().any(changes_files) {
        return Vec::new();
    }
    let call = Invocation::parse(words);
    let Some((subcommand, operands)) = call.operands().split_first() else {
        return Vec::new();
    };
    let effects = match subcommand.text() {
        _ if call.has_flag("-n|--dry-run|--cached|--help") => return Vec::new(),
        "apply" => diff::git_apply(&call, operands),
        "rm" => vec![delete(operands, is_recursive(&call))],
        "mv" => transfer::rename(&call, operands),
        "restore" if call.has_flag("-W|--worktree") || !call.has_flag("-S|--staged") => {
            vec![edit(operands, None)]
        }
        "checkout" => {
            let paths = match words.iter().position(|word| word.text() == "--") {
                Some(dashes) => words.get(dashes + 1..),
                // The first operand is taken for a branch.
                None => operands.get(1..),
            };
            vec![edit(paths.unwrap_or(&[]), None)]
        }
        _ => return Vec::new(),
    };
    let directories = call.values("-C").cloned().map(FileEffect::Enter);
    directories.chain(effects).collect()
}

fn changes_files(word: &Word) -> bool {
    matches!(word.text(), "rm" | "mv" | "checkout" | "restore" | "apply")
}
