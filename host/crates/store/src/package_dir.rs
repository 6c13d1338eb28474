//! Where a package's commands find their files.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{FileSelection, PackageContents, PackageSource};

/// What `STYLE_PACKAGE_DIR` is for one package.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum PackageDir {
    Fixed(PackageSource),
    /// The source for as long as its scripts are the approved ones, and else the approved copy.
    SourceOrCopy {
        source: PackageSource,
        selection: FileSelection,
        scripts_digest: String,
        copy: PathBuf,
    },
}

impl PackageDir {
    pub fn dir(&self, project: &Path) -> Option<PathBuf> {
        match self {
            Self::Fixed(source) => source.dir(project),
            Self::SourceOrCopy { source, selection, scripts_digest, copy } => {
                if let Some(dir) = source.dir(project)
                    && let Ok(scripts) = PackageContents::read_scripts(&dir, selection.clone())
                    && scripts.inventory().scripts_digest() == *scripts_digest
                {
                    return Some(dir);
                }
                tracing::debug!(copy = %copy.display(), "scripts have changed; using the approved copy");
                Some(copy.clone())
            }
        }
    }
}

impl From<PackageSource> for PackageDir {
    fn from(source: PackageSource) -> Self {
        Self::Fixed(source)
    }
}
