//! The codec for Cursor, from its documentation.

mod cases;
mod harness;
mod wire;

struct Cursor;

style_sdk::export_codec!(Cursor);
style_sdk::export_cases!(Cursor);
