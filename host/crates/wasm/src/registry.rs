//! The codecs of this installation. The bundled ones are loaded just as those in the home are.

mod component_file;
mod loaded;
mod summary;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

pub use component_file::ComponentFile;
pub use loaded::LoadedCodec;
use style_engine::harness::{Catalog, Layout, Manifest, Site};
use style_engine::plugin::{PluginDirs, PluginInspector};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Diagnose, error_chain, suggest};
use summary::Summary;

use crate::cache::SaveError;
use crate::codec::{CodecError, CodecSource, UnreadableCodec};
use crate::identify::identify_file;
use crate::library::Library;

/// Why a codec could not be added to the home, or removed from it.
#[derive(Debug, thiserror::Error)]
pub enum RegistryError {
    #[error(transparent)]
    ReadNew(io::Error),
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error(transparent)]
    ReadBack(#[from] UnreadableCodec),
    #[error("the codec is gone")]
    Gone,
    #[error("cannot remove {}", path.display())]
    Remove { path: PathBuf, source: io::Error },
}

impl Diagnose for RegistryError {}

impl RegistryError {
    /// The cause, without the path, which holds the id that the codec has chosen.
    pub fn summary(&self) -> String {
        match self {
            Self::ReadNew(error) => format!("cannot read the codec ({})", error.kind()),
            Self::Write { source, .. } => format!("cannot write the codec ({})", source.kind()),
            Self::ReadBack(error) => error.summary(),
            Self::Gone => self.to_string(),
            Self::Remove { source, .. } => format!("cannot remove the codec ({})", source.kind()),
        }
    }
}

/// Why the file that has a codec's id for its name is not that codec.
#[derive(Debug, thiserror::Error)]
enum UnusableCodec {
    #[error("`{0}` is not a valid codec id")]
    InvalidId(String),
    #[error(transparent)]
    Open(#[from] UnreadableCodec),
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("the {id} codec cannot be loaded")]
    WrongKindOfFile { id: String, source: Box<Diagnostic> },
    #[error(transparent)]
    Failed(CodecError),
    #[error("the codec in {id}.wasm calls itself `{claimed}`")]
    OtherId { id: String, claimed: String },
}

/// Loads each codec when it is first needed.
pub struct Registry {
    /// Where the home keeps the codecs that the user has added.
    added_dir: PathBuf,
    pub library: Library,
    slots: Vec<Slot>,
}

struct Slot {
    id: String,
    is_added: bool,
    codec: OnceCell<Result<LoadedCodec, Diagnostic>>,
}

impl Slot {
    fn summary(&self) -> Option<&'static Summary> {
        if self.is_added { None } else { Summary::of_bundled(&self.id) }
    }
}

impl Registry {
    pub fn new(dirs: &PluginDirs, may_write_cache: bool) -> Self {
        Self::with_library(dirs, Library::new(dirs, may_write_cache))
    }

    pub fn with_library(dirs: &PluginDirs, library: Library) -> Self {
        Self::read(dirs.codecs.clone(), library)
    }

    fn read(added_dir: PathBuf, library: Library) -> Self {
        let mut ids = BTreeMap::from_iter(CodecSource::bundled_ids().map(|id| (id.into(), false)));
        for file in fs::read_dir(&added_dir).into_iter().flatten().flatten() {
            if let Some(name) = file.file_name().to_str()
                && let Some(id) = name.strip_suffix(".wasm")
            {
                ids.insert(id.into(), true);
            }
        }
        let slots =
            ids.into_iter().map(|(id, is_added)| Slot { id, is_added, codec: OnceCell::new() });
        Self { added_dir, library, slots: slots.collect() }
    }

    /// Picks up the codecs that have been added since.
    pub fn refresh(&mut self) {
        *self = Self::read(self.added_dir.clone(), self.library.clone());
    }

    /// This registry as it would be with one more codec.
    pub fn with(&self, codec: LoadedCodec) -> Self {
        let id = codec.manifest.id.clone();
        let mut registry = Self::read(self.added_dir.clone(), self.library.clone());
        registry.slots.retain(|slot| slot.id != id);
        registry.slots.insert(0, Slot { id, is_added: true, codec: Ok(codec).into() });
        registry
    }

    /// By id or alias, in any case.
    pub fn get(&self, name: &str) -> Result<&LoadedCodec, Diagnostic> {
        self.codec_in(self.slot(name)?)
    }

    /// As [`Self::get`], but a bundled codec is not compiled for it.
    pub fn manifest(&self, name: &str) -> Result<&Manifest, Diagnostic> {
        self.manifest_in(self.slot(name)?)
    }

