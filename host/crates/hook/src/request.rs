//! What the wired command line says.

use style_store::{Home, HookScope};

#[derive(Clone)]
pub struct Request {
    pub home: Home,
    pub scope: HookScope,
    pub harness: String,
    /// The harness whose files hold the hook, if the payload has shown that another one ran it.
    pub wired_harness: Option<String>,
    /// The native event that the hook was wired for.
    pub event: Option<String>,
    /// The package's native hook to run in place of the rules.
    pub native_hook: Option<String>,
    /// Whether this is the extra entry of `--fail-closed`, which only says if we could answer.
    pub is_fail_closed_entry: bool,
    /// What to end with in place of 2, which the wired line turns back into 2; other codes move
    /// with it. A broken binary could end with 2 by itself, which would pass for a refusal.
    pub refusal_code: Option<u8>,
    /// What was wrong with the command line.
    pub mistake: Option<String>,
}
