//! The usual sets of what a reply can carry. `EITHER` has both context and a refusal.

pub const NOTICE: &str = "system-message";
pub const CONTEXT: &str = "system-message add-context";
pub const REFUSAL: &str = "system-message deny";
pub const EITHER: &str = "system-message add-context deny";
