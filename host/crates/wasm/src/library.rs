//! The predicates and hooks of packages: the bundled ones, and approved ones kept by their digest.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use style_engine::WorldError;
use style_engine::plugin::{Binary, Plugin, PluginCode, PluginDirs, PluginInspector, Role};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::error_chain;
use wasmtime::component::Component;

use crate::cache::{BUNDLED_VERSION, Cache, LoadError, ProgressCallback, SaveError};
use crate::guest::Guest;
use crate::identify::identify_file;
use crate::sandbox::DEFAULT_TIME_LIMIT;

struct BundledPlugin {
    name: &'static str,
    /// What it has to read in order to work.
    reads: &'static [&'static str],
    bytes: &'static [u8],
}

const BUNDLED: [BundledPlugin; 2] = [
    BundledPlugin {
        name: "branch",
        reads: &[".git/HEAD"],
        bytes: include_bytes!("../prebuilt/branch.wasm"),
    },
    BundledPlugin {
        name: "entropy",
        reads: &[],
        bytes: include_bytes!("../prebuilt/entropy.wasm"),
    },
];

/// Gets the component that a `git+` source names.
pub type Fetcher = fn(&str) -> Result<Binary, Diagnostic>;

/// Loads each plugin once, for itself and all its clones.
///
/// A package that is not installed has no stored plugins. They run only from the library that
/// inspected them when the package was loaded, or from a clone of it.
#[derive(Clone)]
pub struct Library {
    approved_dir: Arc<Path>,
    cache: Cache,
    time_limit: Duration,
    fetcher: Option<Fetcher>,
    /// By their keys in the cache.
    loaded: Arc<Mutex<BTreeMap<String, Component>>>,
}

impl Library {
    pub fn new(dirs: &PluginDirs, may_write_cache: bool) -> Self {
        Self {
            approved_dir: dirs.approved.as_path().into(),
            cache: Cache::new(&dirs.compiled, may_write_cache),
            time_limit: DEFAULT_TIME_LIMIT,
            fetcher: None,
            loaded: Arc::default(),
        }
    }

    /// For another home, with the same limits.
    pub fn in_dirs(&self, dirs: &PluginDirs) -> Self {
        Self::new(dirs, true).with_time_limit(self.time_limit)
    }

    /// Keeps whatever it has to compile.
    pub fn with_writable_cache(mut self) -> Self {
        self.cache.is_writable = true;
        self
    }

    /// Tells of each compile that takes seconds.
    pub fn with_progress(mut self, on_long_compile: ProgressCallback) -> Self {
        self.cache.on_long_compile = Some(on_long_compile);
        self
    }

    /// Lets a package that is being loaded have its components fetched.
    pub fn with_fetcher(self, fetcher: Fetcher) -> Self {
        Self { fetcher: Some(fetcher), ..self }
    }

    /// The processor time for one call of a plugin or codec that it loads.
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    pub(crate) fn cache(&self) -> &Cache {
        &self.cache
    }

    pub(crate) fn time_limit(&self) -> Duration {
        self.time_limit
    }

    pub fn load(&self, code: &PluginCode) -> Result<Guest, LoadError> {
        self.guest(code, None)
    }

    /// For a component that is not stored.
    pub fn load_binary(&self, binary: &Binary) -> Result<Guest, LoadError> {
        self.guest(&PluginCode::Sha256(binary.digest.clone()), Some(binary))
    }

    /// Stores the plugins of a package that the user has approved, ready to run.
    pub fn keep(&self, plugins: &[Plugin], binaries: &[Binary]) -> Result<(), SaveError> {
        for binary in binaries {
            disk::store(&self.path_of(&binary.digest), &binary.bytes)?;
        }
        for plugin in plugins {
            // One that has been lost fails its own rules, and must not hold up other packages.
            if let Ok(component) = self.component(&plugin.code, None) {
                self.cache.save_if_absent(&cache_key(&plugin.code), &component)?;
            }
        }
        Ok(())
    }

    /// Whether the approved copy is there, and whole.
    pub fn has(&self, code: &PluginCode) -> bool {
        self.stored(code).is_ok()
    }

