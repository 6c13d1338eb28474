//! PLACEHOLDER

use anyhow::Result;

use super::Runtime;
use crate::engine::{Event, Words, World};

pub fn new_words(_: &Runtime, event: &Event, _: &dyn World) -> Result<Words> {
    Ok(Words { text: event.assistant_text.clone(), thinking: None })
}
