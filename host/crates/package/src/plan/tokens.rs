//! An offline estimate of what text costs a model.

use style_engine::{Rule, Template, Variable};

/// Four letters or digits, two marks or spaces, or one character of a dense script make a token.
pub fn estimate(text: &str) -> u32 {
    let quarters = text.chars().map(|c| match u32::from(c) {
        0x1100..=0x11ff | 0x2e80.. => 4,
        0..=0x24f if c.is_alphanumeric() => 1,
        _ => 2,
    });
    quarters.sum::<u32>().div_ceil(4)
}

/// What the model would receive from the rule with every variable at its longest.
pub(super) fn worst_text(rule: &Rule) -> String {
    if !rule.action.properties().notifies_user {
        return rule.body.render(longest_value);
    }
    match &rule.model_text {
        Some(model_text) => model_text.render(longest_value),
        None => rule.body.first_sentence().render(longest_value),
    }
}

fn longest_value(variable: &Variable) -> Option<String> {
    const TYPICAL_FACT_CHARS: usize = 40;
    Some("x".repeat(match variable {
        Variable::Fact(_) => TYPICAL_FACT_CHARS,
        Variable::Event(_) | Variable::ChangedFiles | Variable::PredicateMessage => {
            Template::EVENT_CHARS
        }
        Variable::CheckOutput => Template::CHECK_CHARS,
        // It is cut to the rule's own limit.
        Variable::RunOutput => 0,
    }))
}

pub(super) fn of_rule(rule: &Rule) -> u32 {
    estimate(&worst_text(rule))
}
