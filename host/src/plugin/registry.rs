//! The codecs of this installation: the bundled ones, and those in the home. All take one road.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::{Codec, Library};
use crate::diagnostic::Diagnostic;
use crate::harness::{Catalog, Manifest};
use crate::text::suggest;

macro_rules! bundled {
    ($($id:literal),+) => {
        &[$(($id, include_bytes!(concat!("../../../plugins/prebuilt/", $id, ".wasm")))),+]
    };
}

const BUNDLED: &[(&str, &[u8])] = bundled!("claude-code", "codex");

/// A component's bytes, under a key that changes when they or this build do.
pub struct Source {
    pub id: String,
    key: String,
    bytes: Cow<'static, [u8]>,
}

impl Source {
    /// `added` is the directory of the home's own codecs, which take precedence.
    pub fn find(id: &str, added: &Path) -> Result<Option<Self>> {
        if !crate::package::is_package_name(id) {
            return Ok(None);
        }
        let path = added.join(format!("{id}.wasm"));
        let mut key = Self::key_prefix(id);
        let bytes = if path.exists() {
            let bytes =
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            key += &format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&bytes));
            Some(Cow::Owned(bytes))
        } else {
            key += "bundled";
            BUNDLED.iter().find(|(known, _)| *known == id).map(|(_, bytes)| Cow::Borrowed(*bytes))
        };
        Ok(bytes.map(|bytes| Self { id: id.into(), key, bytes }))
    }

    /// What the keys of all codecs with this id start with, in this build.
    pub fn key_prefix(id: &str) -> String {
        format!("{id}-{}-", crate::BUILD)
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// A codec that has described itself.
pub struct Known {
    pub source: Source,
    pub codec: Codec,
    pub manifest: Manifest,
}

/// Loads each codec when it is first needed.
pub struct Registry {
    added: PathBuf,
    pub library: Library,
    slots: Vec<(String, OnceCell<Result<Known, String>>)>,
}

impl Registry {
    pub fn new(added: PathBuf, library: Library) -> Self {
        let files = fs::read_dir(&added).into_iter().flatten().flatten();
        let own = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".wasm")?.to_owned()));
        let mut ids: Vec<String> = BUNDLED.iter().map(|(id, _)| (*id).into()).chain(own).collect();
        ids.sort();
        ids.dedup();
        let slots = ids.into_iter().map(|id| (id, OnceCell::new())).collect();
        Self { added, library, slots }
    }

    /// By id or alias, in any case.
    pub fn get(&self, name: &str) -> Result<&Known> {
        let name = name.trim().to_lowercase();
        if let Some((id, slot)) = self.slots.iter().find(|(id, _)| *id == name) {
            let loaded = slot.get_or_init(|| self.load(id).map_err(|error| format!("{error:#}")));
            return loaded.as_ref().map_err(|why| Diagnostic::error("codec-failed", why).into());
        }
        self.all().find(|known| known.manifest.aliases.contains(&name)).ok_or_else(|| {
            let unknown = Diagnostic::error("unknown-harness", format!("unknown harness `{name}`"));
            unknown.help(suggest(&name, &self.ids())).into()
        })
    }

    /// Every codec that loads.
    pub fn all(&self) -> impl Iterator<Item = &Known> {
        self.slots.iter().filter_map(|(id, _)| self.get(id).ok())
    }

    /// Makes sure that the codec's hook calls will find it precompiled.
    pub fn precompile(&self, known: &Known) -> Result<()> {
        self.library.cache.keep(known.source.key(), known.codec.component())
    }

    fn load(&self, id: &str) -> Result<Known> {
        let source = Source::find(id, &self.added)?
            .ok_or_else(|| anyhow!("`{id}` is not a valid codec id"))?;
        let codec = Codec::load(&source, &self.library.cache)?;
        let manifest = codec.describe()?;
        ensure!(manifest.id == id, "the codec in {id}.wasm calls itself `{}`", manifest.id);
        Ok(Known { source, codec, manifest })
    }
}

impl Catalog for Registry {
    fn ids(&self) -> Vec<&str> {
        self.slots.iter().map(|(id, _)| id.as_str()).collect()
    }

    fn find(&self, name: &str) -> Option<&Manifest> {
        self.get(name).ok().map(|known| &known.manifest)
    }

    fn examiner(&self) -> Option<&dyn crate::package::Examiner> {
        Some(&self.library)
    }
}
