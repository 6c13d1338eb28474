//! What is proved about earlier commands at each point of a script: in `a && b`, that `a` passed.

use crate::word::Word;

/// Bounds the cost of comparing two lists. Past it, older results are forgotten.
const MAX_LENGTH: usize = 256;

/// A list of results in [`Proofs`], by its latest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Proved(Option<usize>);

/// What is proved on every way to some point. `None` if no way leads there.
pub type Reach = Option<Proved>;

/// All lists of one script, which share their tails.
#[derive(Debug, Clone, Default)]
pub struct Proofs(Vec<Node>);

#[derive(Debug, Clone)]
struct Node {
    command: usize,
    passed: bool,
    length: usize,
    earlier: Proved,
}

impl Proofs {
    /// Whether the command at this index has passed, if that is proved.
    pub fn result_of(&self, command: usize, at: Reach) -> Option<bool> {
        let mut nodes = std::iter::successors(self.node(at?), |node| self.node(node.earlier));
        nodes.find(|node| node.command == command).map(|node| node.passed)
    }

    pub(crate) fn add(&mut self, at: Reach, command: usize, passed: bool) -> Reach {
        let earlier = if self.length(at?) < MAX_LENGTH { at? } else { Proved::default() };
        self.0.push(Node { command, passed, length: self.length(earlier) + 1, earlier });
        Some(Proved(Some(self.0.len() - 1)))
    }

    /// What is proved whichever of the two ways was taken.
    pub(crate) fn common(&self, left: Reach, right: Reach) -> Reach {
        let (Some(mut left), Some(mut right)) = (left, right) else { return left.or(right) };
        while left != right {
            if self.length(left) < self.length(right) {
                (left, right) = (right, left);
            }
            left = self.node(left).map(|node| node.earlier).unwrap_or_default();
        }
        Some(left)
    }

    fn node(&self, list: Proved) -> Option<&Node> {
        self.0.get(list.0?)
    }

    fn length(&self, list: Proved) -> usize {
        self.node(list).map_or(0, |node| node.length)
    }
}

/// What each exit status of a command, or of the script, would prove.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Status {
    pub passed: Reach,
    pub(crate) failed: Reach,
    /// As `failed`, if `cd`, `echo`, `tail` and their like are taken to work.
    pub blamed: Reach,
}

impl Status {
    pub(crate) const UNREACHABLE: Self = Self { passed: None, failed: None, blamed: None };

    pub(crate) fn success(at: Reach) -> Self {
        Self { passed: at, ..Self::UNREACHABLE }
    }

    pub(crate) fn failure(at: Reach) -> Self {
        Self { passed: None, failed: at, blamed: at }
    }

    /// Of a command that tells nothing about those before it.
    pub(crate) fn unknown(at: Reach) -> Self {
        Self { passed: at, failed: at, blamed: at }
    }

    pub(crate) fn if_failed(self) -> Self {
        Self { passed: None, ..self }
    }

    pub(crate) fn negated(self) -> Self {
        Self { passed: self.failed, failed: self.passed, blamed: self.passed }
    }

    pub(crate) fn or(self, other: Self, proofs: &Proofs) -> Self {
        Self {
            passed: proofs.common(self.passed, other.passed),
            failed: proofs.common(self.failed, other.failed),
            blamed: proofs.common(self.blamed, other.blamed),
        }
    }
}

/// The options of a shell that bear on exit statuses.
#[derive(Clone, Copy, Default)]
pub(crate) struct StatusOptions {
    pub exits_on_error: bool,
    pub has_pipefail: bool,
}

impl StatusOptions {
    /// Takes in the arguments of `set`, or of a shell.
    pub(crate) fn set(&mut self, arguments: &[Word]) {
        let mut words = arguments.iter().map(Word::text);
        while let Some(word) = words.next().filter(|word| word.starts_with(['-', '+'])) {
            if word.starts_with("--") {
                continue;
            }
            let is_on = word.starts_with('-');
            let long = if word.ends_with('o') { words.next() } else { None };
            if word.contains('e') || long == Some("errexit") {
                self.exits_on_error = is_on;
            }
            if long == Some("pipefail") {
                self.has_pipefail = is_on;
            }
        }
    }
}
