//! Reads a script for an approval. A script is plain if its text shows every command that it can
//! run, in bash and in zsh alike. Whatever this module does not list makes a script not plain.

mod commands;

use std::fmt;

use crate::syntax::tree::{
    Follows, List, Pipeline, RawWord, Redirect, RedirectTarget, Statement, StatementKind,
};
use crate::word::Word;
use crate::{Command, Incomplete, syntax};

const MAX_COMMANDS: usize = 256;
const MAX_DIRECTORIES: usize = 16;
/// The highest that both shells take for a descriptor.
const LAST_DESCRIPTOR: u32 = 9;

/// The operands of the `cd`s that lead from the script's start to a directory.
type Route = Vec<Word>;

#[derive(Debug, Default)]
pub struct PlainScript {
    /// Those that wrappers run among them. A call of a function is not: its body is.
    pub commands: Vec<PlainCommand>,
    pub inputs: Vec<Redirection>,
    pub outputs: Vec<Redirection>,
    /// The variables that it sets for more than one command.
    pub variables: Vec<String>,
    /// A shell that outlives the call keeps it.
    pub defines_function: bool,
    /// Those that some assignment may fill from the environment.
    inheriting: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct PlainCommand {
    pub words: Vec<Word>,
    /// The variables that are set for it alone.
    pub variables: Vec<String>,
    /// Each directory that it may work in.
    pub routes: Vec<Route>,
    /// The variables that the script is certain to have set by then.
    assigned: Vec<String>,
}

/// A file that is opened by `<` or `>`. `/dev/null` is none.
#[derive(Debug)]
pub struct Redirection {
    pub path: Word,
    pub routes: Vec<Route>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum NotPlain {
    Unread(Incomplete),
    /// The script has the named construct.
    Has(&'static str),
}

impl fmt::Display for NotPlain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unread(why) => why.fmt(f),
            Self::Has(what) => write!(f, "the script has {what}, which is never approved"),
        }
    }
}

impl PlainScript {
    pub fn read(script: &str) -> Result<Self, NotPlain> {
        let mut reader = Reader {
            found: Self::default(),
            place: Place::start(),
            functions: Vec::new(),
            assigned: Vec::new(),
            environment: Vec::new(),
            may_repeat: false,
            depth: 0,
        };
        reader.script(script)?;
        Ok(reader.found)
    }

    /// Whether this unknown part of a command's word can hold only the script's text, and the output
    /// or exit status of its commands.
    pub fn is_own_text(&self, part: &str, command: &PlainCommand) -> bool {
        let name = part.trim_matches(['$', '{', '}']).to_owned();
        is_output(part)
            || (part.starts_with('$')
                && command.assigned.contains(&name)
                && !self.inheriting.contains(&name))
    }
}

impl PlainCommand {
    /// For a command that only the ordinary reading has found, in a place that we cannot tell.
    pub fn unplaced(command: &Command) -> Self {
        let mut words = command.words().to_vec();
        words.extend(command.hidden_operands.then(|| Word::unresolved("…")));
        Self { words, variables: Vec::new(), routes: Vec::new(), assigned: Vec::new() }
    }

    /// Whether the ordinary reading has found this very command.
    pub fn is(&self, command: &Command) -> bool {
        !command.superseded
            && self.words.iter().map(Word::text).eq(command.words().iter().map(Word::text))
    }
}

/// Where the shell may be.
#[derive(Clone)]
struct Place {
    /// When the next command starts.
    now: Vec<Route>,
    /// Whatever has failed so far.
    ever: Vec<Route>,
}

impl Place {
    fn start() -> Self {
        Self { now: vec![Route::new()], ever: vec![Route::new()] }
    }

    fn forget_outcomes(&mut self) {
        self.now.clone_from(&self.ever);
    }

    fn enter(&mut self, directory: &Word) -> Result<(), NotPlain> {
        for route in &mut self.now {
            route.push(directory.clone());
        }
        self.ever.extend(self.now.iter().cloned());
        refuse_if(self.ever.len() > MAX_DIRECTORIES, "too many changes of directory")
    }
}

struct Reader {
    found: PlainScript,
    place: Place,
    /// Those that are certain to be defined.
    functions: Vec<String>,
    /// The same for variables.
    assigned: Vec<String>,
    /// The variables that the wrappers around the command at hand were given.
    environment: Vec<String>,
    /// Inside a loop or a function.
    may_repeat: bool,
    depth: usize,
}

impl Reader {
    fn script(&mut self, text: &str) -> Result<(), NotPlain> {
        // The shells, or the shells and our parser, disagree on these.
        refuse_if(
            text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'),
            "a control character",
        )?;
        refuse_if(
            text.contains(">!") || text.contains(">&!") || text.contains("coproc"),
            "syntax that the shells read differently",
        )?;
        let (list, problem) = syntax::parse_alone(text);
        if let Some(problem) = problem {
            return Err(NotPlain::Unread(problem));
        }
        for pipeline in &list {
            self.pipeline(pipeline)?;
            if let ([only], Follows::Nothing, false) =
                (pipeline.stages.as_slice(), pipeline.follows, pipeline.background)
            {
                self.note_definitions(&only.kind);
            }
        }
        Ok(())
    }

    fn note_definitions(&mut self, certain: &StatementKind) {
        match certain {
            StatementKind::Function { name, .. } => self.functions.push(name.clone()),
            StatementKind::Simple { assignments, words } if words.is_empty() => {
                let texts = assignments.iter().map(RawWord::unexpanded);
                self.assigned
                    .extend(texts.filter_map(|text| Some(text.split_once('=')?.0.to_owned())));
            }
            _ => {}
        }
    }

