//! Native hooks: commands and plugins on a harness's own events.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use style_text::diagnostic::Span;

use crate::Fallback;

#[derive(Debug)]
pub struct NativeHook {
    pub id: String,
    pub enabled: bool,
    pub priority: f64,
    pub fallback: Fallback,
    /// By harness id.
    pub mappings: BTreeMap<String, NativeMapping>,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NativeMapping {
    pub event: String,
    pub matcher: Option<String>,
    pub handler: Handler,
    pub timeout_seconds: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Handler {
    Command(String),
    /// With its id.
    Plugin(String),
}

impl Handler {
    pub(crate) fn command(&self) -> Option<&str> {
        match self {
            Self::Command(command) => Some(command),
            Self::Plugin(_) => None,
        }
    }
}
