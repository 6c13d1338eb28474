//! `.style/project.yaml`: the committed file that gives a project its id and lists its packages.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::io::Read as _;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use style_package::yaml::Node;
use style_package::{Settings, yaml};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::is_package_name;

use super::document::{Read, expected, problem, required};
use super::source::is_commit;
use super::{
    InstalledPackage, Lock, OverrideFile, PackageSource, document, stays_inside, yaml_text,
};

const FORMAT: u32 = 1;
const MAX_SEARCHED_BYTES: u64 = 1 << 20;
const INVALID: Code = Code::ProjectFileInvalid;

#[derive(Debug, Clone, PartialEq)]
pub struct ProjectFile {
    pub id: String,
    pub packages: Vec<ListedPackage>,
    pub overrides: OverrideFile,
    /// The document as it is written, to be edited.
    written: Value,
}

/// A package that every clone can get.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedPackage {
    pub name: String,
    pub source: PackageSource,
    pub harnesses: BTreeSet<String>,
    pub settings: Settings,
}

/// From the project's root.
pub const FILE: &str = ".style/project.yaml";

pub fn path_in(root: &Path) -> PathBuf {
    root.join(FILE)
}

pub fn is_id(text: &str) -> bool {
    is_package_name(text)
}

/// The nearest directory at or above `start` that has a project file.
pub fn enclosing(start: &Path) -> Option<&Path> {
    start.ancestors().find(|dir| path_in(dir).is_file())
}

/// Whether `root` is a checkout of this project. A hook asks, so the file is searched, not parsed.
pub fn has_id(root: &Path, id: &str) -> bool {
    ids_in(root).iter().any(|found| found == id)
}

/// What follows each `id` in the project's file. A merge conflict may leave two.
pub fn ids_in(root: &Path) -> Vec<String> {
    let mut bytes = Vec::new();
    if let Ok(file) = disk::open_regular(&path_in(root)) {
        file.take(MAX_SEARCHED_BYTES).read_to_end(&mut bytes).ok();
    }
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '-'));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let pairs = words.windows(2).filter(|pair| pair[0] == "id" && is_id(pair[1]));
    pairs.map(|pair| pair[1].to_owned()).collect()
}

impl ProjectFile {
    pub fn with_new_id() -> Self {
        Self::empty(format!("{:016x}", RandomState::new().hash_one(std::time::SystemTime::now())))
    }

    fn empty(id: String) -> Self {
        let written = json!({"format": FORMAT, "id": id, "packages": []});
        Self { id, packages: Vec::new(), overrides: OverrideFile::default(), written }
    }

    /// A file that has been lost, as this user approved it.
    pub fn from_lock(id: String, lock: &Lock) -> Self {
        let mut file = Self::empty(id);
        file.packages = lock.packages.iter().filter_map(ListedPackage::of).collect();
        file.written["packages"] =
            file.packages.iter().map(|one| one.to_json(None, &Value::Null)).collect();
        for package in &lock.packages {
            for (rule, changes) in &package.overrides {
                let mut keys = json!(changes);
                keys.as_object_mut()
                    .into_iter()
                    .for_each(|keys| keys.retain(|_, key| !key.is_null()));
                file.written["overrides"][format!("{}/{rule}", package.name)] = keys;
            }
        }
        file
    }

    pub fn read(root: &Path) -> Result<Option<Self>, Diagnostic> {
        document::read(&path_in(root), INVALID, Self::interpret)
    }

