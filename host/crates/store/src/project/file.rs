//! Reads the project's file, and edits its list of packages.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use serde_json::{Value, json};
use style_package::yaml::Node;
use style_package::{Report, yaml};
use style_text::diagnostic::Diagnostic;
use style_text::{decode_text, secrets};

use super::{FILE, INVALID, ListedPackage, PinnedCodec, path_in};
use crate::scope::is_project_id;
use crate::{Lock, OverrideFile, yaml_edit, yaml_file};

const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq)]
pub struct ProjectFile {
    pub id: String,
    pub packages: Vec<ListedPackage>,
    pub codecs: Vec<PinnedCodec>,
    pub overrides: OverrideFile,
    /// The document as it is written, to be edited.
    written: Value,
}

impl ProjectFile {
    pub fn with_new_id() -> Self {
        Self::empty(format!("{:016x}", RandomState::new().hash_one(std::time::SystemTime::now())))
    }

    fn empty(id: String) -> Self {
        let written = json!({"format": FORMAT, "id": id, "packages": []});
        Self {
            id,
            packages: Vec::new(),
            codecs: Vec::new(),
            overrides: OverrideFile::default(),
            written,
        }
    }

    /// A file that has been lost, as this user approved it.
    pub fn from_lock(id: String, lock: &Lock) -> Self {
        let mut file = Self::empty(id);
        file.packages = lock.packages.iter().filter_map(ListedPackage::of).collect();
        file.written["packages"] =
            file.packages.iter().map(|listed| listed.to_json(None, &Value::Null)).collect();
        for package in &lock.packages {
            for (rule, changes) in &package.overrides {
                let mut keys = json!(changes);
                if let Value::Object(keys) = &mut keys {
                    keys.retain(|_, value| !value.is_null());
                }
                file.written["overrides"][format!("{}/{rule}", package.name)] = keys;
            }
        }
        file
    }

    pub fn read(root: &Path) -> Result<Option<Self>, Diagnostic> {
        yaml_file::read(&path_in(root), INVALID, Self::interpret)
    }

    /// `None` if these bytes are no valid project file.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let root = yaml_file::parse(FILE, decode_text(bytes).ok()?).ok()?;
        Report::first_error(|report| Self::interpret(report, &root)).ok()
    }

    fn interpret(report: &mut Report, root: &Node) -> Option<Self> {
        yaml_file::check_format_key(report, INVALID, root, FORMAT)?;
        let top =
            report.record_or_empty(root, &["format", "id", "packages", "codecs", "overrides"])?;
        let id_node = report.required(INVALID, top, "id", &root.span)?;
        let id = report.scalar(id_node)?;
        if !is_project_id(&id) {
            report.error(
                INVALID,
                &id_node.span,
                "the id must be lower-case letters, digits and hyphens",
            );
        }
        let packages = match top.get("packages") {
            Some(node) if !matches!(node.value, yaml::Value::Null) => read_packages(report, node)?,
            _ => Vec::new(),
        };
        let codecs = match top.get("codecs") {
            Some(node) if !matches!(node.value, yaml::Value::Null) => read_codecs(report, node)?,
            _ => Vec::new(),
        };
        Some(Self {
            id,
            packages,
            codecs,
            overrides: OverrideFile::under_key(report, top)?,
            written: root.to_json(),
        })
    }

    /// The text of a file that holds nothing but its id.
    pub fn initial_text(&self) -> String {
        format!(
            "# Commit this file. After a clone or a pull, `style sync` puts it in force.\n\
             format: {FORMAT}\nid: \"{}\"\npackages: []\n",
            self.id
        )
    }

    /// `text`, which is this file's, with these packages and no other change.
    pub fn text_with_packages(
        &self,
        packages: &[ListedPackage],
        text: Option<&str>,
    ) -> Result<String, Diagnostic> {
        let mut entries = self.written["packages"].as_array().into_iter().flatten();
        if let Some(text) = text
            && packages == self.packages
            && !entries.any(has_credential)
        {
            return Ok(text.into());
        }
        let mut wanted = self.written.clone();
        wanted["packages"] = packages.iter().map(|listed| self.entry_for(listed)).collect();
        self.rewritten(text, &wanted, "packages")
    }

    /// `text`, which is this file's, with this codec in place of any other of its id.
    pub fn text_with_codec(
        &self,
        codec: &PinnedCodec,
        text: Option<&str>,
    ) -> Result<String, Diagnostic> {
        let mut wanted = self.written.clone();
        let mut entries = wanted["codecs"].as_array().cloned().unwrap_or_default();
        match self.codecs.iter().position(|earlier| earlier.id == codec.id) {
            Some(position) => entries[position] = codec.to_json(),
            None => entries.push(codec.to_json()),
        }
        wanted["codecs"] = entries.into();
        self.rewritten(text, &wanted, "codecs")
    }

    fn rewritten(
        &self,
        text: Option<&str>,
        wanted: &Value,
        key: &str,
    ) -> Result<String, Diagnostic> {
        yaml_edit::rewritten(text.unwrap_or(&self.initial_text()), wanted).ok_or_else(|| {
            Diagnostic::error(
                INVALID,
                "the project's file cannot be edited without losing its layout",
            )
            .help(format!("write its `{key}` as a plain block list, without anchors"))
        })
    }

    /// As it is written, where that still holds.
    fn entry_for(&self, listed: &ListedPackage) -> Value {
        let Some(at) = self.packages.iter().position(|earlier| earlier.name == listed.name) else {
            return listed.to_json(None, &Value::Null);
        };
        let (earlier, written) = (&self.packages[at], &self.written["packages"][at]);
        if earlier == listed && !has_credential(written) {
            return written.clone();
        }
        listed.to_json(Some(earlier), written)
    }
}

