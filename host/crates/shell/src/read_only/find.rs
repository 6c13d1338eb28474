//! `find`, as long as it only tests and prints.

use super::{Argument, Reads};
use crate::word::is_listed;

const WITHOUT_VALUE: &str = "( ) ! -a -and -depth -empty -executable -false -ls -not -o -or -print -print0 -prune -quit \
    -readable -true -writable -xdev";
const WITH_VALUE: &str = "-amin -atime -cmin -ctime -group -iname -ipath -iregex -links -maxdepth -mindepth -mmin -mtime \
    -name -newermt -path -perm -printf -regex -size -type -user -wholename";

pub(super) fn reads(words: &[Argument]) -> Option<Reads> {
    let mut reads = Reads::default();
    let mut words = words.iter().peekable();
    while let Some(Argument::Text(path) | Argument::Matched(path)) =
        words.next_if(|word| is_path(word))
    {
        reads.listed.push(path.clone());
    }
    while let Some(word) = words.next() {
        match word.as_text()? {
            "-newer" => reads.listed.push(words.next()?.as_text()?.into()),
            test if is_listed(WITH_VALUE, test) => _ = words.next()?.as_text()?,
            test if is_listed(WITHOUT_VALUE, test) => {}
            _ => return None,
        }
    }
    Some(reads)
}

fn is_path(word: &Argument) -> bool {
    matches!(word, Argument::Text(path) | Argument::Matched(path) if !path.starts_with(['-', '(', '!']))
}
