//! `effort.yaml`: the user's own tiers for the words that harnesses use for thinking effort.

use style_engine::Tier;
use style_package::Report;
use style_package::yaml::Node;
use style_text::Vocabulary;
use style_text::diagnostic::{Code, Diagnostic, Span};

use crate::{Home, yaml_file};

const FORMAT: u32 = 1;
const INVALID: Code = Code::Failed;

#[derive(Default)]
pub struct EffortFile(Vec<EffortWord>);

struct EffortWord {
    harness: String,
    word: String,
    /// As it is written. A wrong one matters only when its word comes up.
    tier: String,
    tier_span: Span,
}

impl EffortFile {
    pub fn read(home: &Home) -> Result<Self, Diagnostic> {
        let read = yaml_file::read(&home.effort_file(), INVALID, Self::interpret);
        Ok(read.map_err(with_place)?.unwrap_or_default())
    }

    fn interpret(report: &mut Report, root: &Node) -> Option<Self> {
        yaml_file::check_format_key(report, INVALID, root, FORMAT)?;
        let top = report.record_or_empty(root, &["format", "harnesses"])?;
        let Some(harnesses) = top.get("harnesses") else { return Some(Self::default()) };
        let mut words = Vec::new();
        for harness in &report.map_or_empty(harnesses)?.0 {
            for word in &report.map_or_empty(&harness.node)?.0 {
                words.push(EffortWord {
                    harness: harness.key.clone(),
                    word: word.key.clone(),
                    tier: report.scalar(&word.node)?,
                    tier_span: word.node.span.clone(),
                });
            }
        }
        Some(Self(words))
    }

    pub fn tier_of(&self, harness: &str, word: &str) -> Result<Option<Tier>, Diagnostic> {
        let mut of_harness = self.0.iter().filter(|listed| listed.harness == harness);
        let Some(listed) = of_harness.find(|listed| listed.word.eq_ignore_ascii_case(word)) else {
            return Ok(None);
        };
        let Some(tier) = Tier::from_word(&listed.tier.to_lowercase()) else {
            let error = Diagnostic::error(INVALID, format!("`{}` is not a tier", listed.tier));
            return Err(with_place(error.at(&listed.tier_span)));
        };
        Ok(Some(tier))
    }
}

/// The hook reads this file, and its notice has room for a message alone.
fn with_place(mut error: Diagnostic) -> Diagnostic {
    if let Some(Span { file, line, .. }) = error.span.as_deref() {
        error.message = format!("cannot read {}: {} (line {line})", file.path, error.message);
    }
    error
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tier(content: &str, harness: &str, word: &str) -> Result<Option<Tier>, String> {
        let dir = tempfile::tempdir().unwrap();
        let home = Home::stand_in(dir.path().into(), dir.path().into());
        std::fs::write(home.effort_file(), content).unwrap();
        let tier = EffortFile::read(&home).and_then(|file| file.tier_of(harness, word));
        tier.map_err(|error| error.message.replace(&*dir.path().to_string_lossy(), ""))
    }

    #[test]
    fn a_word_is_found_in_any_case_and_for_its_harness_alone() {
        let file = "\u{feff}format: 1\r\nharnesses:\r\n  a: {Turbo: HIGH, odd: fast}\r\n  b:\r\n";
        assert_eq!(tier(file, "a", "tURBO"), Ok(Some(Tier::High)));
        assert_eq!(tier(file, "b", "turbo"), Ok(None));
        assert_eq!(
            tier(file, "a", "odd"),
            Err("cannot read /effort.yaml: `fast` is not a tier (line 3)".into())
        );
    }

    #[test]
    fn an_unknown_key_or_format_is_an_error_that_names_the_file() {
        for content in ["format: 2\nharnesses: {}", "format: 1\nharness: {}", "harnesses: [a]"] {
            let error = tier(content, "a", "b").unwrap_err();
            assert!(error.starts_with("cannot read /effort.yaml: "), "{error}");
        }
    }
}
