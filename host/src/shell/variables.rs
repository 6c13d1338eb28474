//! The variables that a script has set so far.

use std::sync::Arc;

use super::limits::MAX_VARIABLES;
use super::word::Word;

/// How many possible values are kept for a variable that is set on several branches.
const MAX_CANDIDATES: usize = 4;

/// The elements of an array; a scalar has one.
pub(super) type Value = Arc<[Word]>;

/// Cheap to clone, since every command and subshell takes a snapshot.
#[derive(Debug, Clone, Default)]
pub(super) struct Variables(Arc<Vec<Arc<Variable>>>);

#[derive(Debug, Clone)]
struct Variable {
    name: Arc<str>,
    /// The values that it may hold, latest first.
    candidates: Vec<Value>,
    exported: bool,
}

impl Variables {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn has_room_for(&self, name: &str) -> bool {
        self.len() < MAX_VARIABLES || self.get(name).is_some()
    }

    pub fn candidates(&self, name: &str) -> &[Value] {
        self.get(name).map_or(&[], |variable| &variable.candidates)
    }

    pub fn exported_value(&self, name: &str) -> Option<&Word> {
        let variable = self.get(name).filter(|variable| variable.exported)?;
        variable.candidates.first()?.first()
    }

    /// Sets a value. Unless it is `certain` to be set, the earlier ones remain possible.
    pub fn set(&mut self, name: &str, value: Value, certain: bool) {
        self.update(name, |variable| {
            let kept = if certain { 0 } else { MAX_CANDIDATES - 1 };
            variable.candidates.truncate(kept);
            variable.candidates.insert(0, value);
        });
    }

    pub fn set_exported(&mut self, name: &str, exported: bool) {
        self.update(name, |variable| variable.exported = exported);
    }

    pub fn unset(&mut self, name: &str) {
        if self.get(name).is_some() {
            Arc::make_mut(&mut self.0).retain(|variable| &*variable.name != name);
        }
    }

    /// Puts `name` back as it was in `earlier`.
    pub fn restore(&mut self, name: &str, earlier: &Self) {
        match earlier.get(name) {
            _ if Arc::ptr_eq(&self.0, &earlier.0) => {}
            Some(old) => self.update(name, |variable| variable.clone_from(old)),
            None => self.unset(name),
        }
    }

    /// What a child process inherits.
    pub fn environment(&self) -> Self {
        Self(Arc::new(self.exported().cloned().collect()))
    }

    /// Compares by identity, so that it is quick however long the values are.
    pub fn same_environment(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || self
                .exported()
                .map(Arc::as_ptr)
                .eq(other.exported().map(Arc::as_ptr))
    }

    fn exported(&self) -> impl Iterator<Item = &Arc<Variable>> {
        self.0.iter().filter(|variable| variable.exported)
    }

    fn get(&self, name: &str) -> Option<&Variable> {
        let mut variables = self.0.iter().map(Arc::as_ref);
        variables.find(|variable| &*variable.name == name)
    }

    /// When full, this forgets the oldest variable: the newest is likelier to matter.
    fn update(&mut self, name: &str, change: impl FnOnce(&mut Variable)) {
        let variables = Arc::make_mut(&mut self.0);
        if let Some(variable) = variables.iter_mut().find(|old| &*old.name == name) {
            return change(Arc::make_mut(variable));
        }
        if variables.len() == MAX_VARIABLES {
            variables.remove(0);
        }
        let mut variable = Variable {
            name: name.into(),
            candidates: Vec::new(),
            exported: false,
        };
        change(&mut variable);
        variables.push(Arc::new(variable));
    }
}
