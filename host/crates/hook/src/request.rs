//! What the wired command line says.

use style_store::{Home, HookScope};

pub struct Request {
    pub home: Home,
    pub scope: HookScope,
    pub harness: String,
    /// The native event that the hook was wired for.
    pub event: Option<String>,
    /// The package's native hook to run in place of the rules.
    pub native_hook: Option<String>,
    /// Whether this is the extra entry of `--fail-closed`, which only says if we could answer.
    pub fails_closed: bool,
    /// What to end with in place of 2. With it, the wired line lets a refusal by exit code through.
    pub refusal_code: Option<u8>,
    /// What was wrong with the command line.
    pub mistake: Option<String>,
}
