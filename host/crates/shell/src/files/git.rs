//! The git subcommands that change the files which they name.

use super::diff;
use super::routes::{Route, delete, edit, is_recursive, moved, transfer};
use crate::options::Invocation;
use crate::word::Word;

pub(super) fn routes(words: &[Word]) -> Vec<Route> {
    let changes_files =
        |word: &Word| matches!(word.text(), "rm" | "mv" | "checkout" | "restore" | "apply");
    if !words.iter().any(changes_files) {
        return Vec::new();
    }
    let call = Invocation::parse(words);
    let Some((subcommand, operands)) = call.operands().split_first() else {
        return Vec::new();
    };
    let routes = match subcommand.text() {
        _ if call.has_flag("-n|--dry-run|--cached|--help") => return Vec::new(),
        "apply" => diff::git_apply(&call, operands),
        "rm" => vec![delete(operands, is_recursive(&call))],
        "mv" => moved(transfer(&call, operands, true)),
        "restore" if call.has_flag("-W|--worktree") || !call.has_flag("-S|--staged") => {
            vec![edit(operands, None)]
        }
        "checkout" => {
            // Without `--`, the first operand is taken for a branch.
            let dashes = words.iter().position(|word| word.text() == "--");
            let paths = dashes.map_or(operands.get(1..), |at| words.get(at + 1..));
            vec![edit(paths.unwrap_or(&[]), None)]
        }
        _ => return Vec::new(),
    };
    let directories = call.values("-C").cloned().map(Route::Enter);
    directories.chain(routes).collect()
}
