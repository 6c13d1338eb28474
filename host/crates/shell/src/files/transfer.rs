//! The programs that copy, move and link files.

use super::effect::{Copying, FileEffect, each, is_recursive, read};
use super::{Access, Destination};
use crate::options::Invocation;
use crate::word::Word;

/// The operands of `SOURCE.. DEST` or `-t DIR SOURCE..`.
struct Transfer<'a> {
    sources: &'a [Word],
    to: &'a Word,
    destination: Destination,
}

impl<'a> Transfer<'a> {
    fn parse(call: &'a Invocation, operands: &'a [Word]) -> Option<Self> {
        if let Some(to) = call.value("-t|--target-directory") {
            return Some(Self { sources: operands, to, destination: Destination::Inside });
        }
        let (to, sources) = operands.split_last()?;
        let destination = if call.has_flag("-T|--no-target-directory") {
            Destination::Exact
        } else if sources.len() > 1 || to.text().ends_with('/') {
            Destination::Inside
        } else {
            Destination::InsideIfDirectory
        };
        Some(Self { sources, to, destination })
    }

    fn copying(&self, recursive: bool) -> Copying {
        Copying {
            sources: self.sources.to_vec(),
            to: self.to.clone(),
            recursive,
            destination: self.destination,
            moves: false,
        }
    }
}

pub(super) fn copy(call: &Invocation) -> Vec<FileEffect> {
    let Some(transfer) = Transfer::parse(call, call.operands()) else {
        return Vec::new();
    };
    let recursive = is_recursive(call) || call.has_flag("-a|--archive");
    vec![read(transfer.sources, recursive), FileEffect::Copy(transfer.copying(recursive))]
}

pub(super) fn install(call: &Invocation) -> Vec<FileEffect> {
    if call.has_flag("-d|--directory") { Vec::new() } else { copy(call) }
}

/// Only the local side of a copy that may involve `host:path`.
pub(super) fn remote_copy(call: &Invocation) -> Vec<FileEffect> {
    let Some((to, sources)) = call.operands().split_last() else {
        return Vec::new();
    };
    if call.has_flag("-n|--dry-run") {
        return Vec::new();
    }
    let recursive = call.has_flag("-r|--recursive|-a|--archive");
    let local_sources = Vec::from_iter(sources.iter().filter(|path| is_local(path)).cloned());
    let mut effects = vec![read(&local_sources, recursive)];
    if is_local(to) {
        let transfer = Transfer { sources, to, destination: Destination::InsideIfDirectory };
        effects.push(FileEffect::Copy(transfer.copying(recursive)));
        let mirrors = sources.iter().any(|source| source.text().ends_with('/'));
        if mirrors && call.has_flag("--delete|--delete-after|--delete-before") {
            effects.push(FileEffect::Wipe(vec![to.clone()]));
        }
    }
    effects
}

pub(crate) fn is_local(path: &Word) -> bool {
    !path.text().split('/').next().unwrap_or("").contains(':')
}

/// `operands` come after the subcommand, if there is one.
pub(super) fn rename(call: &Invocation, operands: &[Word]) -> Vec<FileEffect> {
    let Some(transfer) = Transfer::parse(call, operands) else {
        return Vec::new();
    };
    let moving = Copying { moves: true, ..transfer.copying(true) };
    let leaving = each(transfer.sources, Access::Delete { recursive: true, moves: true });
    vec![leaving, FileEffect::Copy(moving)]
}

pub(super) fn link(call: &Invocation) -> Vec<FileEffect> {
    let mut operands = call.operands().to_vec();
    if operands.len() == 1 && !call.has_flag("-t|--target-directory") {
        operands.push(Word::literal("./"));
    }
    match Transfer::parse(call, &operands) {
        Some(transfer) => vec![FileEffect::Copy(transfer.copying(false))],
        None => Vec::new(),
    }
}
