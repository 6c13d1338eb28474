//! Decides what the rules say about one event.
//!
//! The engine does no I/O, and knows no harness, file format or plugin runtime. Whatever it needs
//! from outside it asks of a [`World`], and only once a rule needs it.
//!
//! | Part | Modules |
//! |---|---|
//! | A rule | `rule`, `action`, `target`, `when`, `condition`, `field`, `template` |
//! | Its patterns | `pattern`, `command`, `paths`, `ast`, `literals` |
//! | An event, and what follows from it | `event`, `event_context`, `touched`, `incomplete` |
//! | From both to a [`Verdict`] | `prefilter`, then [`run`]: `matching`, `evaluator`, `resolver` |
//! | Why it came out so | `trace`, `evidence`, [`locate`] |
//! | What lies outside | `world`, `disk`, `roots`, `session`, `recording` |
//! | Types that the crates above share | [`harness`], [`plugin`] |

mod action;
mod ast;
mod command;
mod condition;
mod disk;
mod error;
mod evaluator;
mod event;
mod event_context;
mod evidence;
mod field;
pub mod harness;
mod incomplete;
pub mod literals;
pub mod locate;
mod matching;
mod paths;
mod pattern;
mod pipeline;
pub mod plugin;
mod prefilter;
mod recording;
mod resolver;
mod roots;
mod rule;
mod session;
mod target;
mod template;
mod touched;
mod trace;
mod verdict;
mod when;
mod world;

pub use action::{Action, ActionProperties};
pub use ast::AstPattern;
pub use command::CommandTest;
pub use condition::{Check, Condition, Predicate, Test};
pub use disk::{Disk, FileKind};
pub use error::{AstPatternError, MatchError, ParseLimit, PathSetError, PatternError};
pub use event::{
    Dialect, Event, FileOperation, Kind, McpTool, OperationKind, Prompt, Script, ToolCall,
};
pub use event_context::{AnalyzedScript, EventContext};
pub use evidence::Evidence;
pub use field::Field;
pub use incomplete::IncompleteCall;
pub use paths::PathSet;
pub use pattern::Pattern;
pub use pipeline::{Evaluation, TrackedState, run};
pub use prefilter::{Prefilter, PrefilterText};
pub use recording::{RecordedInputs, RecordingDisk};
pub use roots::{Checkouts, EnclosingCheckout, Roots, normalize_path};
pub use rule::{Entry, Fail, Repeat, Rule, SessionStartReason};
pub use session::{Session, TranscriptCursor};
pub use target::{Category, Target};
pub use template::{Fact, Part, Template, Variable};
pub use touched::{Access, TouchedFile, TouchedFiles};
pub use trace::{Stage, StageResult, Trace};
pub use verdict::{Cap, Capabilities, Decision, Unit, Verdict};
pub use when::{Agents, Effort, OneOf, Tier, When};
pub use world::{
    AssistantText, CheckResult, CheckRun, PredicateResult, PredicateRun, World, WorldError,
};
