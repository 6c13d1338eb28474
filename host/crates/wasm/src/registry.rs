//! The codecs of this installation: the bundled ones, and those in the home. All take one road.

mod candidate;
mod source;

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
pub use candidate::Candidate;
pub use source::CodecSource;
use style_engine::harness::{Catalog, Manifest};
use style_engine::plugin::PluginDirs;
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::suggest;

use super::{Codec, Library, identify_file};

/// A codec that has described itself.
pub struct LoadedCodec {
    pub source: CodecSource,
    pub codec: Codec,
    pub manifest: Manifest,
}

/// For a codec that was loaded without a registry.
pub fn manifest_of(codec: &Codec) -> Result<Manifest> {
    codec.describe()
}

/// Loads each codec when it is first needed.
pub struct Registry {
    added: PathBuf,
    pub library: Library,
    slots: Vec<(String, OnceCell<Result<LoadedCodec, String>>)>,
}

impl Registry {
    pub fn new(dirs: &PluginDirs, may_write_cache: bool) -> Self {
        Self::read(dirs.codecs.clone(), Library::new(dirs, may_write_cache))
    }

    fn read(added: PathBuf, library: Library) -> Self {
        let files = fs::read_dir(&added).into_iter().flatten().flatten();
        let own = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".wasm")?.to_owned()));
        let mut ids: Vec<String> =
            CodecSource::bundled_ids().map(String::from).chain(own).collect();
        ids.sort();
        ids.dedup();
        let slots = ids.into_iter().map(|id| (id, OnceCell::new())).collect();
        Self { added, library, slots }
    }

    /// This registry as it would be with one more codec.
    pub fn with(&self, known: LoadedCodec) -> Self {
        let mut registry = Self::read(self.added.clone(), self.library.clone());
        registry.slots.retain(|(id, _)| *id != known.manifest.id);
        registry.slots.insert(0, (known.manifest.id.clone(), Ok(known).into()));
        registry
    }

    /// By id or alias, in any case.
    pub fn get(&self, name: &str) -> Result<&LoadedCodec> {
        let name = name.trim().to_lowercase();
        if let Some((id, slot)) = self.slots.iter().find(|(id, _)| *id == name) {
            let loaded = slot.get_or_init(|| self.load(id).map_err(|error| format!("{error:#}")));
            return loaded.as_ref().map_err(|why| Diagnostic::error(Code::CodecFailed, why).into());
        }
        self.all().find(|known| known.manifest.aliases.contains(&name)).ok_or_else(|| {
            let unknown =
                Diagnostic::error(Code::UnknownHarness, format!("unknown harness `{name}`"));
            let help = suggest(&name, &self.ids());
            unknown.help(format!("{help} (`style plugin add FILE` adds a harness)")).into()
        })
    }

    /// Every codec that loads.
    pub fn all(&self) -> impl Iterator<Item = &LoadedCodec> {
        self.slots.iter().filter_map(|(id, _)| self.get(id).ok())
    }

    /// Makes sure that the codec's hook calls will find it precompiled.
    pub fn precompile(&self, known: &LoadedCodec) -> Result<()> {
        self.library.cache.keep(known.source.key(), known.codec.component())
    }

    /// The codec's bytes, whether or not they load.
    pub fn source(&self, id: &str) -> Result<Option<CodecSource>> {
        CodecSource::find(id, &self.added)
    }

    /// Keeps a codec in the home, precompiled, in place of any other of its id.
    pub fn add(&self, known: &LoadedCodec) -> Result<()> {
        let id = &known.manifest.id;
        let path = CodecSource::path_in(&self.added, id);
        let replaced = self.source(id).ok().flatten().filter(CodecSource::is_added);
        disk::store(&path, &known.source.bytes()?)
            .with_context(|| format!("cannot write {}", path.display()))?;
        replaced.inspect(|replaced| self.library.cache.forget(replaced.key()));
        let stored = self.source(id)?.context("the codec is gone")?;
        // The state directory is only a cache: a hook can do without it, slowly.
        self.library.cache.keep(stored.key(), known.codec.component()).ok();
        if stored.key() != known.source.key() {
            self.library.cache.forget(known.source.key());
        }
        Ok(())
    }

    pub fn remove(&self, added: &CodecSource) -> Result<()> {
        let path = CodecSource::path_in(&self.added, &added.id);
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        self.library.cache.forget(added.key());
        Ok(())
    }

    fn load(&self, id: &str) -> Result<LoadedCodec> {
        let source = self.source(id)?.ok_or_else(|| anyhow!("`{id}` is not a valid codec id"))?;
        let described = Codec::load(&source, &self.library.cache)
            .and_then(|codec| Ok((codec.describe()?, codec)));
        // The engine's own error does not say what kind of file it was given.
        let (manifest, codec) = described.or_else(|error| {
            identify_file(&format!("{id}.wasm"), &source.bytes()?)
                .with_context(|| format!("the {id} codec cannot be loaded"))?;
            Err(error)
        })?;
        ensure!(manifest.id == id, "the codec in {id}.wasm calls itself `{}`", manifest.id);
        Ok(LoadedCodec { source, codec, manifest })
    }
}

impl Catalog for Registry {
    fn ids(&self) -> Vec<&str> {
        self.slots.iter().map(|(id, _)| id.as_str()).collect()
    }

    fn find(&self, name: &str) -> Option<&Manifest> {
        self.get(name).ok().map(|known| &known.manifest)
    }

    fn examiner(&self) -> Option<&dyn style_engine::plugin::PluginInspector> {
        Some(&self.library)
    }
}
