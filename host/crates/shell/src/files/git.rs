//! The git subcommands that change the files which they name.

use std::sync::Arc;

use super::effect::{FileEffect, delete, each, edit, is_recursive};
use super::{Access, FindFilter, FindTest, diff, transfer};
use crate::options::Invocation;
use crate::word::{Word, is_listed};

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
        "rm" => operands.iter().map(|path| remove_tracked(path, is_recursive(&call))).collect(),
        "init" => {
            vec![FileEffect::NewCheckout(operands.first().cloned().unwrap_or(Word::literal(".")))]
        }
        "clone" => Vec::from_iter(clone_target(operands).map(FileEffect::NewCheckout)),
        "worktree" => match operands {
            [add, path, ..] if add.text() == "add" => vec![FileEffect::NewCheckout(path.clone())],
            _ => Vec::new(),
        },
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

/// Git never removes its own folder.
fn remove_tracked(path: &Word, recursive: bool) -> FileEffect {
    let paths = std::slice::from_ref(path);
    if !recursive || !matches!(path.text(), "." | "./") {
        return delete(paths, recursive);
    }
    let own = FindTest::Path { glob: "./.git/*".into(), ignores_case: false };
    let test = FindTest::All(vec![FindTest::Not(Box::new(own)), FindTest::Delete]);
    let filter = FindFilter { start: ".".into(), depths: 0..=usize::MAX, test };
    each(paths, Access::DeleteFound(Arc::new(filter)))
}

fn clone_target(operands: &[Word]) -> Option<Word> {
    match operands {
        [_, folder] => Some(folder.clone()),
        [address] => {
            let name = address.text().trim_end_matches('/').rsplit(['/', ':']).next()?;
            Some(Word::literal(name.trim_end_matches(".git")))
        }
        _ => None,
    }
}

fn changes_files(word: &Word) -> bool {
    is_listed("apply checkout clone init mv restore rm worktree", word.text())
}
