//! Which of a program's arguments are files, and what it does to them.

use std::sync::Arc;

use super::{Access, Destination, SedScript, cmdlets, diff, find, git};
use crate::command::program;
use crate::options::Invocation;
use crate::patch::Unified;
use crate::word::{Word, name_length};

/// One thing that a command does to some files, whose paths are still as written.
pub(crate) enum Route {
    Each(Vec<Word>, Access),
    Write {
        paths: Vec<Word>,
        append: bool,
        from: Input,
    },
    Copy {
        sources: Vec<Word>,
        to: Word,
        recursive: bool,
        destination: Destination,
        moves: bool,
    },
    Patch(Input),
    Diff(Input, Unified),
    /// The routes after this one start from another directory.
    Enter(Word),
}

pub(crate) enum Input {
    Stdin,
    File(Word),
    Text(Word),
}

pub(crate) fn routes(words: &[Word]) -> Vec<Route> {
    let route: fn(&Invocation) -> Vec<Route> = match program(words) {
        "cat" | "head" | "tail" | "less" | "more" | "bat" | "nl" | "tac" | "od" | "hexdump"
        | "xxd" | "strings" | "base64" | "cut" | "uniq" | "paste" | "diff" | "cmp" | "wc" => {
            |call| vec![read(call.operands(), false)]
        }
        "source" | "." => |call| vec![read(call.operands().get(..1).unwrap_or(&[]), false)],
        "grep" | "egrep" | "fgrep" => |call| search(call, is_recursive(call)),
        "rg" => |call| search(call, true),
        "jq" => |call| vec![read(call.operands().get(1..).unwrap_or(&[]), false)],
        "awk" | "gawk" | "mawk" => awk,
        "sed" | "gsed" => sed,
        "perl" => perl,
        "sort" => |call| vec![read(call.operands(), false), output(call, "-o|--output")],
        "curl" => |call| vec![output(call, "-o|--output")],
        "wget" => |call| vec![output(call, "-O|--output-document")],
        "tee" | "sponge" => |call| vec![write(call.operands(), call.has_flag("-a|--append"))],
        "touch" => |call| vec![each(call.operands(), Access::Touch)],
        "truncate" => truncate,
        "dd" => dd,
        "rm" => |call| vec![delete(call.operands(), is_recursive(call))],
        "rmdir" | "unlink" => |call| vec![delete(call.operands(), false)],
        "shred" => shred,
        "cp" => copy,
        "install" => install,
        "rsync" | "scp" => remote_copy,
        "mv" => rename,
        "ln" => link,
        "patch" => diff::patch,
        "git" => return git::routes(words),
        "find" | "gfind" => return find::routes(words),
        "apply_patch" | "applypatch" => {
            let argument = words.get(1).cloned();
            return vec![Route::Patch(argument.map_or(Input::Stdin, Input::Text))];
        }
        _ => return cmdlets::routes(words),
    };
    let call = Invocation::parse(words);
    if call.has_flag("--help|--version") {
        return Vec::new();
    }
    route(&call)
}

pub(super) fn each(paths: &[Word], access: Access) -> Route {
    Route::Each(paths.to_vec(), access)
}

pub(super) fn read(paths: &[Word], recursive: bool) -> Route {
    Route::Each(without_dashes(paths), Access::Read { recursive })
}

pub(super) fn delete(paths: &[Word], recursive: bool) -> Route {
    each(paths, Access::Delete { recursive })
}

fn write(paths: &[Word], append: bool) -> Route {
    Route::Write { paths: paths.to_vec(), append, from: Input::Stdin }
}

fn output(call: &Invocation, flag: &str) -> Route {
    let paths = without_dashes(call.values(flag));
    Route::Each(paths, Access::Overwrite { text: None })
}

fn without_dashes<'a>(paths: impl IntoIterator<Item = &'a Word>) -> Vec<Word> {
    let files = paths.into_iter().filter(|path| path.text() != "-");
    files.cloned().collect()
}

pub(super) fn is_recursive(call: &Invocation) -> bool {
    call.has_flag("-r|-R|--recursive|--dereference-recursive")
}

/// The operands after a pattern or script, which comes first unless one of `flags` gives it.
fn after_script<'a>(call: &'a Invocation, flags: &str) -> &'a [Word] {
    let skipped = usize::from(!call.has_flag(flags));
    call.operands().get(skipped..).unwrap_or(&[])
}

fn script_files(call: &Invocation) -> Route {
    read(&without_dashes(call.values("-f|--file")), false)
}

fn search(call: &Invocation, recursive: bool) -> Vec<Route> {
    if call.has_flag("--files") {
        return Vec::new();
    }
    let paths = after_script(call, "-e|--regexp|-f|--file");
    vec![script_files(call), read(paths, recursive)]
}

fn awk(call: &Invocation) -> Vec<Route> {
    let mut paths = after_script(call, "-e|--source|-f|--file").to_vec();
    paths.retain(|word| !word.text()[name_length(word.text())..].starts_with('='));
    let in_place = call.values("-i|--include").any(|it| it.text() == "inplace");
    let main = if in_place { edit(&paths, None) } else { read(&paths, false) };
    vec![script_files(call), main]
}

pub(super) fn edit(paths: &[Word], script: Option<SedScript>) -> Route {
    let script = script.map(Arc::new);
    each(paths, Access::Edit { script })
}

