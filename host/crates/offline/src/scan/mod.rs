//! Runs file rules over existing files, each as if an agent had just written it.
//!
//! Most files match no rule, and must cost little more than reading them. So paths are tried
//! before a file is opened, a prefilter reads it once for all rules, and only the rules that are
//! left go through the pipeline. No harness takes part, so no codec is loaded.

mod changes;
mod content;
mod error;
mod message;
mod prefilter;
mod report;
mod request;
mod scanner;
mod walk;
mod world;

use std::path::{Path, PathBuf};

use changes::Changes;
pub use error::ScanError;
pub use report::{Finding, ScanFailure, ScanReport};
pub use request::{Changed, ScanRequest};
use scanner::FileScanner;
use style_engine::{Access, Capabilities, Entry, Kind, Roots, Target};
use style_package::Package;
use style_runtime::roots;
use style_sys::disk::real_path;
use style_sys::git::Checkout;

use crate::workers;

/// Finds the files that the request names, and runs its rules on each.
pub fn run(request: &ScanRequest) -> Result<ScanReport, ScanError> {
    if let Err(error) = request.start.metadata() {
        return Err(ScanError::not_found(request.start, &error));
    }
    let start = real_path(request.start);
    let roots = roots_of(&start, request);
    let changes = match &request.changed {
        Some(changed) => Some(Changes::find(&start, changed)?),
        None => None,
    };
    let mut report = ScanReport { root: roots.project[0].clone(), ..ScanReport::default() };
    let candidates = match &changes {
        Some(changes) => changes.files_under(&start)?,
        None => walk::files_under(&start, &mut report.failures),
    };
    let sees_edits = matches!(request.changed, Some(Changed { added_only: true, .. }));
    let entries = entries_on_writes(request.packages, sees_edits);
    report.rules = entries.len();
    report.files = candidates.len();
    tracing::debug!(rules = report.rules, files = report.files, sees_edits, "scanning");

    let mut worker_count = workers::count_for(candidates.len());
    // Checks were written to run one at a time, as they do in a hook.
    if request.runs_checks && entries.iter().any(|entry| entry.rule.when.has_check()) {
        worker_count = worker_count.min(1);
    }
    let scanner = FileScanner::new(&entries, request, &roots, changes.as_ref());
    let parts = (0..worker_count).map(|_| ScanReport::default()).collect();
    let parts = workers::run(parts, &candidates, &|part, file| scanner.scan(file, part))
        .map_err(|_| ScanError::Crashed)?;
    for part in parts {
        report.merge(part);
    }
    report.sort();
    tracing::debug!(scanned = report.scanned, findings = report.findings.len(), "scanned");
    Ok(report)
}

/// The rules that a write can set off. Whichever side of the call they take, the file is the same.
fn entries_on_writes(packages: &[Package], sees_edits: bool) -> Vec<Entry> {
    let mut entries = Vec::new();
    for package in packages {
        for rule in &package.rules {
            let Target::File { access, .. } = &rule.behaviour.target else { continue };
            let is_on_writes = access.contains(&Access::Create)
                || (sees_edits && access.contains(&Access::Modify));
            // Approving a write, or running a command after it, finds no fault in a file.
            let finds_faults = !rule.behaviour.action.properties().has_optional_text;
            if rule.enabled && is_on_writes && finds_faults {
                entries.push(Entry {
                    package: package.header.name.clone(),
                    rule_id: rule.id.clone(),
                    kind: Kind::ToolPre,
                    capabilities: Capabilities {
                        context: true,
                        notice: true,
                        deny: true,
                        ask: true,
                        ..Capabilities::default()
                    },
                    rule: rule.behaviour.clone(),
                });
            }
        }
    }
    entries
}

fn roots_of(start: &Path, request: &ScanRequest) -> Roots {
    let dir = if start.is_dir() { start } else { start.parent().unwrap_or(start) };
    if let Some(root) = marked_root(dir, request.project) {
        return roots::all(root, request.home, request.scope_data);
    }
    let current_dir = real_path(Path::new("."));
    let root = if dir.starts_with(&current_dir) { current_dir } else { dir.into() };
    let mut roots = roots::all(root, request.home, request.scope_data);
    // With nothing to mark the project, the directory that was named may be it.
    roots.project.push(dir.into());
    roots
}

/// The bound project if it holds `dir`, else the work tree that does.
fn marked_root(dir: &Path, project: Option<&Path>) -> Option<PathBuf> {
    if let Some(project) = project.map(real_path)
        && dir.starts_with(&project)
    {
        return Some(project);
    }
    Some(Checkout::around(dir)?.top)
}
