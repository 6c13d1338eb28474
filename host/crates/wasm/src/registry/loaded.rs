//! A codec that has described itself.

use style_engine::harness::Manifest;
use style_engine::{Kind, Tier, Unit};
use style_text::{Vocabulary, excerpt, suggest};

use crate::codec::{Codec, CodecError, CodecSource};
use crate::convert::CAPABILITIES;
use crate::library::Library;

pub struct LoadedCodec {
    pub source: CodecSource,
    pub codec: Codec,
    pub manifest: Manifest,
}

pub(super) fn load_and_describe(
    source: &CodecSource,
    library: &Library,
) -> Result<(Codec, Manifest), CodecError> {
    let codec = Codec::load(source, library)?;
    let manifest = codec.describe()?;
    Ok((codec, manifest))
}

impl LoadedCodec {
    /// The words of its manifest that the host would ignore, each with a hint.
    pub fn unknown_words(&self) -> Result<Vec<String>, CodecError> {
        let manifest = self.codec.raw_manifest()?;
        let kinds = manifest.events.iter().map(|event| &event.kind);
        let capabilities = manifest.events.iter().flat_map(|event| &event.capabilities);
        let tiers = manifest.efforts.iter().map(|(_, tier)| tier);

        let mut unknown = unknown_among(kinds, &Kind::words());
        unknown.extend(unknown_among(capabilities, &CAPABILITIES));
        unknown.extend(unknown_among(tiers, &Tier::words()));
        unknown.extend(unknown_among([&manifest.context_unit], &Unit::words()));
        unknown.dedup();
        Ok(unknown)
    }
}

fn unknown_among<'a>(words: impl IntoIterator<Item = &'a String>, known: &[&str]) -> Vec<String> {
    words
        .into_iter()
        .filter(|word| !known.contains(&word.as_str()))
        .map(|word| format!("{} ({})", excerpt(word), suggest(word, known)))
        .collect()
}
