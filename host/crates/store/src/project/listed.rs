//! One item under `packages` in the project's file.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use style_package::yaml::Node;
use style_package::{Report, Settings};

use super::INVALID;
use crate::source::is_commit;
use crate::{InstalledPackage, PackageSource, stays_inside};

/// A package that every clone can get.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedPackage {
    pub name: String,
    pub source: PackageSource,
    pub harnesses: BTreeSet<String>,
    pub settings: Settings,
}

impl ListedPackage {
    /// `None` for a source elsewhere on this machine, which only the home records.
    pub fn of(package: &InstalledPackage) -> Option<Self> {
        if matches!(package.source, PackageSource::Path(_)) {
            return None;
        }
        Some(Self {
            name: package.name.clone(),
            source: package.source.clone(),
            harnesses: package.harnesses.clone(),
            settings: package.settings.clone(),
        })
    }

    pub(super) fn read(report: &mut Report, node: &Node) -> Option<Self> {
        let keys =
            report.record_or_empty(node, &["name", "source", "commit", "harnesses", "settings"])?;
        let source = report.required(INVALID, keys, "source", &node.span)?;
        let mut source = read_source(report, source)?;
        if let Some(commit) = keys.get("commit") {
            read_commit(report, commit, &mut source)?;
        }
        let members = match keys.get("settings") {
            Some(settings) => report.map_or_empty(settings)?.0.as_slice(),
            None => &[],
        };
        let name = report.required(INVALID, keys, "name", &node.span)?;
        let name = report.scalar(name)?;
        let harnesses = report.required(INVALID, keys, "harnesses", &node.span)?;
        let harnesses = report.scalars(harnesses)?;
        let mut settings = Settings::new();
        for member in members {
            settings.insert(member.key.clone(), report.scalar(&member.node)?);
        }
        Some(Self { name, source, harnesses, settings })
    }

    /// What is the same in `earlier` keeps the order and spelling in which that is `written`.
    pub(super) fn to_json(&self, earlier: Option<&Self>, written: &Value) -> Value {
        let mut entry = json!({"name": self.name, "source": self.source.to_string()});
        if let Some(commit) = self.source.commit() {
            entry["commit"] = commit.into();
        }
        let order = written["harnesses"].as_array().cloned().unwrap_or_default();
        let mut harnesses = Vec::from_iter(&self.harnesses);
        harnesses
            .sort_by_key(|id| order.iter().position(|listed| listed == *id).unwrap_or(usize::MAX));
        entry["harnesses"] = json!(harnesses);
        for (name, value) in &self.settings {
            let spelling = &written["settings"][name];
            let is_kept = earlier.is_some_and(|earlier| earlier.settings.get(name) == Some(value));
            entry["settings"][name] = if is_kept && !spelling.is_null() {
                spelling.clone()
            } else {
                value.as_str().into()
            };
        }
        entry
    }
}

pub(super) fn read_source(report: &mut Report, node: &Node) -> Option<PackageSource> {
    let text = report.scalar(node)?;
    match report.ok(PackageSource::of_scheme(&text).map_err(|problem| problem.at(&node.span)))? {
        Some(source) => Some(source),
        None if stays_inside(Path::new(&text)) => Some(PackageSource::in_project(Path::new(&text))),
        None => {
            report.error(INVALID, &node.span, format!("`{text}` is outside the project"));
            None
        }
    }
}

pub(super) fn read_commit(
    report: &mut Report,
    node: &Node,
    source: &mut PackageSource,
) -> Option<()> {
    let commit = report.scalar(node)?.to_lowercase();
    let problem = match source {
        PackageSource::Git(git) if git.commit.as_ref().is_some_and(|named| *named != commit) => {
            "the source's `ref` is another commit"
        }
        PackageSource::Git(git) if is_commit(&commit) => {
            git.commit = Some(commit);
            return Some(());
        }
        PackageSource::Git(_) => "a commit has 40 or 64 hex digits",
        _ => "only a git source has a commit",
    };
    report.error(INVALID, &node.span, problem);
    None
}
