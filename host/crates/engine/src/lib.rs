//! Decides what the rules say about one event.
//!
//! The engine does no I/O, and knows no harness, file format or plugin runtime. Whatever it needs
//! from outside it asks of a [`World`], and only once a rule needs it.
//!
//! | Part | Modules |
//! |---|---|
//! | A rule | `rule`, `action`, `effect`, `exception`, `target`, `when`, `condition`, `earlier`, `check`, `field`, `fact`, `template` |
//! | Its patterns | `pattern`, `command`, `paths`, `ast`, `syntax`, `randomness`, `literals` |
//! | An event, and what follows from it | `event`, `effort`, `event_context`, `script_paths`, `collect_files`, `touched`, `incomplete` |
//! | From both to a [`Verdict`] | `prefilter`, then [`run`]: `matching`, `file_search`, `evaluator`, `read_only`, `resolver`; then [`amend`] |
//! | Why it came out so | `trace`, `evidence`, [`locate`] |
//! | What lies outside | `world`, `disk`, `roots`, [`git`], `session`, `watches`, `recording` |
//! | Types that the crates above share | [`harness`], [`plugin`] |

mod action;
pub mod amend;
mod ast;
mod check;
mod collect_files;
mod command;
mod condition;
mod disk;
mod earlier;
mod effect;
mod effort;
mod error;
mod evaluator;
mod event;
mod event_context;
mod evidence;
mod exception;
mod fact;
mod field;
mod file_search;
pub mod git;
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
mod randomness;
mod read_only;
mod recording;
mod resolver;
mod roots;
mod rule;
mod script_paths;
mod session;
mod syntax;
mod target;
mod template;
mod touched;
mod trace;
mod verdict;
mod watches;
mod when;
mod world;

pub use action::{Action, ActionProperties};
pub use ast::{AstContext, AstPattern};
pub use check::{Check, Predicate};
pub use command::CommandTest;
pub use condition::{Condition, Test, literals_required_by};
pub use disk::{Disk, FileKind};
pub use earlier::{Activity, Boundary, Changed, Earlier, Occurrence, Period};
pub use effect::{Effect, Redaction, Rewrite};
pub use effort::{Effort, Tier};
pub use error::{AstPatternError, MatchError, ParseLimit, PathSetError, PatternError};
pub use event::{
    Dialect, Event, FileOperation, Kind, McpTool, OperationKind, Prompt, Script,
    SessionStartReason, ToolCall,
};
pub use event_context::{AnalyzedScript, EventContext};
pub use evidence::Evidence;
pub use exception::Exception;
pub use fact::Fact;
pub use field::{Field, FieldTopic};
pub use incomplete::IncompleteCall;
pub use matching::matches_quietly;
pub use paths::PathSet;
pub use pattern::Pattern;
pub use pipeline::{Evaluation, TrackedState, run};
pub use prefilter::{Prefilter, PrefilterText};
pub use randomness::without_secrets;
pub use recording::{RecordedInputs, RecordingDisk};
pub use roots::{Checkouts, EnclosingCheckout, Roots, normalize_path};
pub use rule::{Entry, Fail, Rule};
pub use script_paths::ScriptPaths;
pub use session::{Repeat, Session, TranscriptCursor};
pub use target::{Category, Target};
pub use template::{Part, Template, Variable};
pub use touched::{Access, TouchedFile, TouchedFiles};
pub use trace::{Stage, StageResult, Trace};
pub use verdict::{Cap, Capabilities, Decision, RedactedOutput, RewrittenCall, Unit, Verdict};
pub use when::{Agents, OneOf, When};
pub use world::{
    AssistantText, CheckResult, CheckRun, PredicateResult, PredicateRun, World, WorldError,
};
