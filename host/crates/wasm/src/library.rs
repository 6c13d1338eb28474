//! The predicates and hooks of packages: the bundled ones, and approved ones kept by their digest.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use style_engine::plugin::{Binary, Plugin, PluginCode, PluginDirs, PluginInspector, Role};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};

use super::{Cache, Guest, identify_file};
use crate::cache::BUNDLED_VERSION;

/// Each with what it has to read.
const BUNDLED: [(&str, &[&str], &[u8]); 2] = [
    ("branch", &[".git/HEAD"], include_bytes!("../prebuilt/branch.wasm")),
    ("entropy", &[], include_bytes!("../prebuilt/entropy.wasm")),
];

/// What this process has loaded, by key. It is how a package that is not installed gets to run.
static LOADED: Mutex<BTreeMap<String, Guest>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
pub struct Library {
    pub dir: PathBuf,
    pub cache: Cache,
}

impl Library {
    pub fn new(dirs: &PluginDirs, may_write_cache: bool) -> Self {
        Self { dir: dirs.approved.clone(), cache: Cache::new(dirs, may_write_cache) }
    }

    pub fn load(&self, code: &PluginCode) -> Result<Guest> {
        self.load_from(code, None)
    }

    /// For a component that is in no library yet.
    pub fn load_binary(&self, binary: &Binary) -> Result<Guest> {
        self.load_from(&PluginCode::Sha256(binary.digest.clone()), Some(binary))
    }

    fn load_from(&self, code: &PluginCode, binary: Option<&Binary>) -> Result<Guest> {
        let key = key_of(code);
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(guest) = loaded.get(&key) {
            return Ok(guest.clone());
        }
        let compile = || {
            let binary = binary.cloned().map_or_else(|| self.stored(code), Ok)?;
            self.cache.compile(&key, &binary.name, &binary.bytes)
        };
        let guest = Guest::new(self.cache.precompiled(&key).map_or_else(compile, Ok)?);
        Ok(loaded.entry(key).or_insert(guest).clone())
    }

    fn stored(&self, code: &PluginCode) -> Result<Binary> {
        match code {
            PluginCode::Builtin(name) => {
                let bundled = BUNDLED.iter().find(|(known, ..)| known == name);
                Ok(Binary::new(name, bundled.context("it is not built in")?.2.into()))
            }
            PluginCode::Sha256(digest) => {
                let bytes = fs::read(self.path_of(digest)).unwrap_or_default();
                let binary = Binary::new("a plugin", bytes);
                ensure!(
                    binary.digest == *digest,
                    "its approved copy is missing or damaged; run `style sync`"
                );
                Ok(binary)
            }
        }
    }

    fn path_of(&self, digest: &str) -> PathBuf {
        self.dir.join(format!("{digest}.wasm"))
    }

    /// Stores the plugins of a package that the user has approved, ready to run.
    pub fn keep(&self, plugins: &[Plugin], binaries: &[Binary]) -> Result<()> {
        for binary in binaries {
            disk::store(&self.path_of(&binary.digest), &binary.bytes)?;
        }
        for plugin in plugins {
            // One that has been lost fails its own rules, and must not hold up other packages.
            if let Ok(guest) = self.load(&plugin.code) {
                self.cache.keep(&key_of(&plugin.code), guest.component())?;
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
        for file in fs::read_dir(&self.dir).into_iter().flatten().flatten() {
            let name = file.file_name();
            let digest = name.to_str().and_then(|name| name.strip_suffix(".wasm"));
            if let Some(unused) = digest.filter(|digest| !digests.contains(*digest)) {
                fs::remove_file(file.path()).ok();
                self.cache.forget(&key_of(&PluginCode::Sha256(unused.into())));
            }
        }
    }
}

fn key_of(code: &PluginCode) -> String {
    match code {
        PluginCode::Builtin(name) => format!("plugin.{name}-{BUNDLED_VERSION}"),
        PluginCode::Sha256(digest) => format!("plugin.{digest}"),
    }
}

impl PluginInspector for Library {
    fn builtins(&self) -> Vec<(&'static str, &'static [&'static str])> {
        BUNDLED.map(|(name, reads, _)| (name, reads)).into()
    }

    fn roles_of(
        &self,
        code: &PluginCode,
        binary: Option<&Binary>,
    ) -> Result<Vec<Role>, Diagnostic> {
        let failed = |error| {
            Diagnostic::error(Code::PluginFailed, format!("the plugin cannot be loaded: {error:#}"))
        };
        let binary = binary.cloned().map_or_else(|| self.stored(code), Ok).map_err(failed)?;
        let roles = identify_file(&binary.name, &binary.bytes)?.roles;
        if roles.contains(&Role::Codec) {
            let message = format!("`{}` is of the wrong world: it is a codec", binary.name);
            let help = "a package takes predicates and hooks; `style plugin add` takes codecs";
            return Err(Diagnostic::error(Code::PluginWrongWorld, message).help(help));
        }
        let guest = self.load_from(code, Some(&binary)).map_err(failed)?;
        roles.iter().try_for_each(|role| guest.verify(*role)).map_err(failed)?;
        Ok(roles)
    }

    fn objection(
        &self,
        code: &PluginCode,
        arguments: &str,
    ) -> Result<Option<String>, style_engine::WorldError> {
        let checked = self.load(code).and_then(|guest| guest.check(arguments));
        checked.map_err(style_engine::WorldError::new)
    }
}
