//! The task loop of `style loop`: plan, approve, do one step, verify, approve again.
//!
//! `machine` decides each transition, and `policy` is the gate that judges each tool call.
//! `task_loop` carries a transition out, with `snapshot`, `verification` and `task_store`.
//!
//! It must not know any harness, or how rules are evaluated. The rule engine knows nothing of it.

mod checkout;
mod config;
mod error;
mod first_config;
mod machine;
pub mod messages;
mod owner;
mod plan;
mod policy;
mod snapshot;
mod subcommands;
mod tamper_check;
mod task;
mod task_loop;
mod task_store;
mod tasks;
mod user_command;
mod verification;

pub use checkout::{NewTask, TaskCheckout};
pub use config::{CONFIG_FILE, LoopConfig};
pub use error::{LoopError, not_set_up};
pub use first_config::first_config;
pub use machine::{
    CommandRequest, MAX_STOP_REFUSALS, Progress, RequestStatus, TaskInput, TaskState, Transition,
};
pub use policy::{AccessLevel, GateDecision, GatedCall};
pub use snapshot::{ChangeKind, FileChange, SnapshotError, migrate_old_snapshots};
use style_store::{Home, Scope, project};
pub use subcommands::{SUBCOMMANDS, SubcommandEffect};
pub use tamper_check::TamperCheck;
pub use task_loop::{TaskLoop, TransitionReport};
pub use task_store::TaskStore;
pub use tasks::Tasks;
pub use user_command::{UserCommand, Verb};

/// The built-in package whose work is to have the hooks wired.
pub const PACKAGE: &str = "gated-loop";
/// From the project's root.
pub const PLAN_FILE: &str = ".style/plan.json";
/// Our files in a project, from its root.
pub const OWN_FILES: [&str; 3] = [PLAN_FILE, CONFIG_FILE, project::FILE];

/// Whether a task is in progress in some checkout of this project.
pub fn has_open_task(home: &Home, scope: &Scope) -> bool {
    Tasks::of(home, scope).has_open()
}
