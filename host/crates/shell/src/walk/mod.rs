//! Goes through a syntax tree as the shell would, taking every branch.
//!
//! Each step is given what is known of its standard input, and returns what is known of its
//! output. That is how the text in `echo .. | sh` finds its way to the shell that runs it.
//!
//! The walk recurses up to the depth limit, so steps that recurse leave their other work to small
//! functions, which keeps their stack frames small.

mod aliases;
mod braces;
mod builtins;
mod expand;
mod exposure;
mod fields;
mod files;
mod flow;
mod functions;
mod launch;
mod redirect;
mod run;
mod scope;
mod status;
mod transform;

use aliases::Aliases;
use files::WrittenFiles;
use functions::Functions;
use scope::{START, Scope};
use status::Statuses;
use tree::StatementKind;

use super::edit::Site;
use super::limits::{Budget, MAX_DEPTH, Work};
use super::proofs::{Proved, Reach, Status};
use super::syntax::{Language, tree};
use super::word::{Segment, Word};
use super::{Analysis, Incomplete, syntax};

/// What the limits count for starting on a nested script, on top of its text.
const SCRIPT_OVERHEAD: usize = 256;

pub(super) fn script(text: &str, language: Language, wrappers: &[Vec<String>]) -> Analysis {
    let mut walker = Walker::new(wrappers);
    walker.mode.language = language;
    walker.statuses.last = Status::success(Some(Proved::default()));
    // A harness may run the script inside an `&&` list of its own, where `set -e` does nothing.
    walker.mode.is_tested = true;
    let output = walker.parse_and_walk(text, &Word::unknown());
    walker.show(&output.origins);
    walker.finish()
}

struct Walker {
    analysis: Analysis,
    budget: Budget,
    scope: Scope,
    functions: Functions,
    aliases: Aliases,
    written: WrittenFiles,
    /// Those that packages declare.
    wrappers: Vec<Vec<String>>,
    statuses: Statuses,
    depth: usize,
    mode: Mode,
    /// One of several values was taken for the only one, so a variable may hold more than is known.
    has_guessed: bool,
}

/// What holds for everything inside the construct being walked.
#[derive(Clone, Copy, Default)]
struct Mode {
    language: Language,
    /// Its output goes down a pipe.
    piped: bool,
    /// Its input comes from a pipe or a redirection.
    fed: bool,
    /// This source may have been walked before.
    repeated: bool,
    /// The text was put together by an outer shell, which left `$PWD` for the starting directory.
    pwd_is_start: bool,
    hidden_operands: bool,
    /// It runs in a container or on another machine, so its paths are not ours.
    is_remote: bool,
    /// Its words may just as well be the arguments of an unknown program.
    is_guess: bool,
    is_restated: bool,
    /// Its source may just as well be prose, or code in another language.
    may_be_text: bool,
    /// How many rounds the `for` loops around it make together; 0 outside any.
    rounds: usize,
    /// Its status is tested, so `set -e` has no say.
    is_tested: bool,
    /// The pipe that takes its output, and the one that gives it its input.
    writes_to: Option<usize>,
    reads_from: Option<usize>,
    /// Where it runs beside other stages, whose results are not in yet: what was proved before them.
    pipeline_start: Reach,
    /// Of the simple command at hand.
    site: Site,
}

impl Walker {
    fn new(wrappers: &[Vec<String>]) -> Self {
        Self {
            analysis: Analysis::default(),
            budget: Budget::new(),
            scope: Scope::new(),
            functions: Functions::default(),
            aliases: Aliases::new(),
            written: WrittenFiles::new(),
            wrappers: wrappers.into(),
            statuses: Statuses::default(),
            depth: 0,
            mode: Mode::default(),
            has_guessed: false,
        }
    }

    fn finish(mut self) -> Analysis {
        self.join_status(self.statuses.exits);
        self.walk_traps(0);
        // What was not read may have ended the script in any way.
        if self.analysis.incomplete.is_none() {
            self.analysis.status = self.statuses.last;
        }
        self.walk_uncalled_functions();
        self.analysis
    }

    fn report(&mut self, problem: impl Into<Option<Incomplete>>) {
        if let Some(problem) = problem.into()
            && (problem.is_limit() || !self.mode.may_be_text)
        {
            problem.add_to(&mut self.analysis.incomplete);
        }
    }

    /// Takes `bytes` from the budget, or reports that the script is too large.
    fn afford(&mut self, work: Work, bytes: usize) -> bool {
        let affordable = self.budget.spend(work, bytes);
        if !affordable {
            self.report(Incomplete::TooLarge);
        }
        affordable
    }

    /// A copy of `text`, if the limits allow it.
    fn copy(&mut self, text: &Word) -> Word {
        if self.afford(Work::Values, text.size()) { text.clone() } else { Word::unknown() }
    }

    /// Whether one more script, call or wrapper may be entered. The parser bounds each tree.
    fn may_descend(&mut self) -> bool {
        if self.depth >= MAX_DEPTH {
            self.report(Incomplete::TooDeep);
            return false;
        }
        true
    }

    fn with_mode<T>(&mut self, change: impl Fn(&mut Mode), walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.mode;
        change(&mut self.mode);
        let result = walk(self);
        self.mode = outer;
        result
    }

