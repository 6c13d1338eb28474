//! What a call must know of a place's rules beside their index.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use style_install::{ActiveRules, Drift};
use style_store::Installation;
use style_text::{head, list, printable};

const MAX_NAMED: usize = 5;
const MAX_NAME_CHARS: usize = 128;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RulesStatus {
    /// Names the rules that are in force.
    pub revision: String,
    /// Whether any of the rules are for this harness.
    pub has_rules: bool,
    pub is_approved: bool,
    pub waiting: Option<Waiting>,
    /// The harness's hook files in the checkout.
    pub hook_files: Vec<PathBuf>,
}

/// Why the user should run a command here. `causes` are sentences, each with a space before it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Waiting {
    Unapproved { causes: String },
    Changed { causes: String },
    ProjectFileLost,
}

impl RulesStatus {
    pub(super) fn of(active: &ActiveRules, harness: &str) -> Self {
        let Installation { place, lock, record } = &active.installation;
        let is_approved = place.root.is_none() || record.is_approved;
        let waiting = if !is_approved {
            Some(Waiting::Unapproved { causes: causes(active) })
        } else if active.drift.is_lost {
            Some(Waiting::ProjectFileLost)
        } else if active.drift.is_in_project() {
            Some(Waiting::Changed { causes: causes(active) })
        } else {
            None
        };
        let mut hook_files = Vec::new();
        if let Some(layout) = lock.project_layouts.get(harness) {
            hook_files.extend(layout.hook_files.iter().map(|file| record.root.join(&file.path)));
        }
        let has_rules = active.harnesses().contains(harness);
        Self { revision: active.revision(), has_rules, is_approved, waiting, hook_files }
    }
}

/// What keeps a committed rule out, or an earlier one in.
fn causes(active: &ActiveRules) -> String {
    let Drift { kept, invalid, .. } = &active.drift;
    let mut text = String::new();
    if active.git_failed {
        text += " Git could not be asked what is committed, so nothing new is in force.";
    }
    if !invalid.is_empty() {
        text += &format!(
            " Nothing new in {} is in force, as the commit has no valid copy of it.",
            first_few(invalid)
        );
    }
    if !kept.is_empty() {
        text += &format!(
            " Still refusing as before, although this checkout drops or changes them: {}.",
            first_few(kept)
        );
    }
    printable(&text)
}

fn first_few<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let mut names = names.into_iter();
    let named = list(names.by_ref().take(MAX_NAMED).map(|name| head(name, MAX_NAME_CHARS)));
    match names.count() {
        0 => named,
        rest => format!("{named} and {rest} more"),
    }
}
