//! What each subcommand of `style` changes, and so whether an agent may run it.
//!
//! The gate reads this list. Tests hold it against the command line, and against the `self-protect`
//! pack, which has to spell its part out.

use SubcommandEffect::{ChangesRules, ChangesState, Harmless, ReadsOnly};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SubcommandEffect {
    /// It changes nothing, so the gate allows it in every state.
    ReadsOnly,
    /// It may write files or run the project's code, but leaves the home and the wiring alone. The
    /// gate allows it during a step.
    Harmless,
    /// It changes what we keep, so the gate refuses it during a task. It loosens no rule and
    /// approves no step, so `self-protect` allows it.
    ChangesState,
    /// It can loosen the rules or speak for the user. The gate and `self-protect` both refuse it.
    ChangesRules,
}

/// With this option, `doctor` counts as [`ChangesRules`].
pub(crate) const RESET_OPTION: &str = "--reset-state";

/// Each subcommand's words after `style`. The gate refuses whatever is missing here.
pub const SUBCOMMANDS: &[(&str, SubcommandEffect)] = &[
    ("help", ReadsOnly),
    ("list", ReadsOnly),
    ("loop diff", ReadsOnly),
    ("loop help", ReadsOnly),
    ("loop history", ReadsOnly),
    ("loop status", ReadsOnly),
    ("completions", Harmless),
    ("count", Harmless),
    ("doctor", Harmless),
    ("explain", Harmless),
    ("import", Harmless),
    ("init", Harmless),
    ("log", Harmless),
    ("loop verify", Harmless),
    ("man", Harmless),
    ("plan", Harmless),
    ("plugin build", Harmless),
    ("plugin inspect", Harmless),
    ("plugin list", Harmless),
    ("plugin new", Harmless),
    ("plugin test", Harmless),
    ("replay", Harmless),
    ("scan", Harmless),
    ("schema", Harmless),
    ("show", Harmless),
    ("stats", Harmless),
    ("test", Harmless),
    ("validate", Harmless),
    ("loop init", ChangesState),
    ("loop snapshot", ChangesState),
    ("loop start", ChangesState),
    ("record start", ChangesState),
    ("record stop", ChangesState),
    ("unmute", ChangesState),
    ("allow-once", ChangesRules),
    // A made-up event could reset the session's state or pass for the user's prompt.
    ("hook", ChangesRules),
    ("install", ChangesRules),
    ("link", ChangesRules),
    ("loop approve", ChangesRules),
    ("loop cancel", ChangesRules),
    ("loop revise", ChangesRules),
    // It discards work, and may put back an older version of the rules.
    ("loop rollback", ChangesRules),
    ("mute", ChangesRules),
    ("plugin add", ChangesRules),
    ("plugin remove", ChangesRules),
    ("restore", ChangesRules),
    ("sync", ChangesRules),
    ("uninstall", ChangesRules),
    ("update", ChangesRules),
];
