//! PLACEHOLDER

use super::Runtime;
use crate::engine::{Cap, Capabilities, Outcome, Subject};

pub fn around(
    runtime: &Runtime,
    _: &Subject,
    _: Capabilities,
    rules: impl FnOnce(Cap) -> Outcome,
) -> Outcome {
    rules(runtime.index.header.traits.cap)
}