    fn in_subshell<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let outer_traps = self.functions.traps.len();
        let outer_exits = std::mem::take(&mut self.statuses.exits);
        let outer_returns = self.statuses.returns.take();
        let result = self.with_mode(|_| {}, walk);
        self.join_status(self.statuses.exits);
        (self.statuses.exits, self.statuses.returns) = (outer_exits, outer_returns);
        self.walk_traps(outer_traps);
        self.scope = outer;
        result
    }

    fn may_read_script(&mut self, text: &str) -> bool {
        !text.is_empty()
            && self.may_descend()
            && self.afford(Work::Scripts, text.len() + SCRIPT_OVERHEAD)
    }

    /// Walks a script that was found inside the one being walked.
    fn nested_script(&mut self, script: &Word, stdin: &Word) -> Word {
        let text = script.text();
        if script.is_abridged() {
            self.report(Incomplete::TooLarge);
        }
        if !self.may_read_script(text) {
            return Word::unknown();
        }
        let outer = self.mode;
        self.mode.repeated = true;
        self.mode.pwd_is_start = mentions_start(script);
        let output = self.parse_and_walk(text, stdin);
        self.mode = outer;
        output
    }

    /// Walks a script that the current shell runs itself. Any part of it that is unknown may set
    /// variables and call functions.
    fn evaluated_script(&mut self, script: &Word, stdin: &Word) -> Word {
        self.load(&script.origins);
        let output = self.nested_script(script, stdin);
        if script.has_invisible_gap() || script.is_opaque() {
            self.note_unknown_script();
        }
        output
    }

    fn note_unknown_script(&mut self) {
        self.functions.has_unseen_calls = true;
        let variables = self.scope.variables.clone();
        if self.may_compare_variables() {
            for name in variables.names() {
                self.scope.variables.mark_uncertain(name);
            }
        }
    }

    fn parse_and_walk(&mut self, text: &str, stdin: &Word) -> Word {
        let (list, problem) =
            syntax::parse(text, self.mode.language, self.mode.repeated, &mut self.budget.tokens);
        self.report(problem);
        self.list(&list, stdin)
    }

    fn pipeline(&mut self, pipeline: &tree::Pipeline, stdin: &Word) -> Word {
        if let ([only], false) = (pipeline.stages.as_slice(), pipeline.background) {
            return self.statement(only, stdin);
        }
        let count = pipeline.stages.len();
        let first_pipe = self.analysis.pipes.open(count - 1, self.mode.writes_to);
        let (start, has_pipefail) = (self.reach(), self.scope.options.has_pipefail);
        let (mut piped, mut first_stage, mut failures) = (None, None, Status::UNREACHABLE);
        for (index, stage) in pipeline.stages.iter().enumerate() {
            let input = piped.as_ref().unwrap_or(stdin);
            // With `pipefail`, a success is one of all the stages.
            let is_chained = has_pipefail && index > 0;
            let so_far = if is_chained { self.statuses.last.passed } else { start };
            self.statuses.last = Status::success(so_far);
            piped = Some(self.in_subshell(|walker| {
                if index + 1 < count {
                    (walker.mode.piped, walker.mode.writes_to) = (true, Some(first_pipe + index));
                }
                if index > 0 {
                    (walker.mode.fed, walker.mode.reads_from) =
                        (true, Some(first_pipe + index - 1));
                }
                if is_chained {
                    walker.mode.pipeline_start = walker.mode.pipeline_start.or(start);
                }
                walker.statement(stage, input)
            }));
            first_stage.get_or_insert(self.statuses.last);
            failures = self.either(failures, self.statuses.last.if_failed());
        }
        if has_pipefail {
            self.join_status(failures);
        }
        self.statuses.first_stage = first_stage.filter(|_| !pipeline.background);
        piped.unwrap_or_default()
    }

    fn statement(&mut self, statement: &tree::Statement, stdin: &Word) -> Word {
        self.depth += 1;
        let mut streams = self.open(&statement.redirects, stdin);
        let input = streams.input.take();
        let output = match input {
            // `$(< file)`
            Some(text) if statement.kind.is_empty() && !streams.diverts_output() => text,
            Some(text) => self
                .with_mode(|mode| mode.fed = true, |walker| walker.unredirected(statement, &text)),
            None => self.unredirected(statement, stdin),
        };
        let output = self.deliver(streams, output);
        self.depth -= 1;
        output
    }

    fn unredirected(&mut self, statement: &tree::Statement, stdin: &Word) -> Word {
        match &statement.kind {
            StatementKind::Simple { assignments, words } => {
                self.simple_command(assignments, words, stdin)
            }
            StatementKind::Subshell(list) => self.in_subshell(|walker| walker.list(list, stdin)),
            StatementKind::Group(list) => self.list(list, stdin),
            StatementKind::If(lists) => self.if_clause(lists, stdin),
            StatementKind::While { condition, body } => {
                let start = self.reach();
                let output = self.while_loop(condition, body, statement.size, stdin);
                self.join_status(Status::unknown(start));
                output
            }
            StatementKind::For { name, words, body } => {
                let output = self.for_loop(name, words.as_deref(), body, stdin);
                self.join_status(Status::success(self.statuses.jumps));
                output
            }
            StatementKind::Case { words, arms } => self.case(words, arms, stdin),
            StatementKind::Expression(words) => {
                self.evaluate_all(words, stdin);
                self.mark_names_uncertain(words);
                self.forget_status();
                Word::default()
            }
            StatementKind::Value(words) => {
                let values = self.expand(words, stdin);
                self.forget_status();
                printed_value(&values)
            }
            StatementKind::Export(assignment) => {
                let assignment = self.expand_to_text(assignment, stdin);
                self.assign_to_environment(&assignment);
                self.forget_status();
                Word::default()
            }
            StatementKind::Function { name, body } => {
                self.define_function(name, body);
                self.statuses.last = Status::success(self.reach());
                Word::default()
            }
        }
    }
}

fn mentions_start(script: &Word) -> bool {
    script.segments().any(|segment| matches!(segment, Segment::Gap(START)))
}

/// What a PowerShell expression prints.
fn printed_value(words: &[Word]) -> Word {
    match words {
        [value] => value.with_newline(),
        _ => Word::unknown(),
    }
}
