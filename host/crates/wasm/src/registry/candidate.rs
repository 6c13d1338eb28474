//! A component that the user has pointed at, and that is not installed.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use style_engine::harness::Catalog;
use style_engine::plugin::{Binary, Role};
use style_engine::{Kind, Tier, Unit};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Vocabulary, excerpt, is_package_name, suggest};

use super::{CodecSource, LoadedCodec, Registry};
use crate::identify::about_file;
use crate::{Codec, ComponentInfo, identify_file};

const MAX_BYTES: u64 = 64 << 20;
const CAPABILITIES: [&str; 4] = ["add-context", "system-message", "deny", "ask"];

pub struct Candidate {
    pub binary: Binary,
    pub identity: ComponentInfo,
}

impl Candidate {
    /// The file's bytes, whatever they are.
    pub fn read(path: &Path) -> Result<Binary, Diagnostic> {
        let name = path.to_string_lossy();
        let unreadable =
            |error| Diagnostic::error(Code::FileNotFound, format!("cannot read `{name}`: {error}"));
        let mut file = disk::open_regular(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > MAX_BYTES {
            let message = format!("`{name}` is larger than {} MiB", MAX_BYTES >> 20);
            return Err(Diagnostic::error(Code::FileTooLarge, message));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(Binary::new(&name, bytes))
    }

    pub fn new(binary: Binary) -> Result<Self, Diagnostic> {
        Ok(Self { identity: identify_file(&binary.name, &binary.bytes)?, binary })
    }

    pub fn is_codec(&self) -> bool {
        self.identity.roles.contains(&Role::Codec)
    }

    /// Compiles it, and has it describe itself.
    pub fn load_codec(&self, registry: &Registry) -> Result<LoadedCodec, Diagnostic> {
        let name = &self.binary.name;
        self.identity.require(Role::Codec).map_err(|why| {
            about_file(name, why).help("a package names such a plugin under `plugins`")
        })?;
        self.describe(registry)
            .map_err(|error| Diagnostic::error(Code::CodecFailed, format!("`{name}`: {error:#}")))
    }

    fn describe(&self, registry: &Registry) -> Result<LoadedCodec> {
        // Until it has told its id, it goes by its file's name, which is usually the same.
        let stem = Path::new(&self.binary.name).file_stem().and_then(|stem| stem.to_str());
        let name = stem.filter(|stem| is_package_name(stem)).unwrap_or("given");
        let source = CodecSource::of_bytes(name, self.binary.bytes.to_vec());
        let codec = Codec::load(&source, &registry.library.cache)?;
        let manifest = codec.describe()?;
        let id = &manifest.id;
        ensure!(
            is_package_name(id) && id != "auto",
            "its id, {}, must be up to 64 lower-case letters, digits and hyphens, and not `auto`",
            excerpt(id)
        );
        Ok(LoadedCodec { source, codec, manifest })
    }
}

impl Registry {
    /// A name of this codec's that would take `--harness` away from another.
    pub fn clash(&self, known: &LoadedCodec) -> Option<String> {
        let id = &known.manifest.id;
        let others = self.ids().into_iter().filter(|other| other != id);
        others.filter_map(|other| self.find(other)).find_map(|other| {
            let mut names = known.manifest.aliases.iter().chain([id]);
            let name = names.find(|name| **name == other.id || other.aliases.contains(name))?;
            Some(format!("the name `{name}` already belongs to the {} codec", other.id))
        })
    }
}

impl LoadedCodec {
    /// The words of its manifest that the host would ignore, each with a hint.
    pub fn unknown_words(&self) -> Result<Vec<String>> {
        let manifest = self.codec.raw_manifest()?;
        let events = || manifest.events.iter();
        let places: [(Vec<&String>, Vec<&str>); 4] = [
            (events().map(|event| &event.kind).collect(), Kind::words()),
            (events().flat_map(|event| &event.capabilities).collect(), CAPABILITIES.into()),
            (manifest.efforts.iter().map(|(_, tier)| tier).collect(), Tier::words()),
            (vec![&manifest.context_unit], Unit::words()),
        ];
        let mut found = Vec::new();
        for (words, known) in places {
            let unknown = words.into_iter().filter(|word| !known.contains(&word.as_str()));
            found.extend(
                unknown.map(|word| format!("{} ({})", excerpt(word), suggest(word, &known))),
            );
        }
        found.dedup();
        Ok(found)
    }
}
