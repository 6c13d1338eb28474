//! Decides what the rules say about one event.
//!
//! The engine does no I/O and knows no harness. Whatever it needs from outside, it asks of a
//! [`World`], and only once a rule needs it.

mod action;
mod ast;
mod command;
mod condition;
mod error;
mod event;
mod event_context;
mod evidence;
mod field;
pub mod harness;
mod input;
mod judge;
mod literals;
pub mod locate;
mod matching;
mod partial_path;
mod paths;
mod pattern;
mod pipeline;
pub mod plugin;
mod re2;
mod rule;
mod screen;
mod session;
mod settle;
mod skills;
mod template;
mod touch;
mod trace;
mod when;
mod witness;
mod world;

pub use action::{Action, ActionProperties};
pub use ast::AstPattern;
pub use command::CommandTest;
pub use condition::{Check, Condition, Predicate, Test};
pub use error::{AstPatternError, MatchError, ParseLimit, PathSetError, PatternError};
pub use event::{
    Dialect, Event, FileOperation, Kind, McpTool, OperationKind, Prompt, Script, ToolCall,
};
pub use event_context::EventContext;
pub use evidence::Evidence;
pub use field::Field;
pub use paths::{Checkouts, EnclosingCheckout, PathSet, Roots, normalize_path};
pub use pattern::Pattern;
pub use pipeline::{Decision, Evaluation, TrackedState, Verdict, run};
pub use rule::{Capabilities, Category, Entry, Fail, Repeat, Rule, SessionStartReason, Target};
pub use screen::{Prefilter, PrefilterText};
pub use session::{Session, TranscriptCursor};
pub use settle::{Cap, Unit};
pub use template::{Fact, Part, Template, Variable};
pub use touch::{Access, Disk, FileKind, TouchedFile, TouchedFiles};
pub use trace::{Stage, StageResult, Trace};
pub use when::{Agents, Effort, OneOf, Tier, When};
pub use witness::{RecordedInputs, RecordingDisk};
pub use world::{
    AssistantText, CheckResult, CheckRun, PredicateResult, PredicateRun, World, WorldError,
};
