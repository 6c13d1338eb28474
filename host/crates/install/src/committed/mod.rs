//! The packages that a project asks for, in a commit or in its working files. Nothing is run.

mod head;
mod history;
mod listing;
mod objects;

pub(crate) use head::Head;
pub(crate) use history::{HEAD, History, HistoryError, head_commit};
pub(crate) use listing::{Listing, RequestedPackage};
