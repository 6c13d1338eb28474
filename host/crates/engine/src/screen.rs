//! A cheap test that rules an entry out before it is even loaded, so that a hook's time does not
//! grow with the number of rules. A screen may let too much through, never too little.

use serde::{Deserialize, Serialize};

use super::literals::rarity;
use super::{Condition, EventContext, Field, Rule, Target, Test};

/// Some text that is derived from an event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PrefilterText {
    Text(Field),
    /// The field's simple commands, as `shell_regex` sees them.
    Commands(Field),
    /// The programs that the shell call runs, each between two line feeds.
    Programs,
    /// `+` if the call touches a file.
    TouchedFiles,
}

/// The rule cannot match unless the haystack contains one of the needles.
#[derive(Debug, Clone)]
pub struct Prefilter {
    pub source: PrefilterText,
    pub literals: Vec<String>,
}

impl Prefilter {
    pub fn of(rule: &Rule) -> Option<Self> {
        let touches = matches!(rule.target, Target::File { .. });
        of_all(&rule.when.conditions).or_else(|| {
            touches
                .then(|| Self { source: PrefilterText::TouchedFiles, literals: vec!["+".into()] })
        })
    }
}

fn of_all(conditions: &[Condition]) -> Option<Prefilter> {
    conditions.iter().filter_map(of_one).max_by_key(|screen| rarity(&screen.literals))
}

fn of_one(condition: &Condition) -> Option<Prefilter> {
    let (source, literals) = match condition {
        Condition::Field(field, _) if field.is_of_file() || field.is_of_turn() => return None,
        Condition::Field(field, test @ Test::ShellRegex(_)) => {
            (PrefilterText::Commands(field.clone()), test.required_literals()?)
        }
        Condition::Field(field, test) => {
            (PrefilterText::Text(field.clone()), test.required_literals()?)
        }
        Condition::Command(test) => {
            (PrefilterText::Programs, test.programs().map(|name| format!("\n{name}\n")).collect())
        }
        Condition::All(parts) => return of_all(parts),
        Condition::Any(parts) => {
            let screens: Vec<Prefilter> = parts.iter().map(of_one).collect::<Option<_>>()?;
            let source = screens.first()?.source.clone();
            if screens.iter().any(|screen| screen.source != source) {
                return None;
            }
            (source, screens.into_iter().flat_map(|screen| screen.literals).collect())
        }
        Condition::Predicate(_) | Condition::Check(_) | Condition::Not(_) => return None,
    };
    Some(Prefilter { source, literals })
}

impl PrefilterText {
    /// `None` when the text is in doubt: then the rules must see the event for themselves.
    pub fn text(&self, cx: &EventContext) -> Option<String> {
        match self {
            Self::Text(field) => Some(cx.value(field, None).ok()?.unwrap_or_default().into()),
            Self::Commands(field) => {
                let script = cx.read_script(&cx.value(field, None).ok()?.unwrap_or_default());
                script.is_spelled_out().then(|| script.lines().join("\n"))
            }
            Self::Programs => {
                let Some(script) = cx.script() else {
                    return Some(String::new());
                };
                let commands = script.analysis.commands.iter();
                let programs = commands.map(|command| format!("\n{}\n", command.program()));
                script.analysis.incomplete.is_none().then(|| programs.collect())
            }
            Self::TouchedFiles => {
                let touches = cx.touched_files();
                let mark = if touches.is_empty() { "" } else { "+" };
                touches.incomplete.is_none().then(|| mark.into())
            }
        }
    }
}