    fn list(&mut self, list: &List) -> Result<(), NotPlain> {
        list.iter().try_for_each(|pipeline| self.pipeline(pipeline))?;
        self.place.forget_outcomes();
        Ok(())
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Result<(), NotPlain> {
        if pipeline.follows != Follows::And {
            self.place.forget_outcomes();
        }
        if let [only] = pipeline.stages.as_slice() {
            self.statement(only)?;
        } else {
            // zsh runs the last stage in the shell itself.
            let (start, known) = (self.place.now.clone(), self.place.ever.len());
            for stage in &pipeline.stages {
                self.statement(stage)?;
                self.place.now.clone_from(&start);
            }
            self.place.now.extend_from_slice(&self.place.ever[known..]);
        }
        if pipeline.follows == Follows::Or || pipeline.is_negated {
            self.place.forget_outcomes();
        }
        Ok(())
    }

    fn in_subshell(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), NotPlain>,
    ) -> Result<(), NotPlain> {
        let (place, may_repeat) = (self.place.clone(), std::mem::take(&mut self.may_repeat));
        self.place.ever.clone_from(&place.now);
        read(self)?;
        (self.place, self.may_repeat) = (place, may_repeat);
        Ok(())
    }

    fn repeatedly(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), NotPlain>,
    ) -> Result<(), NotPlain> {
        let outer = std::mem::replace(&mut self.may_repeat, true);
        read(self)?;
        self.may_repeat = outer;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), NotPlain> {
        statement.redirects.iter().try_for_each(|redirect| self.redirect(redirect))?;
        match &statement.kind {
            // For a lone redirection, zsh starts a pager.
            kind if kind.is_empty() => Err(NotPlain::Has("a redirection without a command")),
            StatementKind::Simple { assignments, words } => self.simple_command(assignments, words),
            StatementKind::Subshell(list) => self.in_subshell(|reader| reader.list(list)),
            StatementKind::Group(list) => self.list(list),
            StatementKind::If(lists) => lists.iter().try_for_each(|list| self.list(list)),
            StatementKind::While { condition, body } => {
                self.repeatedly(|reader| reader.list(condition).and_then(|()| reader.list(body)))
            }
            StatementKind::For { name, words, body } => {
                let values = self
                    .words(words.as_deref().ok_or(NotPlain::Has("a loop over its arguments"))?)?;
                self.note_values(name, &values);
                self.set_variable(name);
                self.assigned.push(name.clone());
                self.repeatedly(|reader| reader.list(body))?;
                self.assigned.pop();
                Ok(())
            }
            StatementKind::Function { name, body } => {
                refuse_if(name == "cd" || self.place.ever.len() > 1, "both a function and a `cd`")?;
                self.found.defines_function = true;
                self.repeatedly(|reader| reader.statement(body))?;
                // It may be called from wherever a later `cd` leads.
                self.may_repeat = true;
                Ok(())
            }
            StatementKind::Case { .. } => Err(NotPlain::Has("a `case`")),
            StatementKind::Expression(_) | StatementKind::Value(_) | StatementKind::Export(_) => {
                Err(NotPlain::Has("`[[ ]]` or arithmetic"))
            }
        }
    }

    fn redirect(&mut self, redirect: &Redirect) -> Result<(), NotPlain> {
        refuse_if(redirect.descriptor > LAST_DESCRIPTOR, "a descriptor above 9")?;
        match &redirect.target {
            RedirectTarget::Read(path) => {
                let input = self.redirection(path)?;
                self.found.inputs.extend(input);
            }
            RedirectTarget::Write(path)
            | RedirectTarget::Append(path)
            | RedirectTarget::ReadWrite(path) => {
                let output = self.redirection(path)?;
                self.found.outputs.extend(output);
            }
            RedirectTarget::Duplicate(word) => {
                let is_descriptor =
                    matches!(word.as_bare().map(str::as_bytes), Some([b'0'..=b'2' | b'-']));
                refuse_if(!is_descriptor, "`>&` with a file")?;
            }
            RedirectTarget::HereString(word) => {
                refuse_if(word.expansions().next().is_some(), "an expansion in a here-string")?;
            }
            RedirectTarget::Heredoc(heredoc) => {
                let may_expand =
                    heredoc.body.get().is_none_or(|body| body.contains(['$', '`', '\\']));
                refuse_if(heredoc.expands && may_expand, "an expansion in a heredoc")?;
            }
        }
        Ok(())
    }

    fn redirection(&mut self, path: &RawWord) -> Result<Option<Redirection>, NotPlain> {
        let path = path.as_written();
        let is_known = !path.is_glob()
            && (path.is_literal()
                || (path.leading_gap() == Some("~") && path.tail(1).is_literal()));
        refuse_if(!is_known, "a redirection to an unknown path")?;
        if path.text() == "/dev/null" {
            return Ok(None);
        }
        refuse_if(path.text().starts_with("/dev/"), "a redirection to a device")?;
        Ok(Some(Redirection { path, routes: self.place.now.clone() }))
    }
}

fn is_output(part: &str) -> bool {
    part == "$?" || part.starts_with("$(") || part.starts_with('`')
}

fn refuse_if(has_it: bool, what: &'static str) -> Result<(), NotPlain> {
    if has_it { Err(NotPlain::Has(what)) } else { Ok(()) }
}
