//! A component that the user has pointed at, and that is not installed.

use std::io::{self, Read};
use std::path::Path;

use style_engine::plugin::{Binary, Role};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{error_chain, excerpt, is_package_name};

use super::Registry;
use super::loaded::{LoadedCodec, load_and_describe};
use crate::codec::CodecSource;
use crate::identify::{ComponentInfo, about_file, identify_file};

const MAX_BYTES: u64 = 64 << 20;

pub struct ComponentFile {
    pub binary: Binary,
    pub info: ComponentInfo,
}

impl ComponentFile {
    /// The file's bytes, whatever they are.
    pub fn read(path: &Path) -> Result<Binary, Diagnostic> {
        let name = path.to_string_lossy();
        match read_unless_too_large(path) {
            Ok(Some(bytes)) => Ok(Binary::new(&name, bytes)),
            Ok(None) => {
                let message = format!("`{name}` is larger than {} MiB", MAX_BYTES >> 20);
                Err(Diagnostic::error(Code::FileTooLarge, message))
            }
            Err(error) => {
                Err(Diagnostic::error(Code::FileNotFound, format!("cannot read `{name}`: {error}")))
            }
        }
    }

    pub fn new(binary: Binary) -> Result<Self, Diagnostic> {
        Ok(Self { info: identify_file(&binary.name, &binary.bytes)?, binary })
    }

    pub fn is_codec(&self) -> bool {
        self.info.roles.contains(&Role::Codec)
    }

    /// Compiles it, and has it describe itself.
    pub fn load_codec(&self, registry: &Registry) -> Result<LoadedCodec, Diagnostic> {
        if let Err(wrong_role) = self.info.require(Role::Codec) {
            return Err(about_file(&self.binary.name, wrong_role)
                .help("a package names such a plugin under `plugins`"));
        }
        let source = CodecSource::of_bytes(self.provisional_id(), self.binary.bytes.to_vec());
        let (codec, manifest) = load_and_describe(&source, &registry.library)
            .map_err(|error| self.codec_failed(error_chain(&error)))?;
        if !is_package_name(&manifest.id) || manifest.id == "auto" {
            return Err(self.codec_failed(format!(
                "its id, {}, must be up to 64 lower-case letters, digits and hyphens, and not `auto`",
                excerpt(&manifest.id)
            )));
        }
        Ok(LoadedCodec { source, codec, manifest })
    }

    /// Until a codec has told its id, it goes by its file's name, which is usually the same.
    fn provisional_id(&self) -> &str {
        let stem = Path::new(&self.binary.name).file_stem().and_then(|stem| stem.to_str());
        stem.filter(|stem| is_package_name(stem)).unwrap_or("given")
    }

    fn codec_failed(&self, why: String) -> Diagnostic {
        about_file(&self.binary.name, Diagnostic::error(Code::CodecFailed, why))
    }
}

fn read_unless_too_large(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut file = disk::open_regular(path)?;
    if file.metadata()?.len() > MAX_BYTES {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}
