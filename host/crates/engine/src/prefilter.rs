//! A cheap test that rules an entry out before it is even loaded, so that a hook's time does not
//! grow with the number of rules. A prefilter may let too much through, never too little.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use style_shell::Analysis;

use crate::file_search::required_by_paths;
use crate::literals::selectivity;
use crate::{Action, Condition, EventContext, Field, Rule, Target, Test};

/// All of [`PrefilterText::TouchedFiles`], for a call that touches a file.
const TOUCHES_A_FILE: &str = "+";

/// The rule cannot match unless the text of `source` contains one of the literals.
#[derive(Debug, Clone)]
pub struct Prefilter {
    pub source: PrefilterText,
    pub literals: Vec<String>,
}

/// Some text that is derived from an event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PrefilterText {
    Text(Field),
    /// The field's simple commands, as `shell_regex` sees them.
    Commands(Field),
    /// The programs that the shell call may run, and the fields that tell of its effects if it has
    /// any, each between two line feeds.
    Programs,
    /// A mark if the call touches a file.
    TouchedFiles,
    /// The paths of the files whose content the call exposes.
    ExposedFiles,
}

impl Prefilter {
    pub fn of(rule: &Rule) -> Option<Self> {
        // An approval tests its conditions on one command at a time, and not on the call's text.
        if rule.action == Action::Allow {
            let of_conditions = Self::of_all(&rule.when.conditions);
            return of_conditions.filter(|prefilter| prefilter.source == PrefilterText::Programs);
        }
        if let Target::File { paths, .. } = &rule.target
            && rule.is_about_exposure()
        {
            let literals = required_by_paths(paths).unwrap_or(vec!["/".into()]);
            return Some(Self { source: PrefilterText::ExposedFiles, literals });
        }
        let of_conditions = Self::of_all(&rule.when.conditions);
        if of_conditions.is_none() && matches!(rule.target, Target::File { .. }) {
            let literals = vec![TOUCHES_A_FILE.into()];
            return Some(Self { source: PrefilterText::TouchedFiles, literals });
        }
        of_conditions
    }

    fn of_all(conditions: &[Condition]) -> Option<Self> {
        let prefilters = conditions.iter().filter_map(Self::of_condition);
        prefilters.max_by_key(|prefilter| selectivity(&prefilter.literals))
    }

    /// Only alternatives that look at the same text can be joined.
    fn of_any(conditions: &[Condition]) -> Option<Self> {
        let (first, others) = conditions.split_first()?;
        let mut joined = Self::of_condition(first)?;
        for condition in others {
            let next = Self::of_condition(condition).filter(|next| next.source == joined.source)?;
            joined.literals.extend(next.literals);
        }
        Some(joined)
    }

    fn of_condition(condition: &Condition) -> Option<Self> {
        match condition {
            Condition::Field(field, _) if field.is_of_file() || field.is_of_turn() => None,
            Condition::Field(field, _) if field.is_of_script() => Some(Self {
                source: PrefilterText::Programs,
                literals: vec![on_its_own_line(&field.to_string())],
            }),
            Condition::Field(field, test @ Test::ShellRegex(_)) => Some(Self {
                source: PrefilterText::Commands(field.clone()),
                literals: test.required_literals()?,
            }),
            Condition::Field(field, test) => Some(Self {
                source: PrefilterText::Text(field.clone()),
                literals: test.required_literals()?,
            }),
            Condition::Command(test) => Some(Self {
                source: PrefilterText::Programs,
                literals: test.programs().map(|program| on_its_own_line(program)).collect(),
            }),
            Condition::All(parts) => Self::of_all(parts),
            Condition::Any(parts) => Self::of_any(parts),
            Condition::Earlier(_)
            | Condition::Changed(_)
            | Condition::ReadOnly(_)
            | Condition::Predicate(_)
            | Condition::Check(_)
            | Condition::Not(_) => None,
        }
    }
}

impl PrefilterText {
    /// `None` when the text may lack something: then the rules must see the event for themselves.
    pub fn text(&self, cx: &EventContext) -> Option<String> {
        match self {
            Self::Text(field) => Some(field.value(cx, None).ok()?.unwrap_or_default().into()),
            Self::Commands(field) => {
                let script = cx.analyze(&field.value(cx, None).ok()?.unwrap_or_default());
                script.is_spelled_out().then(|| script.lines().join("\n"))
            }
            Self::Programs => {
                let Some(script) = cx.script() else {
                    return Some(String::new());
                };
                if script.analysis.incomplete.is_some() {
                    return None;
                }
                let mut programs = BTreeSet::new();
                for command in &script.analysis.commands {
                    programs.extend(command.possible_programs().chain([command.program()]));
                }
                let mut text: String = programs.into_iter().map(on_its_own_line).collect();
                for field in [Field::ShellWiped, Field::ShellQueries] {
                    if has_effect(&field, &script.analysis) {
                        text.push_str(&on_its_own_line(&field.to_string()));
                    }
                }
                Some(text)
            }
            Self::ExposedFiles => {
                let exposed = &cx.exposed_files().touched;
                if exposed.incomplete.is_some() || exposed.files.iter().any(|file| file.has_range) {
                    return None;
                }
                let paths = exposed.files.iter().flat_map(|file| [&file.path, &file.real]);
                Some(paths.map(|path| on_its_own_line(&path.to_string_lossy())).collect())
            }
            Self::TouchedFiles => {
                let touched = cx.touched_files();
                if touched.incomplete.is_some() {
                    return None;
                }
                Some(if touched.is_empty() { String::new() } else { TOUCHES_A_FILE.into() })
            }
        }
    }
}

/// Whether a field of the script has any value.
pub(crate) fn has_effect(field: &Field, analysis: &Analysis) -> bool {
    if *field == Field::ShellWiped {
        !analysis.wipes.is_empty()
    } else {
        !analysis.queries.is_empty()
    }
}

fn on_its_own_line(program: &str) -> String {
    format!("\n{program}\n")
}
