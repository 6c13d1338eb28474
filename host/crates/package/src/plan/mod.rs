//! Decides where each rule goes on a harness, from what its codec says the harness can do.

mod fit;
mod lints;
mod place;
mod placement;
mod planner;
mod requires;
mod standing;
mod tokens;

pub use lints::{lint_rules, never_firing};
pub use planner::{alone, plan};
use serde::{Deserialize, Serialize};
use style_engine::Entry;
use style_engine::harness::{Catalog, Manifest};
use style_engine::plugin::Plugin;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::vocabulary;
pub use tokens::estimate;

use crate::{NativeMapping, Package};

vocabulary! {
    pub enum Status {
        Native = "native",
        Partial = "partial",
        Degraded = "degraded",
        Skipped = "skipped",
        NeverTrigger = "never-trigger",
        NativeHook = "native-hook",
        InstallError = "install-error",
    }
}

/// A harness, and the user's choices about it.
pub struct Setup<'a> {
    pub manifest: &'a Manifest,
    pub catalog: &'a dyn Catalog,
    /// The installed version, if it was asked for and found.
    pub version: Option<&'a str>,
    /// The packages that may replace the harness's built-in instructions.
    pub may_replace: &'a [String],
}

/// Everything that one harness gets from a list of packages. Each list is in output order.
#[derive(Debug, Default)]
pub struct Plan {
    pub rows: Vec<Row>,
    pub entries: Vec<Entry>,
    pub instructions: Vec<Standing>,
    pub replacement: Vec<Standing>,
    pub native_hooks: Vec<PlannedHook>,
    /// Each with the name of its package.
    pub plugins: Vec<(String, Plugin)>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether every package's `requires` rules this harness out.
    pub skips_harness: bool,
}

/// What became of one rule or native hook.
#[derive(Debug, Serialize)]
pub struct Row {
    pub id: String,
    pub package: String,
    pub status: Status,
    pub placement: Vec<String>,
    pub reason: Option<String>,
    pub tokens: u32,
}

/// The text of a rule that needs no hook, for a file of standing instructions.
#[derive(Debug, PartialEq)]
pub struct Standing {
    /// `package/rule`.
    pub name: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlannedHook {
    pub package: String,
    pub id: String,
    pub mapping: NativeMapping,
}

impl PlannedHook {
    pub fn name(&self) -> String {
        format!("{}/{}", self.package, self.id)
    }
}

impl<'a> Setup<'a> {
    /// For a package that is tried out by itself, and so is allowed everything.
    fn permitting(package: &'a Package, manifest: &'a Manifest, catalog: &'a dyn Catalog) -> Self {
        let may_replace = std::slice::from_ref(&package.header.name);
        Self { manifest, catalog, version: None, may_replace }
    }
}

/// What the harness's codec wants its users warned of.
pub fn caveat(manifest: &Manifest) -> Option<Diagnostic> {
    let message = format!("{}: {}", manifest.title, manifest.caveat.as_ref()?);
    Some(Diagnostic::warning(Code::HarnessCaveat, message))
}
