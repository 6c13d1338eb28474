//! The bounds that keep time, memory and stack in proportion to the input.

/// How deeply compound commands, substitutions, wrappers, calls and nested scripts may nest.
pub(crate) const MAX_DEPTH: usize = 64;

/// How many commands, words and pieces of words are parsed, nested scripts included.
pub(crate) const MAX_TOKENS: usize = 100_000;

/// How much source is gone through again for loops, function calls and brace expansion.
pub(crate) const MAX_REPLAYED_BYTES: usize = 4 << 20;

/// How much text may be derived from the script. It applies once to nested scripts and wrapped
/// commands, and once to substituted values and piped text.
pub(crate) const MAX_DERIVED_BYTES: usize = 32 << 20;

/// How many variables and functions are remembered at a time.
pub(crate) const MAX_VARIABLES: usize = 1024;

/// How many definitions are walked that only uncalled functions make.
pub(crate) const MAX_LATE_DEFINITIONS: usize = 1024;

/// How many possible values are kept for a variable. The rest are forgotten.
pub(crate) const MAX_VALUES: usize = 32;

/// In how many ways one command is read, when its variables have several possible values.
pub(crate) const MAX_READINGS: usize = 256;

/// How many words or rounds ranges such as `{1..9}` are spelled out to, with those around them.
/// Past that, a range is kept whole. A variable has room for each of them, and for its old value.
pub(crate) const MAX_SPELLED_NUMBERS: usize = MAX_VALUES - 2;

/// The same for one range with a step or a negative end, which cannot be kept exactly.
pub(crate) const MAX_UNEVEN_NUMBERS: usize = 4096;

/// How much known input is put into the commands of one `xargs` or `parallel`.
pub(crate) const MAX_FILLED_BYTES: usize = 512 << 10;

/// What is left of each limit. They are kept apart so that spending one, say on a brace bomb, does
/// not hide a `bash -c` further on.
pub(super) struct Budget {
    pub tokens: usize,
    replay: usize,
    scripts: usize,
    values: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Work {
    Replay,
    Scripts,
    Values,
}

impl Budget {
    pub(crate) fn new() -> Self {
        Self {
            tokens: MAX_TOKENS,
            replay: MAX_REPLAYED_BYTES,
            scripts: MAX_DERIVED_BYTES,
            values: MAX_DERIVED_BYTES,
        }
    }

    fn left(&mut self, work: Work) -> &mut usize {
        match work {
            Work::Replay => &mut self.replay,
            Work::Scripts => &mut self.scripts,
            Work::Values => &mut self.values,
        }
    }

    /// Takes `bytes` if that much is left. Asking for too much forfeits half of the rest, which
    /// leaves room for small requests and soon ends a run of large ones.
    pub(crate) fn spend(&mut self, work: Work, bytes: usize) -> bool {
        let left = self.left(work);
        let rest = left.checked_sub(bytes);
        *left = rest.unwrap_or(*left / 2);
        rest.is_some()
    }
}