fn read_packages(report: &mut Report, list: &Node) -> Option<Vec<ListedPackage>> {
    let mut packages: Vec<ListedPackage> = Vec::new();
    for item in report.list(list) {
        let listed = ListedPackage::read(report, item)?;
        if packages.iter().any(|earlier| earlier.name == listed.name) {
            report.error(INVALID, &item.span, format!("`{}` is listed twice", listed.name));
        }
        packages.push(listed);
    }
    Some(packages)
}

fn read_codecs(report: &mut Report, list: &Node) -> Option<Vec<PinnedCodec>> {
    let mut codecs: Vec<PinnedCodec> = Vec::new();
    for item in report.list(list) {
        let pinned = PinnedCodec::read(report, item)?;
        if codecs.iter().any(|earlier| earlier.id == pinned.id) {
            report.error(INVALID, &item.span, format!("`{}` is listed twice", pinned.id));
        }
        codecs.push(pinned);
    }
    Some(codecs)
}

/// An earlier version may have written one.
fn has_credential(entry: &Value) -> bool {
    entry["source"].as_str().is_some_and(secrets::has_credential)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As version 0.3.0 wrote it.
    const SAMPLE: &str = include_str!("../../samples/project.yaml");

    #[test]
    fn a_released_file_is_written_again_from_its_lock_byte_for_byte() {
        let file = ProjectFile::parse(SAMPLE.as_bytes()).unwrap();
        let lock: Lock = serde_json::from_str(include_str!("../../samples/lock.json")).unwrap();
        let restored = ProjectFile::from_lock(file.id.clone(), &lock);
        assert_eq!(restored, file);
        assert_eq!(restored.text_with_packages(&restored.packages, None).unwrap(), SAMPLE);
    }

    #[test]
    fn an_edit_keeps_the_order_and_spelling_of_the_rest() {
        let text = "id: a\npackages:\n  - name: p\n    source: rules\n    harnesses: [z, y]  # ours\n    settings: {version: 1.10}\n";
        let file = ProjectFile::parse(text.as_bytes()).unwrap();
        let mut packages = file.packages.clone();
        assert_eq!(packages[0].settings["version"], "1.10");
        packages[0].harnesses.insert("x".into());
        let edited = file.text_with_packages(&packages, Some(text)).unwrap();
        assert_eq!(edited, text.replace("[z, y]", r#"["z", "y", "x"]"#));
    }

    #[test]
    fn a_credential_that_an_earlier_version_wrote_is_taken_out() {
        let text = SAMPLE.replace("\"rules\"", "git+https://ada:hunter2@example.com/a");
        let file = ProjectFile::parse(text.as_bytes()).unwrap();
        let edited = file.text_with_packages(&file.packages, Some(&text)).unwrap();
        assert!(edited.contains("example.com/a") && !edited.contains("hunter2"), "{edited}");
    }

    #[test]
    fn the_first_problem_is_reported() {
        let dir = tempfile::tempdir().unwrap();
        for (from, to, message) in [
            ("id:", "# id:", "`id` is required"),
            ("id:", "di:", "unknown key `di`"),
            ("1efd", "1EFD", "the id must be lower-case letters, digits and hyphens"),
            ("format: 1", "format: [1]", "expected a string, found a list"),
            ("  - name", "    name", "expected a list, found a mapping"),
            ("\"rules\"", "../rules", "`../rules` is outside the project"),
            ("\"rules\"", "rules\n    commit: abc", "only a git source has a commit"),
            ("\"rules\"", "git+file:///a\n    commit: abc", "a commit has 40 or 64 hex digits"),
            (
                "packages:",
                "packages:\n  - {name: team, source: a, harnesses: b}",
                "`team` is listed twice",
            ),
        ] {
            style_sys::disk::store(&path_in(dir.path()), SAMPLE.replace(from, to).as_bytes())
                .unwrap();
            let error = ProjectFile::read(dir.path()).unwrap_err();
            assert_eq!((error.code, error.message.as_str()), (INVALID.into(), message));
        }
    }
}
