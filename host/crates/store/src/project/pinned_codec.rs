//! One item under `codecs` in the project's file.

use serde_json::{Value, json};
use style_engine::plugin::is_sha256;
use style_package::Report;
use style_package::yaml::Node;

use super::INVALID;
use super::listed::{read_commit, read_source};
use crate::PackageSource;

/// A codec that every clone can get, once its user has approved it.
#[derive(Debug, Clone, PartialEq)]
pub struct PinnedCodec {
    pub id: String,
    pub source: PackageSource,
    pub sha256: String,
}

impl PinnedCodec {
    pub(super) fn read(report: &mut Report, node: &Node) -> Option<Self> {
        let keys = report.record_or_empty(node, &["id", "source", "commit", "sha256"])?;
        let [id, source, sha256] =
            ["id", "source", "sha256"].map(|key| report.required(INVALID, keys, key, &node.span));
        let id = report.shaped(INVALID, id?, "a codec's id", style_text::is_package_name)?.into();
        let mut source = read_source(report, source?)?;
        if let Some(commit) = keys.get("commit") {
            read_commit(report, commit, &mut source)?;
        }
        let sha256 = report.shaped(INVALID, sha256?, "64 hex digits", is_sha256)?.to_lowercase();
        Some(Self { id, source, sha256 })
    }

    pub(super) fn to_json(&self) -> Value {
        let mut entry = json!({"id": self.id, "source": self.source.to_string()});
        if let Some(commit) = self.source.commit() {
            entry["commit"] = commit.into();
        }
        entry["sha256"] = self.sha256.as_str().into();
        entry
    }
}
