//! Which of a program's arguments are files, and what it does to them.

use std::sync::Arc;

use super::effect::{
    FileEffect, Input, delete, each, edit, is_recursive, read, remove, without_dashes,
};
use super::{Access, SedScript, cmdlets, diff, find, git, search, transfer};
use crate::options::Invocation;
use crate::word::{Word, is_listed, name_length, program};

/// Programs that read each operand.
const READERS: &str = "base32 base64 bat batcat bzcat cat cmp colordiff column comm cut delta diff expand
    fmt fold glow hd head hexdump iconv join less more nl od paste pr pygmentize rev sdiff shuf strings
    tac tail uniq wc xxd xzcat zcat";

type Effects = fn(&Invocation) -> Vec<FileEffect>;

pub(crate) fn has_file_effects(program: &str) -> bool {
    effects_of(program).is_some() || is_patch_tool(program)
}

pub(crate) fn file_effects(words: &[Word]) -> Vec<FileEffect> {
    let effects = match program(words) {
        "git" => return git::file_effects(words),
        "find" | "gfind" => return find::file_effects(words, file_effects),
        name if is_patch_tool(name) => {
            return vec![FileEffect::Patch(Input::text_or_stdin(words.get(1)))];
        }
        name => effects_of(name),
    };
    let Some(effects) = effects else { return cmdlets::file_effects(words) };
    let call = Invocation::parse(words);
    if call.has_flag("--help|--version") {
        return Vec::new();
    }
    effects(&call)
}

fn is_patch_tool(program: &str) -> bool {
    matches!(program, "apply_patch" | "applypatch")
}

fn effects_of(program: &str) -> Option<Effects> {
    Some(match program {
        "source" | "." => |call| vec![read(call.operands().get(..1).unwrap_or(&[]), false)],
        "grep" | "egrep" | "fgrep" | "zgrep" => {
            |call| search::file_effects(call, is_recursive(call))
        }
        "rg" | "ag" | "ack" => |call| search::file_effects(call, true),
        "jq" => |call| vec![read(call.operands().get(1..).unwrap_or(&[]), false)],
        "yq" => yq,
        "awk" | "gawk" | "mawk" => awk,
        "sed" | "gsed" => sed,
        "sd" => |call| vec![edit(call.operands().get(2..).unwrap_or(&[]), None)],
        "ed" | "ex" | "dos2unix" | "unix2dos" => |call| vec![edit(call.operands(), None)],
        "perl" => perl,
        "sort" => |call| vec![read(call.operands(), false), output(call, "-o|--output")],
        "curl" => |call| vec![output(call, "-o|--output")],
        "wget" => |call| vec![output(call, "-O|--output-document")],
        "tee" | "sponge" => |call| vec![write(call.operands(), call.has_flag("-a|--append"))],
        "touch" => |call| vec![each(call.operands(), Access::Touch)],
        "truncate" => truncate,
        "dd" => dd,
        "rm" | "grm" => |call| remove(call.operands(), is_recursive(call)),
        "rimraf" | "del-cli" => |call| remove(call.operands(), true),
        "trash" | "trash-put" => |call| vec![delete(call.operands(), true)],
        "rmdir" | "unlink" => |call| vec![delete(call.operands(), false)],
        "gzip" | "bzip2" | "xz" => compress,
        "shred" => shred,
        "cp" => transfer::copy,
        "install" => transfer::install,
        "rsync" | "scp" => transfer::remote_copy,
        "mv" => |call| transfer::rename(call, call.operands()),
        "ln" => transfer::link,
        "patch" => diff::patch,
        _ if is_listed(READERS, program) => |call| vec![read(call.operands(), false)],
        _ => return None,
    })
}

