//! The variables that a script has set so far, each with every value that it may hold.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use super::limits::{MAX_VALUES, MAX_VARIABLES};
use super::word::{Word, total_size};

/// The name under which `$1` and onwards are kept, as an array.
pub(super) const POSITIONAL: &str = "@";

/// Longer values are told apart by identity alone.
const MAX_COMPARED_BYTES: usize = 4096;
/// Longer values are not compared word by word.
const MAX_COVERED_BYTES: usize = 32 << 10;

/// The elements of an array; a scalar has one.
pub(super) type Value = Arc<[Word]>;

/// Sorted by name, and cheap to clone, since every command and subshell takes a snapshot.
#[derive(Debug, Clone, Default)]
pub(super) struct Variables(Arc<Vec<Arc<Variable>>>);

#[derive(Debug, Clone)]
struct Variable {
    name: Arc<str>,
    /// The values that it may hold, latest first. An opaque one stands for any value.
    candidates: Vec<Value>,
    exported: bool,
}

pub(super) fn unknown() -> Value {
    [Word::unknown()].into()
}

pub(super) fn is_unknown(value: &Value) -> bool {
    matches!(&**value, [word] if word.is_opaque())
}

fn same(a: &Value, b: &Value) -> bool {
    Arc::ptr_eq(a, b)
        || (is_unknown(a) && is_unknown(b) && a[0].origins == b[0].origins)
        || (is_short(a) && a == b)
}

fn is_short(value: &Value) -> bool {
    value.len() <= MAX_VALUES && total_size(value) <= MAX_COMPARED_BYTES
}

impl Variable {
    fn may_hold(&self, value: &Value) -> bool {
        self.candidates.iter().any(|candidate| same(candidate, value))
    }

    fn include(&mut self, value: &Value) {
        if self.may_hold(value) {
            return;
        }
        self.candidates.push(Arc::clone(value));
        if self.candidates.len() <= MAX_VALUES {
            return;
        }
        let (kept, rest) = match covering(&self.candidates) {
            Some(kept) => (kept, Word::rearranged()),
            None => (self.candidates[..1].to_vec(), Word::forgotten()),
        };
        self.candidates = kept;
        self.candidates.push([rest].into());
    }
}

/// The latest value, and a few others that have every word of the rest among them.
fn covering(values: &[Value]) -> Option<Vec<Value>> {
    let mut order = Vec::from_iter(values);
    if order.iter().any(|value| total_size(value) > MAX_COVERED_BYTES) {
        return None;
    }
    order[1..].sort_by_key(|value| Reverse(total_size(value)));
    let (mut kept, mut seen) = (Vec::new(), HashSet::new());
    for value in order {
        let before = seen.len();
        seen.extend(value.iter().flat_map(|word| word.text().split_whitespace()));
        if kept.is_empty() || seen.len() > before || is_unknown(value) {
            kept.push(Arc::clone(value));
        }
    }
    if kept.len() <= MAX_VALUES / 2 { Some(kept) } else { None }
}

