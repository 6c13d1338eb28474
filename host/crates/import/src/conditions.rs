//! Builds our conditions and lists as the values that they are written from.

use serde_json::{Value, json};

pub(crate) fn test(field: &str, operator: &str, pattern: impl Into<Value>) -> Value {
    json!({"field": field, "op": operator, "pattern": pattern.into()})
}

/// One condition for these alternatives, unless there are none.
pub(crate) fn any(mut branches: Vec<Value>) -> Option<Value> {
    if branches.len() > 1 { Some(json!({"any": branches})) } else { branches.pop() }
}

/// A single item is written without brackets.
pub(crate) fn one_or_list(items: &[impl AsRef<str>]) -> Value {
    match items {
        [only] => only.as_ref().into(),
        _ => items.iter().map(AsRef::as_ref).collect(),
    }
}
