//! What a scan has found.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use style_engine::Action;
use style_engine::locate::Position;

/// One place in a file at which a rule matches.
pub struct Finding {
    /// Absolute.
    pub path: Arc<Path>,
    pub place: Position,
    /// `package/rule`.
    pub rule: Arc<str>,
    pub action: Action,
    pub message: Arc<str>,
}

impl Finding {
    fn order(&self) -> impl Ord {
        (self.path.as_os_str(), self.place, &self.rule)
    }
}

/// A file on which a rule could not be evaluated, or that could not be read.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct ScanFailure {
    pub path: PathBuf,
    pub rule: Option<String>,
    pub why: String,
    pub fails_closed: bool,
}

#[derive(Default)]
pub struct ScanReport {
    pub root: PathBuf,
    pub rules: usize,
    /// All that were in reach, whether or not a rule is about them.
    pub files: usize,
    pub scanned: usize,
    pub binary: usize,
    pub findings: Vec<Finding>,
    pub failures: Vec<ScanFailure>,
    /// For each rule that needs something that a scan lacks, what that is.
    pub undecided: BTreeMap<String, String>,
}

impl ScanReport {
    /// Whether a hook would have refused to let one of the files be written.
    pub fn is_refused(&self) -> bool {
        self.findings.iter().any(|finding| finding.action.properties().is_final)
            || self.failures.iter().any(|failure| failure.fails_closed)
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.scanned += other.scanned;
        self.binary += other.binary;
        self.findings.extend(other.findings);
        self.failures.extend(other.failures);
        self.undecided.extend(other.undecided);
    }

    /// So that the report does not depend on which worker took which file.
    pub(super) fn sort(&mut self) {
        self.findings.sort_by(|a, b| a.order().cmp(&b.order()));
        self.failures.sort();
    }
}
