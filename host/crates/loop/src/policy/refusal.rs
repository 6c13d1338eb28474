//! Every reason for which the gate refuses a call. Each is worded to follow "style refused this: ".

use style_engine::{MatchError, PathSetError};
use style_text::excerpt;

use crate::PLAN_FILE;
use crate::user_command::Verb;

/// A refusal is an error, so that `?` also refuses whatever cannot be checked.
pub(super) type PolicyResult<T = ()> = Result<T, Refusal>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    // It cannot be checked.
    #[error("it cannot be checked, as {why}")]
    OverLimit { why: String },
    #[error("it cannot be checked, as it runs more than {0} commands")]
    TooManyCommands(usize),
    #[error(transparent)]
    Match(#[from] MatchError),
    #[error(transparent)]
    Paths(#[from] PathSetError),

    // It touches what controls the gate.
    #[error("a scheduled prompt would pass for the user's")]
    SchedulesPrompt,
    #[error("it passes on {0}, which only the user may say")]
    PassesOnVerb(Verb),
    #[error("only the user may run {}", excerpt(command))]
    UsersCommand { command: String },
    #[error("only the user may change {}", excerpt(file))]
    WritesProtectedFile { file: String },
    #[error("{PLAN_FILE} may change only after the user says REVISE_PLAN")]
    WritesPlan,
    #[error("it could change {}, which only the user may; `cat` can read there", excerpt(file))]
    MentionsProtectedFile { file: String },
    #[error("it would also reach {}, which only the user may change; {advice}", excerpt(file))]
    ReachesProtectedFile { file: String, advice: &'static str },
    #[error(
        "{} would also take the plan and the hook files; name the paths that it is for",
        excerpt(command)
    )]
    RemovesUntrackedFiles { command: String },
    #[error("only the user may change the hooks of `{agent}`")]
    ChangesAgentsHooks { agent: String },
    #[error("what `{agent}` would be told cannot be seen; give its prompt as a plain argument")]
    HiddenPrompt { agent: String },

    // It is not read-only.
    #[error("it writes {}", excerpt(file))]
    Writes { file: String },
    #[error("it is not known to be read-only, as {why}")]
    NotKnownToRead { why: String },
    #[error("what it would do cannot be made out")]
    Unintelligible,
    #[error("{} is not under `allow_tools`", excerpt(tool))]
    UnlistedTool { tool: String },
    #[error("{} {fault}", excerpt(command))]
    NotReadOnly { command: String, fault: CommandFault },

    // It goes beyond the step.
    #[error(
        "{} is not among this step's `files`. If the step needs it, stop and ask the user for REVISE_PLAN",
        excerpt(file)
    )]
    OutOfScope { file: String },
    #[error("{} is on this task's deny list", excerpt(command))]
    Denied { command: String },
    #[error("{} belongs to that task", excerpt(file))]
    OtherTasksFile { file: String },
}

/// Why a command does not count as read-only, worded to follow it.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub(super) enum CommandFault {
    #[error("is not among this task's read-only commands")]
    Unlisted,
    #[error("may be another program, by its path or the variables set for it")]
    MayBeAnotherProgram,
    #[error("has an option that writes a file or runs a program")]
    OptionWithEffect,
    #[error("could take an unknown argument for an option; spell it out, or put `--` first")]
    UnknownOption,
    #[error("may write a file or run a program")]
    MayHaveEffect,
}
