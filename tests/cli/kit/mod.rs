//! `style plugin add`, `remove`, `list`, `inspect` and `test`.

mod conformance;
mod health;
mod identify;
mod manage;
mod pins;

use std::fs;

use crate::support::repo;

pub(crate) const GEMINI: &str = "plugins/prebuilt/gemini-cli.wasm";
const TOY: &str = "fixtures/components/toy.wasm";

pub(crate) const ODD: &str = "fixtures/components/odd.wasm";

pub(crate) fn component(path: &str) -> Vec<u8> {
    fs::read(repo(path)).unwrap()
}

/// A component in which each `from` has become `to`, a text of the same length.
#[track_caller]
pub(crate) fn patched(path: &str, from: &str, to: &str) -> Vec<u8> {
    let mut bytes = component(path);
    let places = Vec::from_iter(memchr::memmem::find_iter(&bytes, from));
    assert!(!places.is_empty(), "{path} does not hold {from}");
    for at in places {
        bytes[at..at + from.len()].copy_from_slice(to.as_bytes());
    }
    bytes
}
