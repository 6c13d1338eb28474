//! A rule as the engine runs it: checked, with every default applied.

use serde::{Deserialize, Serialize};
use style_text::{Vocabulary, vocabulary};

use super::{
    Access, Action, Condition, EventContext, Field, Kind, PathSet, Template, Test, Variable, When,
    skills,
};

vocabulary! {
    pub enum Repeat {
        Every = "every",
        Turn = "turn",
        Session = "session",
    }
}

vocabulary! {
    /// What becomes of an event when a rule cannot be evaluated on it.
    pub enum Fail {
        /// The default: a rule that refuses does not let go, and any other does.
        Ask = "ask",
        Open = "open",
        Closed = "closed",
    }
}

vocabulary! {
    /// Why a session started.
    pub enum SessionStartReason {
        Startup = "startup",
        Resume = "resume",
        Clear = "clear",
        Compact = "compact",
        Fork = "fork",
    }
}

vocabulary! {
    pub enum Category {
        Shell = "shell",
        FileRead = "file.read",
        FileWrite = "file.write",
        FileEdit = "file.edit",
        Search = "search",
        Fetch = "fetch",
        Task = "task",
        Mcp = "mcp",
        Other = "other",
        Any = "*",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Target {
    System,
    Tool {
        categories: Vec<Category>,
        names: Vec<String>,
    },
    /// `(server, tool)` wildcards.
    Mcp(Vec<(String, String)>),
    Skill(Vec<String>),
    Event(Vec<Kind>),
    File {
        paths: PathSet,
        access: Vec<Access>,
    },
    /// What the model writes.
    Assistant,
}

impl Target {
    /// Whether the event is about this target. A file target is decided per file instead.
    pub(super) fn selects(&self, cx: &EventContext) -> bool {
        let event = cx.event;
        let call = event.tool.as_ref();
        match self {
            Self::System | Self::Event(_) | Self::Assistant => true,
            // A script that failed may have touched files first; a file tool that failed has not.
            Self::File { .. } => {
                call.is_some_and(|call| call.script.is_some() || event.kind != Kind::ToolError)
            }
            Self::Tool { categories, names } => call.is_some_and(|call| {
                let is_of = |category: &Category| {
                    *category == Category::Any
                        || call.categories.iter().any(|own| own == category.as_str())
                };
                categories.iter().any(is_of) || any_name_matches(names, &call.name)
            }),
            Self::Mcp(patterns) => call.and_then(|call| call.mcp.as_ref()).is_some_and(|mcp| {
                // Harnesses disagree on whether `-` and `.` survive in these names.
                let matches = |pattern: &str, name: &str| {
                    wildcard(&pattern.replace(['-', '.'], "_"), &name.replace(['-', '.'], "_"))
                };
                let is_it = |(server, tool): &(String, String)| {
                    matches(server, &mcp.server) && matches(tool, &mcp.tool)
                };
                patterns.iter().any(is_it)
            }),
            Self::Skill(_) => skills::selected(self, cx).is_some(),
        }
    }

    pub(super) fn selects_skill(&self, name: &str) -> bool {
        matches!(self, Self::Skill(patterns) if any_name_matches(patterns, name))
    }
}

fn any_name_matches(patterns: &[String], name: &str) -> bool {
    (patterns.iter()).any(|pattern| wildcard(&pattern.to_lowercase(), &name.to_lowercase()))
}

/// Matches a pattern in which `*` stands for any text.
fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((first, pattern)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let skip_past = |rest: &'_ str, part: &str| rest.find(part).map(|at| at + part.len());
    inner.is_some_and(|inner| {
        let mut parts = middle.split('*');
        parts.try_fold(inner, |rest, part| Some(&rest[skip_past(rest, part)?..])).is_some()
    })
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub target: Target,
    pub action: Action,
    pub repeat: Repeat,
    /// Prompts after which the rule may speak again.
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
}

impl Rule {
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.model_text.iter().chain([&self.body]).flat_map(Template::variables)
    }

    pub fn reads_turn(&self) -> bool {
        let is_tested =
            |leaf: &&Condition| matches!(leaf, Condition::Field(field, _) if field.is_of_turn());
        self.when.leaves().iter().any(is_tested)
            || self
                .variables()
                .any(|variable| matches!(variable, Variable::Event(field) if field.is_of_turn()))
    }

    /// Standing text that is for no start of a session, only for an agent that missed or lost it.
    pub fn is_recap(&self) -> bool {
        self.target == Target::System && self.sources.is_empty()
    }

    /// Whether it refuses prompts or looks at their text, and so is about what the user typed.
    pub fn judges_prompts(&self) -> bool {
        let is_tested = |leaf: &&Condition| matches!(leaf, Condition::Field(Field::Prompt, _));
        self.action.is_guard()
            || self.when.leaves().iter().any(is_tested)
            || self.variables().any(|variable| *variable == Variable::Event(Field::Prompt))
    }

    pub fn names_harness_config(&self) -> bool {
        let is_tested = |leaf: &&Condition| matches!(leaf, Condition::Field(_, Test::Glob(paths)) if paths.names_harness_config());
        self.when.leaves().iter().any(is_tested)
            || matches!(&self.target, Target::File { paths, .. } if paths.names_harness_config())
    }
}

/// What a reply to some event can carry.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Capabilities {
    pub context: bool,
    pub notice: bool,
    pub deny: bool,
    pub ask: bool,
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
