//! The record of how far each entry got, and why.

use style_text::{Vocabulary, vocabulary};

use crate::{Action, Entry, Evidence};

vocabulary! {
    pub enum Stage {
        Selector = "selector",
        Sources = "sources",
        When = "when",
        Render = "render",
        Block = "block",
        Repeat = "repeat",
        Output = "output",
    }
}

vocabulary! {
    /// What came of one stage.
    pub enum StageResult {
        NotEvaluated = "not-evaluated",
        Pass = "pass",
        TargetMismatch = "target-mismatch",
        SourceMismatch = "source-mismatch",
        PredicateFalse = "predicate-false",
        MissingData = "missing-data",
        Error = "error",
        EmptyRender = "empty-render",
        Muted = "muted",
        Blocked = "blocked",
        BlockPrecedence = "block-precedence",
        Claimed = "claimed",
        RepeatSeen = "repeat-seen",
        RepeatBypass = "repeat-bypass",
        Output = "output",
        CapDrop = "cap-drop",
    }
}

#[derive(Debug, Clone)]
pub struct Trace {
    /// `package/rule@kind`.
    pub id: String,
    pub action: Action,
    steps: [StageResult; Stage::ALL.len()],
    /// Why the entry stopped where it did.
    pub why: Option<String>,
    /// If the rule could not be evaluated: why, without any text from the event or a plugin.
    pub failure_summary: Option<String>,
    /// Why part of the call could not be read.
    pub uncertain: Option<String>,
    /// What in the history or the repository decided. Empty unless reasons were asked for.
    pub history: Vec<String>,
    /// The rule's text, if it matched.
    pub rendered: Option<String>,
    /// What the model was told, as context or as the reason for a refusal.
    pub said: Option<String>,
    /// The script as this rule has left it.
    pub rewritten: Option<String>,
    /// Empty unless it was asked for.
    pub evidence: Evidence,
}

impl Trace {
    pub(crate) fn new(entry: &Entry) -> Self {
        Self {
            id: entry.id(),
            action: entry.rule.action,
            steps: [StageResult::NotEvaluated; Stage::ALL.len()],
            why: None,
            failure_summary: None,
            uncertain: None,
            history: Vec::new(),
            rendered: None,
            said: None,
            rewritten: None,
            evidence: Evidence::default(),
        }
    }

    /// `package/rule`.
    pub fn rule(&self) -> &str {
        self.id.rsplit_once('@').map_or(&self.id, |(name, _)| name)
    }

    /// Whether the rule refused the event, asked about it, changed or approved it, or said its text.
    pub fn fired(&self) -> bool {
        matches!(self.step(Stage::Output), StageResult::Output | StageResult::Blocked)
    }

    pub fn step(&self, stage: Stage) -> StageResult {
        self.steps[stage as usize]
    }

    pub(crate) fn set(&mut self, stage: Stage, step: StageResult) {
        self.steps[stage as usize] = step;
    }

    pub(crate) fn stop(&mut self, stage: Stage, step: StageResult, why: impl Into<String>) {
        self.set(stage, step);
        self.why = Some(why.into()).filter(|why| !why.is_empty());
    }
}
