//! The codec for pi.

mod cases;
mod harness;
mod wire;

struct Pi;

style_sdk::export_codec!(Pi);
style_sdk::export_cases!(Pi);
