//! The file routes of PowerShell's own commands.

use super::routes::{Input, Route, delete, each, read};
use super::{Access, Destination};
use crate::command::program;
use crate::options::Invocation;
use crate::word::Word;

pub(super) fn routes(words: &[Word]) -> Vec<Route> {
    let name = program(words);
    if !name.starts_with(|c: char| c.is_ascii_uppercase()) {
        return Vec::new();
    }
    let call = Invocation::parse(words);
    let mut positional = call.operands().iter();
    let mut argument = |flags| call.value(flags).or_else(|| positional.next()).cloned();
    let Some(list) = argument("-Path|-LiteralPath|-FilePath") else {
        return Vec::new();
    };
    let second = argument("-Value|-InputObject|-Destination");
    let mut paths = Vec::from_iter(list.split(|c| c == ','));
    let recursive = call.has_flag("-Recurse");
    let copy = |sources, to, recursive| Route::Copy {
        sources,
        to,
        recursive,
        destination: Destination::InsideIfDirectory,
        moves: name == "Move-Item",
    };
    match (name, second) {
        ("Get-Content", _) => vec![read(&paths, false)],
        ("Remove-Item", second) => {
            let rest = second.iter().chain(positional);
            paths.extend(rest.flat_map(|list| list.split(|c| c == ',')));
            vec![delete(&paths, recursive)]
        }
        ("New-Item", None) => vec![each(&paths, Access::Touch)],
        ("New-Item" | "Set-Content" | "Add-Content" | "Out-File" | "Tee-Object", text) => {
            vec![Route::Write {
                paths,
                append: name == "Add-Content" || call.has_flag("-Append"),
                from: text.map_or(Input::Stdin, Input::Text),
            }]
        }
        ("Copy-Item", Some(to)) => vec![read(&paths, recursive), copy(paths, to, recursive)],
        ("Move-Item", Some(to)) => vec![delete(&paths, true), copy(paths, to, true)],
        _ => Vec::new(),
    }
}
