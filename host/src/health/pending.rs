//! PLACEHOLDER
pub fn has_open_task(_: &crate::store::Home, _: &crate::store::Scope) -> bool {
    false
}
