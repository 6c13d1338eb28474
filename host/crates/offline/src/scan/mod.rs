//! Runs file rules over existing files, each as if an agent had just written it.
//!
//! Most files match no rule, and must cost little more than reading them. So paths are tried
//! before a file is opened, a [`FilePrefilter`] reads it once for all rules, and only the rules that are
//! left go through the pipeline. No harness takes part, so no codec is loaded.

mod changes;
mod content;
mod examine;
mod sieve;
mod walk;
mod world;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, anyhow};
use changes::Changes;
use examine::Examiner;
use sieve::FilePrefilter;
use style_engine::locate::Position;
use style_engine::{Access, Action, Capabilities, Entry, Kind, Roots, Target};
use style_package::Package;
use style_runtime::roots;
use style_store::{Home, ScopeData};
use style_sys::disk::real_path;
use style_sys::git::Checkout;
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::Library;

pub struct ScanRequest<'a> {
    pub packages: &'a [Package],
    pub scope_data: &'a ScopeData,
    pub home: &'a Home,
    pub library: &'a Library,
    pub project: Option<&'a Path>,
    /// A directory or one file.
    pub start: &'a Path,
    pub changed: Option<Changed<'a>>,
    pub runs_checks: bool,
}

/// Limits a scan to the files that differ from a commit.
pub struct Changed<'a> {
    /// The commit is where `HEAD` left this one; by default `HEAD` itself.
    pub base: Option<&'a str>,
    /// Whether each file counts as edited since, and not as newly written.
    pub added_only: bool,
}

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
    pub fn is_refused(&self) -> bool {
        self.findings.iter().any(|finding| finding.action.properties().is_final)
            || self.failures.iter().any(|failure| failure.fails_closed)
    }

    fn absorb(&mut self, other: Self) {
        self.scanned += other.scanned;
        self.binary += other.binary;
        self.findings.extend(other.findings);
        self.failures.extend(other.failures);
        self.undecided.extend(other.undecided);
    }
}

/// A file to look at.
struct Candidate {
    path: PathBuf,
    /// Its path in the commit that it is compared with, if it is to count as edited.
    edited_from: Option<PathBuf>,
}

pub fn run(request: &ScanRequest) -> Result<ScanReport> {
    request.start.metadata().map_err(|error| {
        Diagnostic::error(Code::FileNotFound, format!("{}: {error}", request.start.display()))
    })?;
    let start = real_path(request.start);
    let roots = roots_of(&start, request);
    let changes =
        request.changed.as_ref().map(|changed| Changes::find(&start, changed)).transpose()?;
    let mut report = ScanReport { root: roots.project[0].clone(), ..ScanReport::default() };
    let candidates = match &changes {
        Some(changes) => changes.files_under(&start)?,
        None => walk::files_under(&start, &mut report.failures),
    };
    let entries = entries(
        request.packages,
        request.changed.as_ref().is_some_and(|changed| changed.added_only),
    );
    (report.rules, report.files) = (entries.len(), candidates.len());

    let examiner = Examiner::new(&entries, request, &roots, changes.as_ref());
    let next = AtomicUsize::new(0);
    let work = || {
        let mut own = ScanReport::default();
        while let Some(candidate) = candidates.get(next.fetch_add(1, Ordering::Relaxed)) {
            examiner.examine(candidate, &mut own);
        }
        own
    };
    // Checks were written to run one at a time, as they do in a hook.
    let runs_checks =
        request.runs_checks && entries.iter().any(|entry| entry.rule.when.has_check());
    let threads =
        if runs_checks { 1 } else { thread::available_parallelism().map_or(1, NonZero::get) };
    thread::scope(|scope| {
        let workers: Vec<_> =
            (0..threads.min(candidates.len())).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().map(|own| report.absorb(own)))
    })
    .map_err(|_| anyhow!("the scan crashed"))?;
    report.findings.sort_by(|a, b| a.order().cmp(&b.order()));
    report.failures.sort();
    Ok(report)
}

/// The rules that a write can set off. Whichever side of the call they take, the file is the same.
fn entries(packages: &[Package], sees_edits: bool) -> Vec<Entry> {
    let is_seen =
        |access: &Access| *access == Access::Create || (sees_edits && *access == Access::Modify);
    let rules =
        packages.iter().flat_map(|package| package.rules.iter().map(move |rule| (package, rule)));
    let on_writes = rules.filter(|(_, rule)| {
        rule.enabled && matches!(&rule.behaviour.target, Target::File { access, .. } if access.iter().any(is_seen))
    });
    let entries = on_writes.map(|(package, rule)| Entry {
        package: package.header.name.clone(),
        rule_id: rule.id.clone(),
        kind: Kind::ToolPre,
        capabilities: Capabilities { context: true, notice: true, deny: true, ask: true },
        rule: rule.behaviour.clone(),
    });
    entries.collect()
}

fn roots_of(start: &Path, request: &ScanRequest) -> Roots {
    let dir = if start.is_dir() { start } else { start.parent().unwrap_or(start) };
    let holds_it = |root: &PathBuf| dir.starts_with(root);
    let marked = (request.project.map(real_path).filter(holds_it))
        .or_else(|| Some(Checkout::around(dir)?.top));
    let is_marked = marked.is_some();
    let root = marked.or_else(|| Some(real_path(Path::new("."))).filter(holds_it));
    let mut roots = roots::all(root.unwrap_or(dir.into()), request.home, request.scope_data);
    // With nothing to mark the project, the directory that was named may be it.
    roots.project.extend((!is_marked).then(|| dir.into()));
    roots
}
