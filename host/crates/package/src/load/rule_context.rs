//! Which fields of an event a rule can look at.

use style_engine::{Category, Field, FieldTopic, Kind, Target};

/// A rule's target and events, which decide what it can look at.
#[derive(Clone, Copy)]
pub(super) struct RuleContext<'a> {
    pub target: &'a Target,
    pub events: &'a [Kind],
}

impl RuleContext<'_> {
    pub(super) fn ever_sees(&self, field: &Field) -> bool {
        self.target_has(field) && self.events.iter().any(|event| field.exists_at(*event))
    }

    pub(super) fn always_sees(&self, field: &Field) -> bool {
        self.target_has(field) && self.events.iter().all(|event| field.exists_at(*event))
    }

    /// Why the rule does not see the field, for a message.
    pub(super) fn why_unseen(&self, field: &Field) -> String {
        match self.events.iter().find(|event| !field.exists_at(**event)) {
            Some(event) if !field.is_of_file() => {
                format!("`{field}` does not exist at {event}, where this rule sits")
            }
            _ => format!("`{field}` does not exist for this rule's target"),
        }
    }

    fn target_has(&self, field: &Field) -> bool {
        let target = self.target;
        match field.topic() {
            FieldTopic::Label | FieldTopic::Content | FieldTopic::Script | FieldTopic::Turn => true,
            FieldTopic::SkillLabel => matches!(target, Target::Skill(_)),
            FieldTopic::McpLabel => match target {
                Target::Tool { categories, names } => {
                    !names.is_empty()
                        || categories.contains(&Category::Mcp)
                        || categories.contains(&Category::Any)
                }
                _ => matches!(target, Target::Mcp(_) | Target::Event(_)),
            },
            FieldTopic::FileLabel | FieldTopic::FileLines | FieldTopic::FileWhole => {
                matches!(target, Target::File { .. })
            }
            FieldTopic::Assistant => matches!(target, Target::Assistant | Target::Event(_)),
        }
    }
}