/// Its expression may be left out, and may follow a subcommand.
fn yq(call: &Invocation) -> Vec<FileEffect> {
    let mut operands = call.operands();
    if operands.first().is_some_and(|word| matches!(word.text(), "e" | "ea" | "eval" | "eval-all"))
    {
        operands = &operands[1..];
    }
    let is_expression = operands.first().is_some_and(|word| !word.text().contains('/'));
    let paths = if operands.len() > 1 || is_expression { &operands[1..] } else { operands };
    vec![if call.has_flag("-i|--inplace|--in-place") {
        edit(paths, None)
    } else {
        read(paths, false)
    }]
}

/// The archive takes the file's place.
fn compress(call: &Invocation) -> Vec<FileEffect> {
    let mut effects = vec![read(call.operands(), false)];
    if !call.has_flag("-c|--stdout|-k|--keep|-l|--list|-t|--test") {
        effects.push(delete(&without_dashes(call.operands()), is_recursive(call)));
    }
    effects
}

fn write(paths: &[Word], append: bool) -> FileEffect {
    FileEffect::Write { paths: paths.to_vec(), append, from: Input::Stdin }
}

fn output(call: &Invocation, flag: &str) -> FileEffect {
    let paths = without_dashes(call.values(flag));
    FileEffect::Each(paths, Access::Overwrite { text: None })
}

/// The operands after a pattern or script, which comes first unless one of `flags` gives it.
fn after_script<'a>(call: &'a Invocation, flags: &str) -> &'a [Word] {
    let skipped = usize::from(!call.has_flag(flags));
    call.operands().get(skipped..).unwrap_or(&[])
}

fn script_files(call: &Invocation) -> FileEffect {
    read(&without_dashes(call.values("-f|--file")), false)
}

fn awk(call: &Invocation) -> Vec<FileEffect> {
    let mut paths = after_script(call, "-e|--source|-f|--file").to_vec();
    paths.retain(|word| !word.text()[name_length(word.text())..].starts_with('='));
    let in_place = call.values("-i|--include").any(|library| library.text() == "inplace");
    let main = if in_place { edit(&paths, None) } else { read(&paths, false) };
    vec![script_files(call), main]
}

fn sed(call: &Invocation) -> Vec<FileEffect> {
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
    let script = if text.text().is_empty() { None } else { Some(SedScript::new(&text, is_whole)) };
    vec![script_files(call), edit(paths, script)]
}

/// A `perl -i` one-liner is mostly an `s///`, whose replacement reads as it would in sed.
fn perl(call: &Invocation) -> Vec<FileEffect> {
    let paths = after_script(call, "-e|-E");
    if !call.has_flag("-i") {
        return if call.has_flag("-n|-p") { vec![read(paths, false)] } else { Vec::new() };
    }
    let text = Word::join(call.values("-e|-E"), "\n");
    let script =
        if text.text().starts_with('s') { Some(SedScript::new(&text, false)) } else { None };
    vec![edit(paths, script)]
}

fn truncate(call: &Invocation) -> Vec<FileEffect> {
    let access = if call.value("-s|--size").map(Word::text) == Some("0") {
        let text = Some(Arc::default());
        Access::Overwrite { text }
    } else {
        Access::Edit { script: None }
    };
    vec![each(call.operands(), access)]
}

fn dd(call: &Invocation) -> Vec<FileEffect> {
    let source = dd_operand(call, "if=");
    let writing = FileEffect::Write {
        paths: Vec::from_iter(dd_operand(call, "of=")),
        append: dd_operand(call, "oflag=").is_some_and(|flags| flags.text().contains("append")),
        from: Input::file_or_stdin(source.as_ref()),
    };
    vec![read(source.as_slice(), false), writing]
}

/// The value of the last operand that starts with `key`.
fn dd_operand(call: &Invocation, key: &str) -> Option<Word> {
    let operand = call.operands().iter().rfind(|operand| operand.text().starts_with(key))?;
    Some(operand.tail(key.len()))
}

fn shred(call: &Invocation) -> Vec<FileEffect> {
    if call.has_flag("-u|--remove") {
        vec![delete(call.operands(), false)]
    } else {
        vec![each(call.operands(), Access::Overwrite { text: None })]
    }
}