    /// Removes every stored plugin but those with these digests.
    pub fn retain(&self, digests: &BTreeSet<String>) {
        let Ok(files) = fs::read_dir(&self.approved_dir) else { return };
        for file in files.flatten() {
            if let Some(name) = file.file_name().to_str()
                && let Some(digest) = name.strip_suffix(".wasm")
                && !digests.contains(digest)
            {
                tracing::debug!(digest, "removing a plugin that is no longer used");
                fs::remove_file(file.path()).ok();
                self.cache.remove(&cache_key(&PluginCode::Sha256(digest.into())));
            }
        }
    }

    fn guest(&self, code: &PluginCode, given: Option<&Binary>) -> Result<Guest, LoadError> {
        Ok(Guest::new(self.component(code, given)?, self.time_limit))
    }

    fn component(&self, code: &PluginCode, given: Option<&Binary>) -> Result<Component, LoadError> {
        let key = cache_key(code);
        // Held throughout, so that threads do not compile one plugin side by side.
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(component) = loaded.get(&key) {
            return Ok(component.clone());
        }
        let component = match self.cache.precompiled(&key) {
            Some(component) => component,
            None => {
                let binary = self.given_or_stored(code, given)?;
                self.cache.compile(&key, &binary.name, &binary.bytes)?
            }
        };
        loaded.insert(key, component.clone());
        Ok(component)
    }

    fn given_or_stored(
        &self,
        code: &PluginCode,
        given: Option<&Binary>,
    ) -> Result<Binary, LoadError> {
        match given {
            Some(binary) => Ok(binary.clone()),
            None => self.stored(code),
        }
    }

    fn stored(&self, code: &PluginCode) -> Result<Binary, LoadError> {
        match code {
            PluginCode::Builtin(name) => {
                let bundled = BUNDLED.iter().find(|bundled| bundled.name == name);
                Ok(Binary::new(name, bundled.ok_or(LoadError::NotBuiltIn)?.bytes.into()))
            }
            PluginCode::Sha256(digest) => {
                let bytes = fs::read(self.path_of(digest)).unwrap_or_default();
                let binary = Binary::new("a plugin", bytes);
                if binary.digest != *digest {
                    return Err(LoadError::ApprovedCopyLost);
                }
                Ok(binary)
            }
        }
    }

    fn path_of(&self, digest: &str) -> PathBuf {
        self.approved_dir.join(format!("{digest}.wasm"))
    }
}

fn cache_key(code: &PluginCode) -> String {
    match code {
        PluginCode::Builtin(name) => format!("plugin.{name}-{BUNDLED_VERSION}"),
        PluginCode::Sha256(digest) => format!("plugin.{digest}"),
    }
}

impl PluginInspector for Library {
    fn builtins(&self) -> Vec<(&'static str, &'static [&'static str])> {
        BUNDLED.map(|bundled| (bundled.name, bundled.reads)).into()
    }

    fn roles_of(
        &self,
        code: &PluginCode,
        binary: Option<&Binary>,
    ) -> Result<Vec<Role>, Diagnostic> {
        let binary = self.given_or_stored(code, binary).map_err(cannot_load)?;
        let roles = identify_file(&binary.name, &binary.bytes)?.roles;
        if roles.contains(&Role::Codec) {
            let message = format!("`{}` is of the wrong world: it is a codec", binary.name);
            let help = "a package takes predicates and hooks; `style plugin add` takes codecs";
            return Err(Diagnostic::error(Code::PluginWrongWorld, message).help(help));
        }
        let guest = self.guest(code, Some(&binary)).map_err(cannot_load)?;
        guest.verify(&roles).map_err(cannot_load)?;
        Ok(roles)
    }

    fn imports_of(&self, binary: &Binary) -> Vec<String> {
        let info = identify_file(&binary.name, &binary.bytes);
        info.into_iter().flat_map(|info| info.imports).collect()
    }

    fn fetch(&self, source: &str, digest: &str) -> Result<Option<Binary>, Diagnostic> {
        match self.stored(&PluginCode::Sha256(digest.into())) {
            Ok(binary) => Ok(Some(binary)),
            Err(_) => self.fetcher.map(|fetch| fetch(source)).transpose(),
        }
    }

    fn objection(&self, code: &PluginCode, arguments: &str) -> Result<Option<String>, WorldError> {
        let guest = self.load(code).map_err(WorldError::new)?;
        guest.check(arguments).map_err(WorldError::new)
    }
}

fn cannot_load(error: impl Error) -> Diagnostic {
    let message = format!("the plugin cannot be loaded: {}", error_chain(&error));
    Diagnostic::error(Code::PluginFailed, message)
}
