//! Text that every layer handles: escaping, pieces of messages, closed sets of words, diagnostics.
//!
//! It does no I/O, and knows nothing of rules or harnesses.

mod code;
mod decode;
pub mod diagnostic;
pub mod diff;
mod error;
mod escape;
mod identifier;
mod prose;
pub mod secrets;
mod vocabulary;

pub use decode::{DecodeError, decode_text, without_bom};
pub use error::{Diagnose, error_chain};
pub use escape::{
    displayable, inert_json, is_invisible, json_string, printable, shell_word, single_quoted,
};
pub use identifier::{is_identifier, is_package_name};
pub use prose::{close_match, counted, excerpt, head, list, shortened, suggest, tail};
pub use vocabulary::Vocabulary;
