//! PLACEHOLDER

use serde::{Deserialize, Serialize};

use super::{Disk, Touch};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AstPattern(String);

impl AstPattern {
    pub fn new(source: &str) -> Result<Self, String> {
        Ok(Self(source.into()))
    }

    pub fn source(&self) -> &str {
        &self.0
    }

    /// `None` where the added text, or the file's language, is not known.
    pub(super) fn is_added_to(&self, _: &Touch, _: &dyn Disk) -> Result<Option<bool>, String> {
        todo!()
    }
}
