//! The commands that git runs for its caller: aliases given with `-c`, and a few subcommands.

use super::{Launch, splice};
use crate::options::{GivenOption, Invocation};
use crate::word::Word;

pub(super) fn launches(words: &[Word]) -> Vec<Launch> {
    // Most calls can be ruled out without reading their options.
    if !words.iter().any(may_launch) {
        return Vec::new();
    }
    let call = Invocation::parse(words);
    let Some((subcommand, operands)) = call.operands().split_first() else {
        return Vec::new();
    };
    let mut launches = match (subcommand.text(), operands) {
        ("rebase", _) => call.values("-x|--exec").cloned().map(Launch::script).collect(),
        ("filter-branch", _) => {
            let filters = call.options.iter().filter(|option| {
                option.name.ends_with("-filter") && option.name != "--subdirectory-filter"
            });
            filters.filter_map(|option| option.value.clone()).map(Launch::script).collect()
        }
        ("bisect", [run, command @ ..]) if run.text() == "run" => vec![Launch::command(command)],
        ("submodule", [each, script, arguments @ ..]) if each.text() == "foreach" => {
            vec![Launch::script(splice(&[], script, arguments))]
        }
        _ => Vec::new(),
    };
    launches.extend(alias(words, &call, subcommand));
    launches
}

fn may_launch(word: &Word) -> bool {
    matches!(word.text(), "rebase" | "filter-branch" | "bisect" | "submodule")
        || word.text().starts_with("-c")
}

/// The directories that git's own options lead it through. An unknown one stands for a repository
/// that is named apart from its work tree.
pub(crate) fn directories(words: &[Word]) -> Vec<Word> {
    if !words.get(1).is_some_and(|word| word.text().starts_with('-')) {
        return Vec::new();
    }
    let call = Invocation::parse(words);
    if call.has_flag("--git-dir|--work-tree") {
        return vec![Word::unresolved("$GIT_WORK_TREE")];
    }
    let position = subcommand_position(&call);
    let own = call.given("-C").filter(|option| option.words.end <= position);
    own.filter_map(|option| option.value.clone()).collect()
}

/// The index of the first word after git's own options.
fn subcommand_position(call: &Invocation) -> usize {
    let mut position = 1;
    for option in &call.options {
        if option.words.start == position {
            position = option.words.end;
        }
    }
    position
}

/// What the option sets `key` to, where `key` ends in `=`.
fn setting(option: &GivenOption, key: &str) -> Option<Word> {
    let setting = option.value.as_ref()?;
    let start = setting.text().get(..key.len())?;
    if start.eq_ignore_ascii_case(key) { Some(setting.tail(key.len())) } else { None }
}

fn alias(words: &[Word], call: &Invocation, subcommand: &Word) -> Option<Launch> {
    let position = subcommand_position(call);
    let key = format!("alias.{}=", subcommand.text());
    let options = call.given("-c").filter(|option| option.words.end <= position);
    let (option, expansion) =
        options.filter_map(|option| Some((option, setting(option, &key)?))).last()?;
    let arguments = words.get(position + 1..)?;
    Some(Launch::script(if expansion.text().starts_with('!') {
        splice(&[], &expansion.tail(1), arguments)
    } else {
        // The definition is left out, so that an alias which names itself comes to an end.
        let (before, after) = (..option.words.start, option.words.end..position);
        splice(&[&words[before], &words[after]].concat(), &expansion, arguments)
    }))
}
