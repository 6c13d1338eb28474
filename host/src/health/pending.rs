//! PLACEHOLDER for functions of `install` and `gate`.
use crate::store::{Home, Lock, Scope};
use std::path::{Path, PathBuf};
#[derive(Default)]
pub struct Drift {
    pub project_file: bool,
    pub packages: Vec<String>,
    pub in_project: Vec<String>,
    pub updatable: Vec<String>,
    pub watched: Vec<PathBuf>,
}
pub fn drift(_: &Lock, _: Option<&Path>) -> Drift {
    Drift::default()
}
pub fn is_interrupted(_: &Home) -> bool {
    false
}
pub fn has_open_task(_: &Home, _: &Scope) -> bool {
    false
}
pub fn damaged_copies(_: &Home, _: &Scope, _: &Lock) -> Vec<crate::diagnostic::Diagnostic> {
    Vec::new()
}
