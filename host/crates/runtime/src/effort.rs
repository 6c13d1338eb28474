//! From a harness's word for thinking effort to a tier.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use style_engine::{Effort, Tier};
use style_package::yaml;
use style_store::IndexHeader;
use style_text::{Vocabulary, decode_text};

/// The user's own mapping, by harness and word.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EffortFile {
    format: u32,
    harnesses: BTreeMap<String, BTreeMap<String, String>>,
}

/// The user's file wins over the codec.
pub(crate) fn grade(raw: String, header: &IndexHeader, file: &Path) -> Result<Effort> {
    let guessed = users_tier(&raw, &header.harness, file)
        .with_context(|| format!("cannot read {}", file.display()))?;
    let word = raw.to_lowercase();
    let known = header.settings.efforts.iter().find(|(own, _)| *own == word).map(|(_, tier)| *tier);
    Ok(Effort {
        tier: guessed.or(known).or_else(|| Tier::from_word(&word)),
        approximate: guessed.is_some(),
        raw,
    })
}

fn users_tier(raw: &str, harness: &str, file: &Path) -> Result<Option<Tier>> {
    let Some(bytes) = style_sys::disk::read_if_present(file)? else {
        return Ok(None);
    };
    let text = decode_text(&bytes)?;
    if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
        return Ok(None);
    }
    let parsed: EffortFile = yaml::from_str(&text)?;
    ensure!(parsed.format == 1, "`format` must be 1");
    let mut words = parsed.harnesses.get(harness).into_iter().flatten();
    let tier = words.find(|(word, _)| word.eq_ignore_ascii_case(raw)).map(|(_, tier)| tier);
    tier.map(|tier| {
        Tier::from_word(&tier.to_lowercase()).with_context(|| format!("`{tier}` is not a tier"))
    })
    .transpose()
}
