//! What PowerShell's own commands do to files.

use super::effect::{Copying, FileEffect, Input, delete, each, read, remove};
use super::{Access, Destination};
use crate::options::Invocation;
use crate::word::{Word, program};

pub(super) fn file_effects(words: &[Word]) -> Vec<FileEffect> {
    let name = program(words);
    if !name.starts_with(|c: char| c.is_ascii_uppercase()) {
        return Vec::new();
    }
    let call = Invocation::parse(words);
    let mut positional = call.operands().iter();
    let Some(list) = call.value("-Path|-LiteralPath|-FilePath").or_else(|| positional.next())
    else {
        return Vec::new();
    };
    let second = call.value("-Value|-InputObject|-Destination").or_else(|| positional.next());
    let mut paths = Vec::from_iter(list.split(|c| c == ','));
    let recursive = call.has_flag("-Recurse");
    match (name, second) {
        ("Get-Content", _) => vec![read(&paths, false)],
        ("Remove-Item", second) => {
            let rest = second.into_iter().chain(positional);
            paths.extend(rest.flat_map(|list| list.split(|c| c == ',')));
            remove(&paths, recursive)
        }
        ("New-Item", None) => vec![each(&paths, Access::Touch)],
        ("New-Item" | "Set-Content" | "Add-Content" | "Out-File" | "Tee-Object", text) => {
            vec![FileEffect::Write {
                paths,
                append: name == "Add-Content" || call.has_flag("-Append"),
                from: Input::text_or_stdin(text),
            }]
        }
        ("Copy-Item" | "Move-Item", Some(to)) => {
            let moves = name == "Move-Item";
            let on_sources = if moves { delete(&paths, true) } else { read(&paths, recursive) };
            let copying = Copying {
                sources: paths,
                to: to.clone(),
                recursive: recursive || moves,
                destination: Destination::InsideIfDirectory,
                moves,
            };
            vec![on_sources, FileEffect::Copy(copying)]
        }
        _ => Vec::new(),
    }
}
