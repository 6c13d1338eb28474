//! What a package says about a plugin. Running one is for `style-wasm`.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use style_text::diagnostic::Diagnostic;
use style_text::{list, vocabulary};

use crate::WorldError;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plugin {
    pub id: String,
    pub code: PluginCode,
    pub grants: Grants,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PluginCode {
    Builtin(String),
    Sha256(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Grants {
    /// Files and directories, from the project's root. An empty path is the root itself.
    pub read: Vec<String>,
    pub state: bool,
}

/// A component that came with a package.
#[derive(Clone)]
pub struct Binary {
    pub name: String,
    pub digest: String,
    pub bytes: Arc<[u8]>,
}

vocabulary! {
    pub enum Role {
        Codec = "codec",
        Predicate = "predicate",
        Hook = "hook",
    }
}

/// Whoever can look into a component, which the package loader cannot.
pub trait PluginInspector {
    /// The name of each, and what it has to read in order to work.
    fn builtins(&self) -> Vec<(&'static str, &'static [&'static str])>;

    /// Makes sure that the plugin can be run. `binary` is absent for a built-in one.
    fn roles_of(&self, code: &PluginCode, binary: Option<&Binary>)
    -> Result<Vec<Role>, Diagnostic>;

    /// What it imports of ours: `files`, `state` or `log`.
    fn imports_of(&self, binary: &Binary) -> Vec<String>;

    /// The approved component that has this digest, or else whatever is at the source. `None` if
    /// this command fetches nothing.
    fn fetch(&self, source: &str, digest: &str) -> Result<Option<Binary>, Diagnostic>;

    /// What a predicate that has been through `roles_of` finds wrong with a `with`.
    fn objection(&self, code: &PluginCode, arguments: &str) -> Result<Option<String>, WorldError>;
}

/// Where a home keeps components.
#[derive(Debug, Clone)]
pub struct PluginDirs {
    pub codecs: PathBuf,
    /// The approved plugins of packages, by digest.
    pub approved: PathBuf,
    pub compiled: PathBuf,
}

impl Role {
    pub fn exports(self) -> &'static [&'static str] {
        match self {
            Self::Codec => &["wire", "harness"],
            Self::Predicate => &["condition"],
            Self::Hook => &["handler"],
        }
    }

    /// What it may import of ours, besides types.
    pub fn imports(self) -> &'static [&'static str] {
        match self {
            Self::Codec => &["log"],
            Self::Predicate | Self::Hook => &["log", "files", "state"],
        }
    }
}

impl Binary {
    pub fn new(name: &str, bytes: Vec<u8>) -> Self {
        let digest = format!("{:x}", Sha256::digest(&bytes));
        Self { name: name.into(), digest, bytes: bytes.into() }
    }
}

pub fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl fmt::Debug for Binary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.digest)
    }
}

/// As the user is shown it for approval.
impl fmt::Display for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (plugin, sandboxed, {}): {}", self.id, self.code, self.grants)
    }
}

impl fmt::Display for Grants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut allowed = Vec::new();
        for path in &self.read {
            let shown = if path.is_empty() { "the whole project" } else { path };
            allowed.push(format!("read {shown}"));
        }
        if self.state {
            allowed.push("keep state".into());
        }
        if allowed.is_empty() {
            return f.write_str("no files and no state");
        }
        write!(f, "may {}", list(allowed))
    }
}

impl fmt::Display for PluginCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(name) => write!(f, "builtin:{name}"),
            Self::Sha256(digest) => write!(f, "sha256:{digest}"),
        }
    }
}