fn sed(call: &Invocation) -> Vec<Route> {
    let in_place = call.has_flag("-i|--in-place");
    // BSD sed takes the backup suffix as a word of its own: `-i ''` or `-i .bak`.
    let suffix = call.given("-i").next().and(call.operands().first());
    let has_expression = call.has_flag("-e|--expression|-f|--file");
    let has_suffix = suffix.is_some_and(|word| {
        word.text().is_empty() || (!has_expression && word.text().starts_with('.'))
    });
    let operands = &call.operands()[usize::from(has_suffix)..];
    let (first, paths) = operands.split_at(usize::from(!has_expression).min(operands.len()));
    if !in_place {
        return vec![script_files(call), read(paths, false)];
    }
    let text = Word::join(first.iter().chain(call.values("-e|--expression")), "\n");
    let is_whole = !call.has_flag("-f|--file|-n|--quiet|--silent|-z|--null-data");
    let script = (!text.text().is_empty()).then(|| SedScript::new(&text, is_whole));
    vec![script_files(call), edit(paths, script)]
}

/// A `perl -i` one-liner is mostly an `s///`, whose replacement reads as it would in sed.
fn perl(call: &Invocation) -> Vec<Route> {
    if !call.has_flag("-i") {
        let reads = call.has_flag("-n|-p");
        return Vec::from_iter(reads.then(|| read(after_script(call, "-e|-E"), false)));
    }
    let text = Word::join(call.values("-e|-E"), "\n");
    let script = text.text().starts_with('s');
    let script = script.then(|| SedScript::new(&text, false));
    vec![edit(after_script(call, "-e|-E"), script)]
}

fn truncate(call: &Invocation) -> Vec<Route> {
    let size = call.value("-s|--size");
    let access = if size.is_some_and(|size| size.text() == "0") {
        let text = Some(Arc::default());
        Access::Overwrite { text }
    } else {
        Access::Edit { script: None }
    };
    vec![each(call.operands(), access)]
}

fn dd(call: &Invocation) -> Vec<Route> {
    let setting = |key: &str| {
        let word = call.operands().iter().rfind(|it| it.text().starts_with(key));
        word.map(|word| word.tail(key.len()))
    };
    let source = setting("if=");
    let reading = read(source.as_slice(), false);
    let writing = Route::Write {
        paths: Vec::from_iter(setting("of=")),
        append: setting("oflag=").is_some_and(|flags| flags.text().contains("append")),
        from: source.map_or(Input::Stdin, Input::File),
    };
    vec![reading, writing]
}

fn shred(call: &Invocation) -> Vec<Route> {
    if call.has_flag("-u|--remove") {
        vec![delete(call.operands(), false)]
    } else {
        vec![each(call.operands(), Access::Overwrite { text: None })]
    }
}

/// The sources and the route to the destination, for `SOURCE.. DEST` and `-t DIR SOURCE..`.
pub(super) fn transfer<'a>(
    call: &Invocation,
    operands: &'a [Word],
    recursive: bool,
) -> Option<(&'a [Word], Route)> {
    let (to, sources, destination) = match call.value("-t|--target-directory") {
        Some(directory) => (directory, operands, Destination::Inside),
        None => {
            let (to, sources) = operands.split_last()?;
            let destination = if call.has_flag("-T|--no-target-directory") {
                Destination::Exact
            } else if sources.len() > 1 || to.text().ends_with('/') {
                Destination::Inside
            } else {
                Destination::InsideIfDirectory
            };
            (to, sources, destination)
        }
    };
    let route = Route::Copy {
        sources: sources.to_vec(),
        to: to.clone(),
        recursive,
        destination,
        moves: false,
    };
    Some((sources, route))
}

fn copy(call: &Invocation) -> Vec<Route> {
    let recursive = is_recursive(call) || call.has_flag("-a|--archive");
    let transfer = transfer(call, call.operands(), recursive);
    transfer.map_or_else(Vec::new, |(from, to)| vec![read(from, recursive), to])
}

fn install(call: &Invocation) -> Vec<Route> {
    if call.has_flag("-d|--directory") { Vec::new() } else { copy(call) }
}

/// Only the local side of a copy that may involve `host:path`.
fn remote_copy(call: &Invocation) -> Vec<Route> {
    let is_local = |word: &&Word| !word.text().split('/').next().unwrap_or("").contains(':');
    let Some((to, sources)) = call.operands().split_last() else {
        return Vec::new();
    };
    if call.has_flag("-n|--dry-run") {
        return Vec::new();
    }
    let recursive = call.has_flag("-r|--recursive|-a|--archive");
    let local_sources = Vec::from_iter(sources.iter().filter(is_local).cloned());
    let mut routes = vec![read(&local_sources, recursive)];
    routes.extend(is_local(&to).then(|| Route::Copy {
        sources: sources.to_vec(),
        to: to.clone(),
        recursive,
        destination: Destination::InsideIfDirectory,
        moves: false,
    }));
    routes
}

fn rename(call: &Invocation) -> Vec<Route> {
    moved(transfer(call, call.operands(), true))
}

pub(super) fn moved(transfer: Option<(&[Word], Route)>) -> Vec<Route> {
    transfer.map_or_else(Vec::new, |(from, mut to)| {
        if let Route::Copy { moves, .. } = &mut to {
            *moves = true;
        }
        vec![delete(from, true), to]
    })
}

fn link(call: &Invocation) -> Vec<Route> {
    let mut operands = call.operands().to_vec();
    if operands.len() == 1 && !call.has_flag("-t|--target-directory") {
        operands.push(Word::literal("./"));
    }
    Vec::from_iter(transfer(call, &operands, false).map(|(_, route)| route))
}
