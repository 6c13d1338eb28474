//! A rule as the engine runs it: checked, with every default applied.

use serde::{Deserialize, Serialize};
use style_text::vocabulary;

use crate::{
    Action, Capabilities, Check, CommandTest, Condition, Effect, Field, Kind, Repeat,
    SessionStartReason, Target, Template, Test, Variable, When,
};

vocabulary! {
    /// What becomes of an event when a rule cannot be evaluated on it.
    pub enum Fail {
        /// The default: the user is asked for a guard, and any other rule is skipped.
        Ask = "ask",
        Open = "open",
        Closed = "closed",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub target: Target,
    pub action: Action,
    pub effect: Effect,
    pub repeat: Repeat,
    /// Prompts after which the rule may fire again.
    pub refresh: Option<u32>,
    pub reinject_on_compact: bool,
    pub sources: Vec<SessionStartReason>,
    pub fail: Fail,
    /// How often a turn's end may be refused.
    pub max_blocks: u32,
    pub when: When,
    pub body: Template,
    /// What a warning tells the model; by default the body's first sentence.
    pub model_text: Option<Template>,
    /// Whether a refusal ends with the rule's name.
    pub cites: bool,
    /// A call that runs only such commands is let off.
    pub excepted_commands: Vec<CommandTest>,
    /// Those that its package declares. They hold for every rule of the scope.
    pub wrappers: Vec<Vec<String>>,
}

impl Rule {
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.model_text.iter().chain([&self.body]).flat_map(Template::variables)
    }

    /// Those that its conditions test, and those that its text quotes.
    fn fields(&self) -> impl Iterator<Item = &Field> {
        let quoted = self.variables().filter_map(|variable| match variable {
            Variable::Event(field) => Some(field),
            Variable::Fact(_)
            | Variable::ChangedFiles
            | Variable::CheckOutput
            | Variable::RunOutput
            | Variable::PredicateMessage => None,
        });
        self.when.fields().chain(quoted)
    }

    /// Whether it loosens or runs anything.
    pub fn needs_approval(&self) -> bool {
        self.action.properties().needs_approval || self.when.runs_code()
    }

    /// The commands of its checks, and its own.
    pub fn shell_commands(&self) -> impl Iterator<Item = &Check> {
        let own = match &self.effect {
            Effect::Run { command, .. } => Some(command),
            Effect::None | Effect::Allow { .. } | Effect::Rewrite(_) | Effect::Redact(_) => None,
        };
        self.when.checks().chain(own)
    }

    pub(crate) fn reads_turn(&self) -> bool {
        self.fields().any(Field::is_of_turn)
    }

    /// Whether it needs to know how earlier calls ended.
    pub fn reads_history(&self) -> bool {
        let mut leaves = self.when.leaves().into_iter();
        self.reads_turn()
            || leaves.any(|leaf| matches!(leaf, Condition::Earlier(_) | Condition::Changed(_)))
    }

    /// Whether it asks what becomes of a file's content, and so is about the files that a call exposes.
    pub(crate) fn is_about_exposure(&self) -> bool {
        self.when.fields().any(|field| matches!(field, Field::FileShown | Field::FileSent))
    }

    /// Standing text that is for no start of a session, only for an agent that missed or lost it.
    pub fn is_recap(&self) -> bool {
        self.target == Target::System && self.sources.is_empty()
    }

    /// Whether it refuses prompts or looks at their text, and so is about what the user typed.
    pub(crate) fn is_about_user_prompts(&self) -> bool {
        self.action.is_guard() || self.fields().any(|field| *field == Field::Prompt)
    }

    pub fn names_harness_config(&self) -> bool {
        if matches!(&self.target, Target::File { paths, .. } if paths.names_harness_config()) {
            return true;
        }
        self.when.leaves().iter().any(|leaf| match leaf {
            Condition::Field(_, Test::Glob(paths)) => paths.names_harness_config(),
            Condition::Command(test) => test.names_harness_config(),
            _ => false,
        })
    }
}

/// A rule placed on one kind of event of one harness.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub package: String,
    pub rule_id: String,
    pub kind: Kind,
    pub capabilities: Capabilities,
    pub rule: Rule,
}

impl Entry {
    /// `package/rule`, shared by a rule's entries.
    pub fn name(&self) -> String {
        format!("{}/{}", self.package, self.rule_id)
    }

    pub fn id(&self) -> String {
        format!("{}@{}", self.name(), self.kind)
    }

    /// A refusal's text, with the rule's name if its package wants that.
    pub(crate) fn cited(&self, reason: String) -> String {
        if self.rule.cites { format!("{reason} Rule: {}", self.name()) } else { reason }
    }

    /// Whether the event is refused when the rule cannot be evaluated. Never a stop, whose
    /// refusals have to be counted.
    pub fn fails_closed(&self) -> bool {
        self.rule.fail == Fail::Closed && !self.kind.is_stop()
    }

    /// Whether the user is asked when the rule cannot be evaluated, or the call refused where they
    /// cannot be. Only before a call: a prompt is the user's way in, and a permission request is
    /// about to ask them anyway.
    pub fn fails_asking(&self) -> bool {
        self.rule.fail == Fail::Ask && self.rule.action.is_guard() && self.kind == Kind::ToolPre
    }
}
