//! Why a codec was of no use.

use std::path::PathBuf;

use style_engine::WorldError;
use style_text::{Diagnose, excerpt};

use super::ManifestError;
use crate::cache::LoadError;
use crate::sandbox::GuestError;

/// `id` is the codec's.
#[derive(Debug, thiserror::Error)]
pub enum CodecError {
    #[error("the {id} codec cannot be loaded")]
    Load { id: String, source: LoadError },
    #[error("the {id} codec failed")]
    Call { id: String, source: GuestError },
    #[error("the {id} codec's manifest is wrong")]
    Manifest { id: String, source: ManifestError },
    #[error("the {id} codec names {}, which its manifest does not declare", path.display())]
    UndeclaredPath { id: String, path: PathBuf },
    #[error("the {id} codec asked to read {}, which its manifest does not declare", excerpt(path))]
    UndeclaredRead { id: String, path: String },
    #[error(
        "the {id} codec asked to run its harness with {}{}, which its manifest does not declare",
        excerpt(&args.join(" ")),
        if *has_input { " and input" } else { "" }
    )]
    UndeclaredRun { id: String, args: Vec<String>, has_input: bool },
    #[error("the codec made more than {limit} requests for `{topic}`")]
    TooManyRequests { limit: usize, topic: String },
    #[error("the {id} codec spelled a setting wrongly")]
    BadSetting { id: String },
    #[error("the {id} codec spelled a hook wrongly")]
    BadHookEntry { id: String, source: serde_json::Error },
    #[error(
        "the {id} codec spelled a hook so that its command cannot be found again; \
         one of the entry's strings must hold the command, quoted for a shell at most"
    )]
    CommandHidden { id: String },
    #[error("the {id} codec gave a hook no place")]
    HookWithoutPlace { id: String },
    #[error("the {id} codec wants to remember more than 64 KiB")]
    MemoryTooLarge { id: String },
}

impl Diagnose for CodecError {}

impl From<CodecError> for WorldError {
    fn from(error: CodecError) -> Self {
        let summary = error.summary();
        Self::new(error).with_summary(summary)
    }
}

impl CodecError {
    /// The codec's id and the cause, without any text that the codec has chosen.
    pub fn summary(&self) -> String {
        match self {
            Self::Load { source, .. } => format!("{self}: {}", source.summary()),
            Self::Call { source, .. } => format!("{self}: {}", source.summary()),
            Self::UndeclaredPath { id, .. } => {
                format!("the {id} codec names a path that its manifest does not declare")
            }
            Self::UndeclaredRead { id, .. } => {
                format!("the {id} codec asked for a read that its manifest does not declare")
            }
            Self::UndeclaredRun { id, .. } => {
                format!("the {id} codec asked for a run that its manifest does not declare")
            }
            Self::Manifest { .. }
            | Self::TooManyRequests { .. }
            | Self::BadSetting { .. }
            | Self::BadHookEntry { .. }
            | Self::CommandHidden { .. }
            | Self::HookWithoutPlace { .. }
            | Self::MemoryTooLarge { .. } => self.to_string(),
        }
    }
}
