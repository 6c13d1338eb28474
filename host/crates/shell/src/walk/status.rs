//! Follows exit statuses through `&&`, `||`, `exit`, `set -e` and `pipefail`.

use super::Walker;
use super::scope::assigned_name;
use crate::proofs::{Reach, Status};
use crate::syntax::tree::{Follows, Pipeline};
use crate::word::{Word, is_listed, program};

/// When a script fails, it is hardly for one of these.
const BLAMELESS: &str = ". cat cd date echo export head mkdir popd printf pushd pwd set sleep sort source tail tee unset";

/// The statuses that are at hand at some point of the walk.
#[derive(Default)]
pub(super) struct Statuses {
    /// `$?`.
    pub last: Status,
    /// `${PIPESTATUS[0]}`, right after a pipeline.
    pub first_stage: Option<Status>,
    /// A variable that holds one of those two.
    saved: Option<(String, Status)>,
    /// Of each `exit` of the current shell so far.
    pub exits: Status,
    /// Of each `return`, inside a function.
    pub returns: Option<Status>,
    /// At each `break` and `continue` so far.
    pub jumps: Reach,
}

impl Walker {
    /// What is proved here, whatever the last status was.
    pub(super) fn reach(&self) -> Reach {
        self.analysis.proofs.common(self.statuses.last.passed, self.statuses.last.failed)
    }

    pub(super) fn either(&self, first: Status, second: Status) -> Status {
        first.or(second, &self.analysis.proofs)
    }

    /// The script may also have come here with `other`.
    pub(super) fn join_status(&mut self, other: Status) {
        self.statuses.last = self.either(self.statuses.last, other);
    }

    pub(super) fn forget_status(&mut self) {
        self.statuses.last = Status::unknown(self.reach());
    }

    /// Walks one pipeline of a list. `is_tested` if `&&` or `||` follows it.
    pub(super) fn list_item(&mut self, pipeline: &Pipeline, is_tested: bool, stdin: &Word) -> Word {
        let before = self.statuses.last;
        let (entry, skipped) = match pipeline.follows {
            Follows::Nothing => (before, Status::UNREACHABLE),
            Follows::And => (Status::success(before.passed), before.if_failed()),
            Follows::Or => (before.if_failed(), Status::success(before.passed)),
        };
        self.statuses.last = entry;
        let (start, was_tested) = (self.reach(), self.mode.is_tested);
        self.mode.is_tested |= is_tested || pipeline.is_negated;
        let output = self.pipeline(pipeline, stdin);
        if pipeline.is_negated {
            self.statuses.last = self.statuses.last.negated();
        }
        if pipeline.background {
            self.statuses.last = Status::unknown(start);
        } else if self.scope.options.exits_on_error && !self.mode.is_tested {
            self.exit_with(self.statuses.last.if_failed());
            self.statuses.last = Status::success(self.statuses.last.passed);
        }
        self.mode.is_tested = was_tested;
        if pipeline.follows != Follows::Nothing {
            self.forget_saved_status();
        }
        self.join_status(skipped);
        output
    }

    /// For the end of code that may have been skipped.
    pub(super) fn forget_saved_status(&mut self) {
        (self.statuses.saved, self.statuses.first_stage) = (None, None);
    }

    fn exit_with(&mut self, status: Status) {
        self.statuses.exits = self.either(self.statuses.exits, status);
    }

    /// Notes the status of an assignment, before its substitutions are run.
    pub(super) fn begin_assignment(&mut self, assignment: &Word) {
        let name = assigned_name(assignment);
        let value = assignment.text().get(name.len() + 1..).unwrap_or_default();
        match self.status_in(value) {
            Some(status) => self.statuses.saved = Some((name.into(), status)),
            None => _ = self.statuses.saved.take_if(|(saved, _)| saved == name),
        }
        self.statuses.last = Status::success(self.reach());
    }

    /// The status that a word such as `$?` stands for.
    fn status_in(&self, word: &str) -> Option<Status> {
        match (word.strip_prefix('$')?.trim_matches(['{', '}']), &self.statuses.saved) {
            ("?", _) => Some(self.statuses.last),
            ("PIPESTATUS[0]", _) => self.statuses.first_stage,
            (name, Some((saved, status))) if name == saved => Some(*status),
            _ => None,
        }
    }

    /// Sets the status that a command has, unless something that it starts has a say.
    pub(super) fn begin_command(&mut self, words: &[Word]) {
        let here = self.reach();
        self.statuses.last = match program(words) {
            "true" | ":" => Status::success(here),
            "false" => Status::failure(here),
            "test" | "[" => self.compared_status(&words[1..]).unwrap_or(Status::unknown(here)),
            "exit" => {
                self.exit_with(self.given_status(words.get(1)));
                Status::UNREACHABLE
            }
            "return" if let Some(returns) = self.statuses.returns => {
                self.statuses.returns = Some(self.either(returns, self.given_status(words.get(1))));
                Status::UNREACHABLE
            }
            // In zsh, it ends the script.
            "return" => {
                self.exit_with(self.given_status(words.get(1)));
                Status::unknown(here)
            }
            "break" | "continue" => {
                self.statuses.jumps = self.analysis.proofs.common(self.statuses.jumps, here);
                Status::unknown(here)
            }
            _ => Status::unknown(here),
        };
        self.statuses.first_stage = None;
    }

    /// Of `exit WORD` or `return WORD`.
    fn given_status(&self, word: Option<&Word>) -> Status {
        let Some(word) = word else { return self.statuses.last };
        match word.text().parse::<u8>() {
            Ok(0) => Status::success(self.reach()),
            Ok(_) => Status::failure(self.reach()),
            Err(_) => self.status_in(word.text()).unwrap_or(Status::unknown(self.reach())),
        }
    }

    /// Of `[ $? -eq 0 ]` and its like.
    fn compared_status(&self, arguments: &[Word]) -> Option<Status> {
        let texts = Vec::from_iter(arguments.iter().take(5).map(Word::text));
        let ([word, operator, "0"] | [word, operator, "0", "]"]) = texts[..] else { return None };
        match operator {
            "-eq" | "=" | "==" => self.status_in(word),
            "-ne" | "!=" | "-gt" => Some(self.status_in(word)?.negated()),
            _ => None,
        }
    }

    /// Adds the command's own result to what its status proves.
    pub(super) fn end_command(&mut self, index: usize) {
        let Status { passed, failed, blamed } = self.statuses.last;
        let is_blameless = is_listed(BLAMELESS, self.analysis.commands[index].program());
        let proofs = &mut self.analysis.proofs;
        let with_failure = proofs.add(failed, index, false);
        self.statuses.last = Status {
            passed: proofs.add(passed, index, true),
            failed: with_failure,
            blamed: match blamed {
                _ if is_blameless => None,
                _ if blamed == failed => with_failure,
                _ => proofs.add(blamed, index, false),
            },
        };
    }
}
