//! The text of a rule that has matched.

use std::path::PathBuf;

use crate::evaluator::Evaluator;
use crate::{Action, Field, Template, Variable};

#[derive(Clone)]
pub(crate) struct Rendered {
    /// Context, or the reason for a refusal.
    pub to_model: Option<String>,
    pub to_user: Option<String>,
    /// What must differ for this text to count as new.
    pub dedup_key: String,
    /// For `run`: the file to run on, and the text that waits for the command's output.
    pub file: Option<PathBuf>,
    pub template: Template,
}

impl Rendered {
    pub(crate) fn of(evaluator: &Evaluator) -> Self {
        let body = &evaluator.entry.rule.body;
        match evaluator.entry.rule.action {
            Action::Inject | Action::Allow | Action::Rewrite | Action::Redact => {
                Self::new(render(body, evaluator), None)
            }
            Action::Run => {
                let file = evaluator.file.map(|file| file.path.clone());
                let dedup_key = file.as_deref().unwrap_or("".as_ref()).to_string_lossy().into();
                let template = body.awaiting_output(|variable| value_of(variable, evaluator));
                Self { file, dedup_key, template, ..Self::new(None, None) }
            }
            Action::Warn => Self::warning(evaluator),
            Action::Block | Action::Ask => Self::refusal(evaluator),
            Action::Interrupt => {
                let refusal = Self::refusal(evaluator);
                Self { dedup_key: without_program_output(body, evaluator), ..refusal }
            }
        }
    }

    fn new(to_model: Option<String>, to_user: Option<String>) -> Self {
        let texts = [&to_model, &to_user].map(|text| text.as_deref().unwrap_or_default());
        Self {
            dedup_key: texts.join("\0"),
            to_model,
            to_user,
            file: None,
            template: Template::default(),
        }
    }

    fn warning(evaluator: &Evaluator) -> Self {
        let entry = evaluator.entry;
        let to_model = match &entry.rule.model_text {
            Some(model_text) => render(model_text, evaluator),
            None => render(&entry.rule.body.first_sentence(), evaluator),
        };
        let to_user = render(&entry.rule.body, evaluator);
        Self::new(
            if entry.capabilities.context { to_model } else { None },
            if entry.capabilities.notice { to_user } else { None },
        )
    }

    /// A guard that matched holds even when it has no words.
    fn refusal(evaluator: &Evaluator) -> Self {
        let entry = evaluator.entry;
        let reason = render(&entry.rule.body, evaluator);
        let mut reason = reason.unwrap_or_else(|| format!("Refused by {}.", entry.name()));
        if let Some(advice) = evaluator.advice_on_proof() {
            reason.extend([" ", &advice]);
        }
        Self::new(Some(entry.cited(reason)), None)
    }
}

/// `None` if it comes out empty.
fn render(template: &Template, evaluator: &Evaluator) -> Option<String> {
    let text = template.render(|variable| value_of(variable, evaluator));
    if text.is_empty() { None } else { Some(text) }
}

/// What a check or a plugin says may differ at every run, and a retry must still get through.
fn without_program_output(template: &Template, evaluator: &Evaluator) -> String {
    template.render(|variable| match variable {
        Variable::Fact(_) | Variable::Event(_) | Variable::ChangedFiles => {
            value_of(variable, evaluator)
        }
        Variable::CheckOutput | Variable::PredicateMessage | Variable::RunOutput => None,
    })
}

fn value_of(variable: &Variable, evaluator: &Evaluator) -> Option<String> {
    let cx = evaluator.cx;
    match variable {
        Variable::Fact(fact) => cx.fact(*fact).ok()?,
        Variable::Event(Field::SkillName) => evaluator.entry.rule.target.selected_skill(cx),
        Variable::Event(field) => field.value(cx, evaluator.file).ok()?.map(String::from),
        Variable::ChangedFiles => Some(evaluator.all_changed_files()),
        Variable::CheckOutput => evaluator.check_output.borrow().clone(),
        Variable::PredicateMessage => evaluator.predicate_message.borrow().clone(),
        Variable::RunOutput => None,
    }
}
