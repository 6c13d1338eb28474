//! Lists, branches and loops. Every path is taken, and where paths meet, a variable may hold what
//! it held on any of them.

use std::borrow::Cow;
use std::sync::Arc;

use super::Walker;
use crate::exposure::Origins;
use crate::limits::Work;
use crate::proofs::Status;
use crate::syntax::tree;
use crate::syntax::tree::{Follows, List, StatementKind};
use crate::variables::{POSITIONAL, Variables};
use crate::word::Word;
use crate::{Incomplete, NumberRange};

/// What the limits count for one comparison of variables or values.
const COMPARISON: usize = 32;
/// What they count for one round of a `for` loop, on top of its body.
const ROUND: usize = 32;

impl Walker {
    pub(super) fn may_compare_variables(&mut self) -> bool {
        self.afford(Work::Values, (self.scope.variables.len() + 1) * COMPARISON)
    }

    /// The script may also have come here with `other`.
    pub(super) fn merge(&mut self, other: &Variables) {
        if !self.scope.variables.is_same_snapshot(other) && self.may_compare_variables() {
            if !other.names().all(|name| self.scope.variables.has_room_for(name)) {
                self.report(Incomplete::TooLarge);
            }
            let comparisons = self.scope.variables.merge(other);
            self.afford(Work::Values, comparisons * COMPARISON);
        }
    }

    /// Adds the variables as they are now to `paths`, and leaves them unchanged.
    pub(super) fn note_path(&mut self, paths: &mut Option<Variables>) {
        let current = self.scope.variables.clone();
        self.join(paths.take());
        *paths = Some(std::mem::replace(&mut self.scope.variables, current));
    }

    /// The script may also have come here by the paths that were noted, if there are any.
    pub(super) fn join(&mut self, paths: Option<Variables>) {
        if let Some(other) = paths {
            self.merge(&other);
        }
    }

    pub(super) fn list(&mut self, list: &[tree::Pipeline], stdin: &Word) -> Word {
        let mut output = Word::default();
        let (mut skips, mut previous) = (None, Follows::Nothing);
        for (index, pipeline) in list.iter().enumerate() {
            // In a run of one operator, each command runs only if the one before it did.
            if pipeline.follows != previous {
                self.join(skips.take());
            }
            previous = pipeline.follows;
            if previous != Follows::Nothing {
                self.note_path(&mut skips);
                // `cd ""` succeeds, and stays where it is.
                self.scope.is_cd_unchecked &= self.scope.directory.is_opaque();
            }
            let is_tested =
                list.get(index + 1).is_some_and(|next| next.follows != Follows::Nothing);
            let printed = self.list_item(pipeline, is_tested, stdin);
            if output == Word::default() {
                output = printed;
            } else {
                output.push_word(&printed);
            }
        }
        self.join(skips);
        self.forget_saved_status();
        output
    }

    fn condition(&mut self, list: &List, stdin: &Word) -> Word {
        self.with_mode(|mode| mode.is_tested = true, |walker| walker.list(list, stdin))
    }

    /// Walks `body` as one of several that exclude each other, and notes in `ends` how it ends.
    /// Only the last one's `cd` carries over.
    fn alternative(
        &mut self,
        body: &List,
        is_last: bool,
        ends: &mut Option<Variables>,
        stdin: &Word,
    ) -> Word {
        let (variables, directory) =
            (self.scope.variables.clone(), Arc::clone(&self.scope.directory));
        let output = self.list(body, stdin);
        self.note_path(ends);
        self.scope.variables = variables;
        if !is_last {
            self.scope.directory = directory;
        }
        output
    }

    /// Goes on from the `ends` of the alternatives, or from before them if all can be skipped.
    fn after_alternatives(&mut self, ends: Option<Variables>, may_skip: bool) {
        let Some(ends) = ends else { return };
        let skipped = std::mem::replace(&mut self.scope.variables, ends);
        if may_skip {
            self.merge(&skipped);
        }
    }

    /// `lists` holds each condition and its body, and then the `else` body if there is one.
    pub(super) fn if_clause(&mut self, lists: &[List], stdin: &Word) -> Word {
        let (mut output, mut ends) = (Word::unknown(), None);
        let (mut undecided, mut end) = (self.statuses.last, Status::UNREACHABLE);
        for (index, list) in lists.iter().enumerate() {
            let is_last = index + 1 == lists.len();
            if index % 2 == 1 {
                undecided = self.statuses.last.if_failed();
                self.statuses.last = Status::success(self.statuses.last.passed);
            } else {
                self.statuses.last = std::mem::take(&mut undecided);
            }
            if is_last || index % 2 == 1 {
                output.push_word(&self.alternative(list, is_last, &mut ends, stdin));
                end = self.either(end, self.statuses.last);
            } else {
                output.push_word(&self.condition(list, stdin));
            }
        }
        self.statuses.last = self.either(end, Status::success(undecided.failed));
        self.after_alternatives(ends, lists.len().is_multiple_of(2));
        output
    }

    pub(super) fn case(
        &mut self,
        words: &[tree::RawWord],
        arms: &[tree::Arm],
        stdin: &Word,
    ) -> Word {
        self.evaluate_all(words, stdin);
        let (mut output, mut ends) = (Word::unknown(), None);
        let start = Status::success(self.reach());
        let mut end = start;
        for (index, arm) in arms.iter().enumerate() {
            let is_last = index + 1 == arms.len();
            self.statuses.last = start;
            output.push_word(&self.alternative(&arm.body, is_last, &mut ends, stdin));
            end = self.either(end, self.statuses.last);
            if arm.falls_through {
                self.join(ends.clone());
            }
        }
        self.statuses.last = end;
        let has_default = words.iter().skip(1).any(|pattern| pattern.as_bare() == Some("*"));
        self.after_alternatives(ends, !has_default);
        output
    }

