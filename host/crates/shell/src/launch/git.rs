//! The commands that git runs for its caller: aliases given with `-c`, and a few subcommands.

use super::{Launch, splice};
use crate::options::Invocation;
use crate::word::Word;

pub(super) fn launches(words: &[Word]) -> Vec<Launch> {
    // Most calls can be ruled out without reading their options.
    let may_launch = |word: &Word| {
        matches!(word.text(), "rebase" | "filter-branch" | "bisect" | "submodule")
            || word.text().starts_with("-c")
    };
    if !words.iter().any(may_launch) {
        return Vec::new();
    }
    let call = Invocation::parse(words);
    let Some((subcommand, operands)) = call.operands().split_first() else {
        return Vec::new();
    };
    let mut launches = match (subcommand.text(), operands) {
        ("rebase", _) => (call.values("-x|--exec").cloned().map(Launch::script)).collect(),
        ("filter-branch", _) => {
            let filters = call
                .options
                .iter()
                .filter(|it| it.name.ends_with("-filter") && it.name != "--subdirectory-filter");
            filters.filter_map(|it| it.value.clone()).map(Launch::script).collect()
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

fn alias(words: &[Word], call: &Invocation, subcommand: &Word) -> Option<Launch> {
    let position = (call.options.iter()).fold(1, |position, option| {
        if option.words.start == position { option.words.end } else { position }
    });
    let key = format!("alias.{}=", subcommand.text());
    let definitions = call.given("-c").filter_map(|option| {
        let setting = option.value.as_ref()?;
        let defines = setting.text().get(..key.len())?.eq_ignore_ascii_case(&key);
        (defines && option.words.end <= position).then(|| (option, setting.tail(key.len())))
    });
    let (option, expansion) = definitions.last()?;
    let arguments = words.get(position + 1..)?;
    Some(Launch::script(if expansion.text().starts_with('!') {
        splice(&[], &expansion.tail(1), arguments)
    } else {
        // The definition is left out, so that an alias which names itself comes to an end.
        let (before, after) = (..option.words.start, option.words.end..position);
        splice(&[&words[before], &words[after]].concat(), &expansion, arguments)
    }))
}
