//! The files that commands and redirections touch.

mod cmdlets;
mod diff;
mod effect;
mod find;
mod git;
mod programs;
mod search;
mod sed;
mod transfer;

use std::sync::Arc;

pub(crate) use effect::{Copying, FileEffect, Input};
pub use find::{FindFilter, FindTest};
pub(crate) use find::{effects_of_pipe, found_names};
pub(crate) use programs::{file_effects, has_file_effects};
pub use search::names_in_glob;
pub use sed::SedScript;
pub(crate) use sed::leading_substitutions;
pub(crate) use transfer::is_local;

use crate::patch::{Patch, Unified};
use crate::path::FilePath;
use crate::word::Word;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileAccess {
    pub path: FilePath,
    pub kind: Access,
    /// How many commands have started by then, its own included.
    pub step: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Access {
    Read {
        recursive: bool,
        searches: bool,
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
    /// The source of a move is deleted too.
    Delete {
        recursive: bool,
        moves: bool,
    },
    /// The files below this directory that `find` selects are deleted.
    DeleteFound(Arc<FindFilter>),
    /// The same files are changed in place, by `script` if that is known.
    EditFound {
        filter: Arc<FindFilter>,
        script: Option<Arc<SedScript>>,
    },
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

/// A folder that is removed with all that is in it, or emptied.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wipe {
    pub path: FilePath,
    /// What goes instead, if the `cd` before it fails because this is no folder.
    pub if_cd_fails: Option<FilePath>,
}

/// Whether a copy lands at the path, or inside it under the source's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Exact,
    Inside,
    InsideIfDirectory,
}