    /// Walks something that `break`, `continue` or `return` can leave early.
    pub(super) fn with_jump_target<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.jumps.take();
        let result = walk(self);
        let inner = std::mem::replace(&mut self.scope.jumps, outer);
        if inner.is_some() {
            self.join(inner);
            // The jump may lead further out.
            self.jump();
        }
        result
    }

    pub(super) fn jump(&mut self) {
        let mut jumps = self.scope.jumps.take();
        self.note_path(&mut jumps);
        self.scope.jumps = jumps;
    }

    /// Walks a loop whose number of rounds is unknown. A second round shows what the first one's
    /// assignments lead to; whatever the first changed may by then hold anything.
    pub(super) fn repeatedly(&mut self, size: usize, round: impl Fn(&mut Self) -> Word) -> Word {
        let before = self.scope.variables.clone();
        let directory = Arc::clone(&self.scope.directory);
        let unstarted = Status::unknown(self.reach());
        let output = self.with_jump_target(&round);
        self.join_status(unstarted);
        self.merge(&before);
        let after = self.scope.variables.clone();
        if after.is_same_snapshot(&before) || !self.may_compare_variables() {
            return output;
        }
        let changed = Vec::from_iter(after.changed_since(&before));
        if !changed.is_empty() && self.afford(Work::Replay, size) {
            self.mark_all_uncertain(changed.iter().copied());
            let entry = self.scope.variables.clone();
            self.scope.directory = directory;
            self.with_mode(|mode| mode.repeated = true, |walker| walker.with_jump_target(&round));
            self.join_status(unstarted);
            self.merge(&entry);
        }
        output
    }

    pub(super) fn while_loop(
        &mut self,
        condition: &List,
        body: &List,
        size: usize,
        stdin: &Word,
    ) -> Word {
        if !starts_with_read(condition) || stdin.text().is_empty() {
            return self.repeatedly(size, |walker| walker.while_round(condition, body, stdin));
        }
        let input = self.copy(stdin).without_final_newlines();
        self.each_round(input.split(|c| c == '\n'), size, |walker, line| {
            if stdin.is_literal() {
                walker.while_round(condition, body, &line)
            } else {
                walker.repeatedly(size, |walker| walker.while_round(condition, body, &line))
            }
        })
    }

    fn while_round(&mut self, condition: &List, body: &List, stdin: &Word) -> Word {
        let mut output = Word::unknown();
        output.push_word(&self.condition(condition, stdin));
        self.jump();
        let mut rest = Cow::Borrowed(stdin);
        if starts_with_read(condition) && !stdin.origins.is_empty() {
            rest.to_mut().origins = Origins::default();
        }
        output.push_word(&self.list(body, &rest));
        output
    }

    pub(super) fn for_loop(
        &mut self,
        name: &str,
        words: Option<&[tree::RawWord]>,
        body: &List,
        stdin: &Word,
    ) -> Word {
        let statements = body.iter().flat_map(|pipeline| &pipeline.stages);
        let size = ROUND + statements.map(|statement| statement.size).sum::<usize>();
        let lists: Vec<Vec<Word>> = match words {
            Some(words) => {
                let evaluated = self.evaluate_all(words, stdin);
                self.readings(&evaluated)
            }
            None => Vec::from_iter(self.values(POSITIONAL).iter().map(|value| value.to_vec())),
        };
        let is_counted =
            matches!(&*lists, [list] if !list.is_empty() && list.iter().all(is_one_known_value));
        let mut values = lists.concat();
        if values.is_empty() {
            values.push(Word::unknown());
        }
        let rounds = self.mode.rounds.max(1).saturating_mul(values.len());
        self.each_round(values.into_iter(), size, |walker, value| {
            walker.mode.rounds = rounds;
            walker.set_variable(name, [[value].into()]);
            if is_counted {
                walker.list(body, stdin)
            } else {
                let start = walker.scope.variables.clone();
                walker.repeatedly(size, |walker| {
                    walker.scope.variables.restore(name, &start);
                    walker.list(body, stdin)
                })
            }
        })
    }

    fn each_round(
        &mut self,
        values: impl Iterator<Item = Word>,
        size: usize,
        round: impl Fn(&mut Self, Word) -> Word,
    ) -> Word {
        self.with_jump_target(|walker| {
            let mut output = Word::default();
            for (index, value) in values.enumerate() {
                if index > 0 && !walker.afford(Work::Replay, size) {
                    break;
                }
                output.push_word(&walker.with_mode(
                    |mode| mode.repeated |= index > 0,
                    |walker| walker.with_jump_target(|walker| round(walker, value)),
                ));
            }
            output
        })
    }
}

fn is_one_known_value(word: &Word) -> bool {
    word.is_literal() && !word.is_glob() && !NumberRange::is_in(word.text())
}

fn starts_with_read(list: &List) -> bool {
    let first = list.first().and_then(|pipeline| pipeline.stages.first());
    matches!(first.map(|statement| &statement.kind), Some(StatementKind::Simple { words, .. })
        if words.first().and_then(tree::RawWord::as_bare) == Some("read"))
}
