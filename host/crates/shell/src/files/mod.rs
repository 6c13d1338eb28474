//! The files that commands and redirections touch.

mod cmdlets;
mod diff;
mod find;
mod git;
pub(super) mod routes;
mod sed;

use std::sync::Arc;

pub use find::{FindFilter, FindTest};
pub use sed::SedScript;

use super::word::Word;
use crate::patch::{Patch, Unified};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileAccess {
    pub path: FilePath,
    pub kind: Access,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Access {
    Read {
        recursive: bool,
    },
    /// `text` is what goes in, if any of it is known; it is all of it if it is literal.
    Overwrite {
        text: Option<Arc<Word>>,
    },
    Append {
        text: Option<Arc<Word>>,
    },
    /// Changed in place, by `script` if that is known.
    Edit {
        script: Option<Arc<SedScript>>,
    },
    /// Created if it is missing, and otherwise left with its content.
    Touch,
    Delete {
        recursive: bool,
    },
    /// The files below this directory that `find` selects are deleted.
    DeleteFound(Arc<FindFilter>),
    /// The destination of a copy, move or link. Reading or deleting `source` is its own access.
    Copy {
        source: FilePath,
        recursive: bool,
        destination: Destination,
        moves: bool,
    },
    /// The access's path is the directory that the patch's own paths start from.
    Patch(Patch),
    /// The same for a diff that is in a file on the disk.
    Diff {
        source: FilePath,
        format: Unified,
    },
}

/// Whether a copy lands at the path, or inside it under the source's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Exact,
    Inside,
    InsideIfDirectory,
}

/// A path as written, after any `cd` before it. `.` and `..` are not folded.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct FilePath {
    pub base: Base,
    /// To be joined to `base`. Never empty: the base itself is `.`. An expansion whose value is
    /// unknown stays as its source text.
    pub text: String,
    /// It holds an unquoted pattern.
    pub glob: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    /// The directory that the script starts in; also what `$PWD` was resolved against.
    Start,
    /// `~` or `$HOME`.
    Home,
    /// The text is an absolute path.
    Root,
}

impl FilePath {
    /// `absolute` starts with a root, or with an unresolved expansion such as `$PWD`.
    pub(super) fn new(absolute: &Word) -> Self {
        let anchor = absolute.leading_gap().unwrap_or("");
        let after = &absolute.text()[anchor.len()..];
        let ends_segment = after.is_empty() || after.starts_with('/');
        let (base, rest) = match anchor {
            "~" | "$HOME" | "${HOME}" if ends_segment => (Base::Home, absolute.tail(anchor.len())),
            // Scripts nearly always start at the top of the work tree.
            "$PWD" | "${PWD}" | "~+" | "$(git rev-parse --show-toplevel)" if ends_segment => {
                (Base::Start, absolute.tail(anchor.len()))
            }
            _ if is_rooted(absolute.text()) => (Base::Root, absolute.clone()),
            _ => (Base::Start, absolute.clone()),
        };
        let text = match (base, rest.text().trim_start_matches('/')) {
            (Base::Root, _) => rest.text(),
            (_, "") => ".",
            (_, relative) => relative,
        };
        Self { base, text: text.into(), glob: absolute.is_glob() }
    }

    /// Whether this names a stream, such as `/dev/null`, rather than a file.
    pub(super) fn is_stream(&self) -> bool {
        let device = self.text.strip_prefix("/dev/").unwrap_or("");
        let is_descriptor = |number: &str| number.parse::<u32>().is_ok();
        matches!(
            device,
            "null" | "zero" | "full" | "random" | "urandom" | "tty" | "stdin" | "stdout" | "stderr"
        ) || matches!(device.split_once('/'), Some(("tcp" | "udp", _)))
            || device.strip_prefix("fd/").is_some_and(is_descriptor)
    }

    /// The same for two spellings that differ only in `./` and repeated slashes.
    pub(super) fn identity(&self) -> (Base, String) {
        let segments = self.text.split('/').filter(|it| !matches!(*it, "" | "."));
        (self.base, Vec::from_iter(segments).join("/"))
    }
}

pub(super) fn is_rooted(path: &str) -> bool {
    matches!(
        path.as_bytes(),
        [b'/', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]
    )
}
