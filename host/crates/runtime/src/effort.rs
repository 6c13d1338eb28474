//! From a harness's word for thinking effort to a tier.

use style_engine::{Effort, Tier};
use style_store::{EffortFile, Home, IndexHeader};
use style_text::Vocabulary;
use style_text::diagnostic::Diagnostic;

/// The user's `effort.yaml` wins over the codec.
pub(crate) fn grade(raw: String, header: &IndexHeader, home: &Home) -> Result<Effort, Diagnostic> {
    let users_tier = EffortFile::read(home)?.tier_of(&header.harness, &raw)?;
    let word = raw.to_lowercase();
    let mut declared = header.settings.efforts.iter();
    let codecs_tier = declared.find(|(name, _)| *name == word).map(|(_, tier)| *tier);
    Ok(Effort {
        tier: users_tier.or(codecs_tier).or(Tier::from_word(&word)),
        approximate: users_tier.is_some(),
        raw,
    })
}
