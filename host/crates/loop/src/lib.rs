//! The gated loop: plan, approve, do one step, verify, approve again.
//!
//! `machine` decides every move and `policy` every tool call. `driver` makes a move real, with
//! `snapshot`, `verify` and `store`. The rule engine knows nothing of any of it.

mod checkout;
mod config;
mod driver;
mod guess;
mod machine;
pub mod messages;
mod owner;
mod plan;
mod policy;
mod seal;
mod snapshot;
mod store;
mod task;
mod tasks;
mod verb;
mod verify;

pub use checkout::{NewTask, TaskCheckout};
pub use config::{CONFIG_FILE, LoopConfig};
pub use driver::{TaskLoop, TransitionReport};
pub use guess::first_config;
pub use machine::{
    CommandRequest, MAX_STOP_REFUSALS, Progress, RequestStatus, TaskInput, TaskState, Transition,
};
pub use plan::PLAN_FILE;
pub use policy::{AccessLevel, GateDecision, GatedCall};
pub use seal::TamperCheck;
pub use snapshot::{ChangeKind, FileChange, migrate_old_snapshots};
pub use store::TaskStore;
use style_store::{Home, Scope};
use style_text::diagnostic::{Code, Diagnostic};
pub use tasks::Tasks;
pub use verb::{UserCommand, Verb};

/// The built-in package whose work is to have the hooks wired.
pub const PACKAGE: &str = "gated-loop";
/// Our files in a project, from its root.
pub const OWN_FILES: [&str; 3] = [PLAN_FILE, CONFIG_FILE, ".style/project.yaml"];

/// Whether a task is in progress in some checkout of this project.
pub fn has_open_task(home: &Home, scope: &Scope) -> bool {
    Tasks::of(home, scope).has_open()
}

pub fn not_set_up(why: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::LoopNotSetUp, why).help("run `style loop init` in the project")
}

fn damaged(why: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::TaskDamaged, why)
        .help("`style loop cancel` sets the task aside, and leaves your files as they are")
}
