//! A cheap test that rules an entry out before it is even loaded, so that a hook's time does not
//! grow with the number of rules. A screen may let too much through, never too little.

use serde::{Deserialize, Serialize};

use super::needles::rarity;
use super::{Condition, EventContext, Field, Rule, Target, Test};

/// Some text that is derived from an event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Haystack {
    Text(Field),
    /// The field's simple commands, as `shell_regex` sees them.
    Commands(Field),
    /// The programs that the shell call runs, each between two line feeds.
    Programs,
    /// `+` if the call touches a file.
    Touches,
}

/// The rule cannot match unless the haystack contains one of the needles.
#[derive(Debug, Clone)]
pub struct Prefilter {
    pub haystack: Haystack,
    pub needles: Vec<String>,
}

impl Prefilter {
    pub fn of(rule: &Rule) -> Option<Self> {
        let touches = matches!(rule.target, Target::File { .. });
        of_all(&rule.when.conditions).or_else(|| {
            touches.then(|| Self { haystack: Haystack::Touches, needles: vec!["+".into()] })
        })
    }
}

fn of_all(conditions: &[Condition]) -> Option<Prefilter> {
    conditions.iter().filter_map(of_one).max_by_key(|screen| rarity(&screen.needles))
}

fn of_one(condition: &Condition) -> Option<Prefilter> {
    let (haystack, needles) = match condition {
        Condition::Field(field, _) if field.is_of_file() || field.is_of_turn() => return None,
        Condition::Field(field, test @ Test::ShellRegex(_)) => {
            (Haystack::Commands(field.clone()), test.needles()?)
        }
        Condition::Field(field, test) => (Haystack::Text(field.clone()), test.needles()?),
        Condition::Command(test) => {
            (Haystack::Programs, test.programs().map(|name| format!("\n{name}\n")).collect())
        }
        Condition::All(parts) => return of_all(parts),
        Condition::Any(parts) => {
            let screens: Vec<Prefilter> = parts.iter().map(of_one).collect::<Option<_>>()?;
            let haystack = screens.first()?.haystack.clone();
            if screens.iter().any(|screen| screen.haystack != haystack) {
                return None;
            }
            (haystack, screens.into_iter().flat_map(|screen| screen.needles).collect())
        }
        Condition::Predicate(_) | Condition::Check(_) | Condition::Not(_) => return None,
    };
    Some(Prefilter { haystack, needles })
}

impl Haystack {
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
            Self::Touches => {
                let touches = cx.touches();
                let mark = if touches.is_empty() { "" } else { "+" };
                touches.uncertain.is_none().then(|| mark.into())
            }
        }
    }
}