impl Variables {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn has_room_for(&self, name: &str) -> bool {
        self.len() < MAX_VARIABLES || self.get(name).is_some()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|variable| &*variable.name)
    }

    pub(crate) fn candidates(&self, name: &str) -> &[Value] {
        match self.get(name) {
            Some(variable) => &variable.candidates,
            None => &[],
        }
    }

    pub(crate) fn exported_value(&self, name: &str) -> Option<&Word> {
        let variable = self.get(name).filter(|variable| variable.exported)?;
        variable.candidates.first()?.first()
    }

    pub(crate) fn set(&mut self, name: &str, values: impl IntoIterator<Item = Value>) {
        self.update(name, |variable| {
            variable.candidates.clear();
            for value in values {
                variable.include(&value);
            }
        });
    }

    /// Notes that `name` may have been given any value.
    pub(crate) fn mark_uncertain(&mut self, name: &str) {
        if self.get(name).is_some() {
            self.update(name, |variable| variable.include(&unknown()));
        }
    }

    pub(crate) fn set_exported(&mut self, name: &str, exported: bool) {
        self.update(name, |variable| variable.exported = exported);
    }

    pub(crate) fn unset(&mut self, name: &str) {
        if let Ok(index) = self.position(name) {
            Arc::make_mut(&mut self.0).remove(index);
        }
    }

    /// Puts `name` back as it was in `earlier`.
    pub(crate) fn restore(&mut self, name: &str, earlier: &Self) {
        match earlier.get(name) {
            _ if self.is_same_snapshot(earlier) => {}
            Some(old) => self.update(name, |variable| variable.clone_from(old)),
            None => self.unset(name),
        }
    }

    /// Adds what the variables hold on another path through the script. Returns the number of
    /// comparisons that this took.
    pub(crate) fn merge(&mut self, other: &Self) -> usize {
        let mut comparisons = self.len() + other.len();
        let before = self.clone();
        let only_theirs = other.0.iter().filter(|theirs| before.get(&theirs.name).is_none());
        for theirs in only_theirs {
            self.update(&theirs.name, |variable| variable.clone_from(theirs));
            self.mark_uncertain(&theirs.name);
        }
        for ours in before.differing_from(other) {
            let Some(theirs) = other.get(&ours.name) else {
                self.mark_uncertain(&ours.name);
                continue;
            };
            comparisons += ours.candidates.len() * theirs.candidates.len();
            self.update(&ours.name, |variable| {
                for value in &theirs.candidates {
                    variable.include(value);
                }
                if ours.candidates.is_empty() || theirs.candidates.is_empty() {
                    variable.include(&unknown());
                }
                variable.exported |= theirs.exported;
            });
        }
        comparisons
    }

    /// The variables that may hold a value here which they could not in `earlier`.
    pub(crate) fn changed_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = &'a str> {
        let changed = self.differing_from(earlier).filter(|variable| !earlier.covers(variable));
        changed.map(|variable| &*variable.name)
    }

    /// Whether each value of `variable` is possible here too.
    fn covers(&self, variable: &Variable) -> bool {
        match self.get(&variable.name) {
            Some(ours) => variable.candidates.iter().all(|value| ours.may_hold(value)),
            None => variable.candidates.iter().all(is_unknown),
        }
    }

    fn differing_from<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Variable> {
        self.0.iter().map(Arc::as_ref).filter(|variable| !other.shares(variable))
    }

    fn shares(&self, variable: &Variable) -> bool {
        self.get(&variable.name).is_some_and(|ours| std::ptr::eq(ours, variable))
    }

    /// What a child process inherits.
    pub(crate) fn environment(&self) -> Self {
        Self(Arc::new(self.exported().cloned().collect()))
    }

    pub(crate) fn is_same_snapshot(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Compares by identity, so that it is quick however long the values are.
    pub(crate) fn same_environment(&self, other: &Self) -> bool {
        self.is_same_snapshot(other)
            || self.exported().map(Arc::as_ptr).eq(other.exported().map(Arc::as_ptr))
    }

    fn exported(&self) -> impl Iterator<Item = &Arc<Variable>> {
        self.0.iter().filter(|variable| variable.exported)
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|variable| (*variable.name).cmp(name))
    }

    fn get(&self, name: &str) -> Option<&Variable> {
        self.position(name).ok().map(|index| &*self.0[index])
    }

    /// When full, a new variable takes its neighbour's place: the newest is likeliest to matter.
    fn update(&mut self, name: &str, change: impl FnOnce(&mut Variable)) {
        let position = self.position(name);
        let variables = Arc::make_mut(&mut self.0);
        let index = position.unwrap_or_else(|mut index| {
            if variables.len() == MAX_VARIABLES {
                index = index.saturating_sub(1);
                variables.remove(index);
            }
            let variable = Variable { name: name.into(), candidates: Vec::new(), exported: false };
            variables.insert(index, Arc::new(variable));
            index
        });
        change(Arc::make_mut(&mut variables[index]));
    }
}