    /// Those of every codec that loads. No bundled one is compiled for it.
    pub fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.slots.iter().filter_map(|slot| self.manifest_in(slot).ok())
    }

    /// Where the harness has its files. A bundled codec is seldom compiled for it.
    pub fn layout(&self, id: &str, site: &Site) -> Result<Layout, Diagnostic> {
        let slot = self.slot(id)?;
        match slot.summary().and_then(|summary| summary.layout(site)) {
            Some(layout) => Ok(layout),
            None => Ok(self.codec_in(slot)?.codec.locate(site)?),
        }
    }

    /// The codecs that can read their harness's transcripts.
    pub fn transcript_readers(&self) -> impl Iterator<Item = &LoadedCodec> {
        let slots = self.slots.iter();
        let likely =
            slots.filter(|slot| slot.summary().is_none_or(|known| known.reads_transcripts));
        let loaded = likely.filter_map(|slot| self.codec_in(slot).ok());
        loaded.filter(|loaded| loaded.codec.reads_transcripts())
    }

    fn manifest_in<'a>(&self, slot: &'a Slot) -> Result<&'a Manifest, Diagnostic> {
        match slot.summary() {
            Some(summary) => Ok(&summary.manifest),
            None => Ok(&self.codec_in(slot)?.manifest),
        }
    }

    fn slot(&self, name: &str) -> Result<&Slot, Diagnostic> {
        let name = name.trim().to_lowercase();
        if let Some(slot) = self.slots.iter().find(|slot| slot.id == name) {
            return Ok(slot);
        }
        for slot in &self.slots {
            if self.manifest_in(slot).is_ok_and(|manifest| manifest.aliases.contains(&name)) {
                return Ok(slot);
            }
        }
        let suggestion = suggest(&name, &self.ids());
        Err(Diagnostic::error(Code::UnknownHarness, format!("unknown harness `{name}`"))
            .help(format!("{suggestion} (`style plugin add FILE` adds a harness)")))
    }

    /// Every codec that loads.
    pub fn all(&self) -> impl Iterator<Item = &LoadedCodec> {
        self.slots.iter().filter_map(|slot| self.codec_in(slot).ok())
    }

    /// Says which name of this codec's would take `--harness` away from another.
    pub fn name_conflict(&self, codec: &LoadedCodec) -> Option<String> {
        let Manifest { id, aliases, .. } = &codec.manifest;
        for slot in self.slots.iter().filter(|slot| slot.id != *id) {
            let Some(other) = self.find(&slot.id) else { continue };
            for name in aliases.iter().chain([id]) {
                if *name == other.id || other.aliases.contains(name) {
                    let owner = &other.id;
                    return Some(format!("the name `{name}` already belongs to the {owner} codec"));
                }
            }
        }
        None
    }

    /// Makes sure that the codec's hook calls will find it precompiled.
    pub fn precompile(&self, loaded: &LoadedCodec) -> Result<(), SaveError> {
        self.library.cache().save_if_absent(loaded.source.key(), loaded.codec.component())
    }

    /// The codec's bytes, whether or not they load.
    pub fn source(&self, id: &str) -> Result<Option<CodecSource>, UnreadableCodec> {
        CodecSource::find(id, &self.added_dir)
    }

    /// Keeps a codec in the home, precompiled, in place of any other of its id.
    pub fn add(&self, loaded: &LoadedCodec) -> Result<(), RegistryError> {
        let id = &loaded.manifest.id;
        let path = CodecSource::path_in(&self.added_dir, id);
        let replaced = self.source(id);
        let bytes = loaded.source.bytes().map_err(RegistryError::ReadNew)?;
        disk::store(&path, &bytes).map_err(|source| RegistryError::Write { path, source })?;

        let cache = self.library.cache();
        if let Ok(Some(replaced)) = replaced
            && replaced.is_added()
        {
            cache.remove(replaced.key());
        }
        let stored = self.source(id)?.ok_or(RegistryError::Gone)?;
        // The state directory is only a cache: a hook can do without it, slowly.
        cache.save_if_absent(stored.key(), loaded.codec.component()).ok();
        if stored.key() != loaded.source.key() {
            cache.remove(loaded.source.key());
        }
        Ok(())
    }

    pub fn remove(&self, added: &CodecSource) -> Result<(), RegistryError> {
        let path = CodecSource::path_in(&self.added_dir, &added.id);
        fs::remove_file(&path).map_err(|source| RegistryError::Remove { path, source })?;
        self.library.cache().remove(added.key());
        tracing::debug!(codec = added.id, "removed a codec");
        Ok(())
    }

    fn codec_in<'a>(&self, slot: &'a Slot) -> Result<&'a LoadedCodec, Diagnostic> {
        let outcome = slot.codec.get_or_init(|| {
            self.load(&slot.id)
                .map_err(|error| Diagnostic::error(Code::CodecFailed, error_chain(&error)))
        });
        outcome.as_ref().map_err(Diagnostic::clone)
    }

    fn load(&self, id: &str) -> Result<LoadedCodec, UnusableCodec> {
        let Some(source) = self.source(id)? else {
            return Err(UnusableCodec::InvalidId(id.into()));
        };
        let (codec, manifest) = match loaded::load_and_describe(&source, &self.library) {
            Ok(described) => described,
            Err(error) => {
                // Wasmtime's own error does not say what kind of file it was given.
                return Err(match identify_file(&format!("{id}.wasm"), &source.bytes()?) {
                    Ok(_) => UnusableCodec::Failed(error),
                    Err(source) => {
                        UnusableCodec::WrongKindOfFile { id: id.into(), source: source.into() }
                    }
                });
            }
        };
        if manifest.id != id {
            return Err(UnusableCodec::OtherId { id: id.into(), claimed: manifest.id });
        }
        Ok(LoadedCodec { source, codec, manifest })
    }
}

impl Catalog for Registry {
    fn ids(&self) -> Vec<&str> {
        self.slots.iter().map(|slot| slot.id.as_str()).collect()
    }

    fn find(&self, name: &str) -> Option<&Manifest> {
        self.manifest(name).ok()
    }

    fn examiner(&self) -> Option<&dyn PluginInspector> {
        Some(&self.library)
    }
}