    /// `None` if these bytes are no valid project file.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let text = style_text::decode_text(bytes).ok()?;
        Self::interpret(&document::parse(FILE, text).ok()?).ok()
    }

    fn interpret(root: &Node) -> Read<Self> {
        document::format(root, FORMAT)?;
        let top = document::record(root, &["format", "id", "packages", "overrides"])?;
        let id_node = required(root, "id")?;
        let id = document::text(id_node)?;
        if !is_id(&id) {
            return Err(problem(
                &id_node.span,
                "the id must be lower-case letters, digits and hyphens",
            ));
        }
        let mut packages: Vec<ListedPackage> = Vec::new();
        let items = top.get("packages").map_or(Ok(&[][..]), |node| match &node.value {
            yaml::Value::List(items) => Ok(items),
            yaml::Value::Null => Ok(&[]),
            _ => Err(expected(node, "a list")),
        });
        for item in items? {
            let listed = ListedPackage::read(item)?;
            if packages.iter().any(|earlier| earlier.name == listed.name) {
                return Err(problem(&item.span, format!("`{}` is listed twice", listed.name)));
            }
            packages.push(listed);
        }
        Ok(Self { id, packages, overrides: OverrideFile::under_key(top)?, written: root.to_json() })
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
        // An earlier version may have written one.
        let has_credential = |entry: &Value| {
            entry["source"].as_str().is_some_and(style_text::secrets::has_credential)
        };
        let is_clean =
            !self.written["packages"].as_array().into_iter().flatten().any(has_credential);
        if let Some(text) = text.filter(|_| is_clean && packages == self.packages) {
            return Ok(text.into());
        }
        let entry = |listed: &ListedPackage| {
            let at = self.packages.iter().position(|earlier| earlier.name == listed.name);
            let written = at.map_or(&Value::Null, |at| &self.written["packages"][at]);
            if self.packages.contains(listed) && !has_credential(written) {
                return written.clone();
            }
            listed.to_json(at.map(|at| &self.packages[at]), written)
        };
        let mut wanted = self.written.clone();
        wanted["packages"] = packages.iter().map(entry).collect();
        yaml_text::rewritten(text.unwrap_or(&self.initial_text()), &wanted).ok_or_else(|| {
            Diagnostic::error(
                INVALID,
                "the project's file cannot be edited without losing its layout",
            )
            .help("write its `packages` as a plain block list, without anchors")
        })
    }
}

impl ListedPackage {
    /// `None` for a source elsewhere on this machine, which only the home records.
    pub fn of(package: &InstalledPackage) -> Option<Self> {
        (!matches!(package.source, PackageSource::Path(_))).then(|| Self {
            name: package.name.clone(),
            source: package.source.clone(),
            harnesses: package.harnesses.clone(),
            settings: package.settings.clone(),
        })
    }

    fn read(node: &Node) -> Read<Self> {
        let keys = document::record(node, &["name", "source", "commit", "harnesses", "settings"])?;
        let mut source = read_source(required(node, "source")?)?;
        if let Some(node) = keys.get("commit") {
            let commit = document::text(node)?.to_lowercase();
            match &mut source {
                PackageSource::Git(git)
                    if git.commit.as_ref().is_some_and(|named| *named != commit) =>
                {
                    return Err(problem(&node.span, "the source's `ref` is another commit"));
                }
                PackageSource::Git(git) if is_commit(&commit) => git.commit = Some(commit),
                PackageSource::Git(_) => {
                    return Err(problem(&node.span, "a commit has 40 or 64 hex digits"));
                }
                _ => return Err(problem(&node.span, "only a git source has a commit")),
            }
        }
        let settings = keys.get("settings").map(document::map).transpose()?;
        let settings = settings.iter().flat_map(|settings| &settings.0);
        Ok(Self {
            name: document::text(required(node, "name")?)?,
            source,
            harnesses: document::texts(required(node, "harnesses")?)?,
            settings: settings
                .map(|member| Ok((member.key.clone(), document::text(&member.node)?)))
                .collect::<Read<_>>()?,
        })
    }

    /// What is the same in `earlier` keeps the order and spelling in which that is `written`.
    fn to_json(&self, earlier: Option<&Self>, written: &Value) -> Value {
        let mut entry = json!({"name": self.name, "source": self.source.to_string()});
        if let Some(commit) = self.source.commit() {
            entry["commit"] = commit.into();
        }
        let order = written["harnesses"].as_array().map_or(&[][..], Vec::as_slice);
        let mut harnesses = Vec::from_iter(&self.harnesses);
        harnesses.sort_by_key(|id| order.iter().position(|own| own == *id).unwrap_or(usize::MAX));
        entry["harnesses"] = json!(harnesses);
        for (name, value) in &self.settings {
            let spelling = &written["settings"][name];
            let is_kept = earlier.is_some_and(|old| old.settings.get(name) == Some(value));
            entry["settings"][name] = match is_kept && !spelling.is_null() {
                true => spelling.clone(),
                false => value.as_str().into(),
            };
        }
        entry
    }
}

fn read_source(node: &Node) -> Read<PackageSource> {
    let text = document::text(node)?;
    match PackageSource::of_scheme(&text).map_err(|problem| problem.at(&node.span))? {
        Some(source) => Ok(source),
        None if stays_inside(Path::new(&text)) => Ok(PackageSource::in_project(Path::new(&text))),
        None => Err(problem(&node.span, format!("`{text}` is outside the project"))),
    }
}
