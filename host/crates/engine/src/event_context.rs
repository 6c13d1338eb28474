//! An event under examination. Whatever is derived from it is computed once, and only if some
//! rule asks.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;

use style_shell::{Analysis, Command, NumberRange};

use super::input::Input;
use super::session::Turn;
use super::touch::{Prior, TouchedFile, TouchedFiles};
use super::{
    Access, AssistantText, Dialect, Effort, Event, Fact, Field, Kind, OperationKind, PathSet,
    Pattern, Session, When, World, WorldError, normalize_path, skills, touch,
};

pub struct EventContext<'a> {
    pub event: &'a Event,
    pub world: &'a dyn World,
    /// Whether to spell out why each condition failed.
    pub(super) explains: bool,
    /// Whether to note what each rule matched.
    pub keeps_evidence: bool,
    /// Why the session's state could not be used, if it once could not.
    pub(super) state_failure: RefCell<Option<String>>,
    input: Option<Input<'a>>,
    scripts: RefCell<Vec<Rc<ReadScript>>>,
    touches: OnceCell<TouchedFiles>,
    /// After a call, the same with what was noted before it.
    recalled_touches: OnceCell<TouchedFiles>,
    /// What a script with a syntax error might touch.
    unquoted_touches: OnceCell<TouchedFiles>,
    turn: OnceCell<Result<Turn, WorldError>>,
    words: OnceCell<Result<AssistantText, WorldError>>,
    model: OnceCell<Result<Option<String>, WorldError>>,
    provider: OnceCell<Result<Option<String>, WorldError>>,
    effort: OnceCell<Result<Option<Effort>, WorldError>>,
}

/// A shell script and what it would run.
pub struct ReadScript {
    text: String,
    pub analysis: Analysis,
    lines: OnceCell<Vec<String>>,
}

impl ReadScript {
    /// Whether all of these stand in the text as words, in quotes or not.
    pub fn has_words(&self, words: &[String]) -> bool {
        let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
        let stands_in = |text: &str, word: &str| {
            text.match_indices(word).any(|(at, _)| {
                !text[..at].ends_with(is_in_word)
                    && !text[at + word.len()..].starts_with(is_in_word)
            })
        };
        let unquoted = self.text.replace(['\'', '"', '\\'], "");
        words.iter().all(|word| stands_in(&self.text, word) || stands_in(&unquoted, word))
    }

    /// Whether a match of the pattern could be put together from the text's words.
    pub fn may_spell(&self, pattern: &Pattern) -> bool {
        let is_spelled = |needle: &String| needle.split(' ').all(|word| self.text.contains(word));
        pattern.required_literals().is_none_or(|literals| literals.iter().any(is_spelled))
    }

    /// Whether its lines show all that it runs, word for word.
    pub fn is_spelled_out(&self) -> bool {
        self.analysis.incomplete.is_none()
            && !self.analysis.commands.iter().any(Command::is_abridged)
            && !self.lines().iter().any(|line| NumberRange::is_in(line))
    }

    /// Each simple command, as `shell_regex` sees it.
    pub fn lines(&self) -> &[String] {
        (self.lines).get_or_init(|| self.analysis.commands.iter().map(Command::render).collect())
    }
}

impl<'a> EventContext<'a> {
    pub fn new(event: &'a Event, world: &'a dyn World, explains: bool) -> Self {
        Self {
            event,
            world,
            explains,
            keeps_evidence: false,
            state_failure: RefCell::default(),
            input: event.tool.as_ref().map(|call| Input::new(&call.input)),
            scripts: RefCell::default(),
            touches: OnceCell::new(),
            recalled_touches: OnceCell::new(),
            unquoted_touches: OnceCell::new(),
            turn: OnceCell::new(),
            words: OnceCell::new(),
            model: OnceCell::new(),
            provider: OnceCell::new(),
            effort: OnceCell::new(),
        }
    }

    pub(super) fn effort(&self) -> Result<Option<Effort>, WorldError> {
        self.effort.get_or_init(|| self.world.effort()).clone()
    }

    pub(super) fn fact(&self, fact: Fact) -> Result<Option<String>, WorldError> {
        let event = self.event;
        Ok(match fact {
            Fact::Model => self.model.get_or_init(|| self.world.model()).clone()?,
            Fact::Provider => self.provider.get_or_init(|| self.world.provider()).clone()?,
            Fact::Effort => self.effort()?.and_then(|e| e.tier).map(|tier| tier.to_string()),
            Fact::RawEffort => self.effort()?.map(|effort| effort.raw),
            Fact::HarnessName => Some(self.world.harness_name().into()),
            Fact::HarnessVersion => self.world.harness_version(),
            Fact::Cwd => event.cwd.clone(),
            Fact::PermissionMode => event.permission_mode.clone(),
            Fact::Agent if event.agent_id.is_none() => Some("main".into()),
            Fact::Agent => event.agent_type.clone(),
            Fact::SessionId => event.session_id.clone(),
            Fact::TurnId => event.turn_id.clone(),
        })
    }

    /// A field's values: one, or any number for a list. `None` if the event lacks the field.
    pub(super) fn values<'v>(
        &'v self,
        field: &Field,
        file: Option<&'v TouchedFile>,
    ) -> Result<Option<Vec<Cow<'v, str>>>, WorldError> {
        let list = match field {
            Field::TurnFiles => &self.turn()?.files,
            Field::TurnCommands => &self.turn()?.commands,
            Field::SkillName => {
                return Ok(Some(skills::used(self).into_iter().map(Cow::from).collect()));
            }
            _ => return Ok(self.value(field, file)?.map(|value| vec![value])),
        };
        Ok(Some(list.iter().map(Cow::from).collect()))
    }

    pub(super) fn value<'v>(
        &'v self,
        field: &Field,
        file: Option<&'v TouchedFile>,
    ) -> Result<Option<Cow<'v, str>>, WorldError> {
        let event = self.event;
        let call = event.tool.as_ref();
        let mcp = call.and_then(|call| call.mcp.as_ref());
        let roots = || self.world.roots();
        let text = |text: Option<&'v String>| text.map(Cow::from);
        Ok(match field {
            Field::Cwd => text(event.cwd.as_ref()),
            Field::Prompt => text(event.prompt.as_ref().map(|prompt| &prompt.text)),
            Field::ToolName => text(call.map(|call| &call.name)),
            Field::ToolCanonical => text(call.and_then(|call| call.categories.first())),
            Field::ToolInput => self.input.as_ref().map(|input| input.compact().into()),
            Field::ToolInputAt(path) => self.input.as_ref().and_then(|input| input.at(path)),
            Field::ToolAdded if event.kind == Kind::ToolError => None,
            Field::ToolAdded => self.added().map(Cow::from),
            Field::ToolOutput => text(call.and_then(|call| call.output.as_ref())),
            Field::McpServer => text(mcp.map(|mcp| &mcp.server)),
            Field::McpTool => text(mcp.map(|mcp| &mcp.tool)),
            Field::SkillName => Some(skills::used(self).join("\n").into()),
            Field::FilePath => file.map(|file| roots().display(&file.path).into()),
            Field::FileInProject => file.map(|file| file.is_in_project(roots()).to_string().into()),
            Field::FileAdded => file.and_then(|file| file.added(self.world.disk())).map(Cow::from),
            Field::FileRemoved => file.and_then(|f| f.removed(self.world.disk())).map(Cow::from),
            Field::TurnFiles => Some(Vec::from_iter(self.turn()?.files.iter()).join("\n").into()),
            Field::TurnCommands => {
                Some(Vec::from_iter(self.turn()?.commands.iter()).join("\n").into())
            }
            Field::AssistantText => text(self.words()?.text.as_ref()),
            Field::AssistantThinking => text(self.words()?.thinking.as_ref()),
        })
    }

    fn added(&self) -> Option<String> {
        let operations = self.event.tool.as_ref()?.files.iter();
        let texts = operations.filter_map(|operation| match operation.kind {
            OperationKind::Patch => Some(style_shell::patch::added_text(operation.text.as_ref()?)),
            _ => operation.text.clone(),
        });
        texts.reduce(|so_far, next| so_far + "\n" + &next)
    }

    fn words(&self) -> Result<&AssistantText, WorldError> {
        self.words
            .get_or_init(|| self.world.new_assistant_text())
            .as_ref()
            .map_err(WorldError::clone)
    }

    pub(super) fn turn(&self) -> Result<&Turn, WorldError> {
        let read = || {
            let mut turn = Turn::default();
            self.with_session(&mut |session| turn = session.turn.clone())?;
            Ok(turn)
        };
        self.turn.get_or_init(read).as_ref().map_err(WorldError::clone)
    }

    /// State that turns out to be damaged is started afresh, and so is worth a second try.
    pub(super) fn with_session(
        &self,
        update: &mut dyn FnMut(&mut Session),
    ) -> Result<(), WorldError> {
        let mut has_run = false;
        let first = self.world.with_session(&mut |session| {
            has_run = true;
            if session.displaced.is_some() {
                self.state_failure.replace(session.displaced.clone());
            }
            update(session);
        });
        let Err(why) = first else { return Ok(()) };
        self.state_failure.replace(Some(why.to_string()));
        if has_run { Err(why) } else { self.world.with_session(update) }
    }

    pub(super) fn recall(&self, priors: &[Prior]) {
        if !priors.is_empty() {
            self.recalled_touches.set(self.touched_files().knowing(priors)).ok();
        }
    }

    /// What the event's shell call would run.
    pub fn script(&self) -> Option<Rc<ReadScript>> {
        Some(self.read_script(&self.event.tool.as_ref()?.script.as_ref()?.text))
    }

    /// Reads any text as a script: in the call's dialect if it is the call's own, else as bash.
    pub(super) fn read_script(&self, text: &str) -> Rc<ReadScript> {
        if let Some(known) = self.scripts.borrow().iter().find(|known| known.text == text) {
            return Rc::clone(known);
        }
        let own = self.event.tool.as_ref().and_then(|call| call.script.as_ref());
        let analysis = match own.filter(|own| own.text == text).map(|own| own.dialect) {
            Some(Dialect::PowerShell) => style_shell::analyze_powershell(text),
            _ => style_shell::analyze(text),
        };
        let script = Rc::new(ReadScript { text: text.into(), analysis, lines: OnceCell::new() });
        self.scripts.borrow_mut().push(Rc::clone(&script));
        script
    }

    /// The id of a shell call that changes directory. Afterwards, a harness may report as `cwd`
    /// where the script ended, while its paths start from where it began.
    pub(super) fn wandering_call(&self) -> Option<&str> {
        let id = self.event.tool.as_ref()?.id.as_deref()?;
        let moves = |command: &Command| {
            matches!(command.program(), "cd" | "pushd" | "popd" | "Set-Location")
        };
        self.script()?.analysis.commands.iter().any(moves).then_some(id)
    }

    /// For a script with a syntax error: whether it names such a file, or would touch one if its
    /// quotes were not where we take them to be.
    pub(super) fn may_hide_files(&self, paths: &PathSet, access: &[Access]) -> bool {
        let Some(script) = self.script() else {
            return true;
        };
        let start = self.event.cwd.as_deref().unwrap_or("/");
        let mut words =
            script.text.split(|c: char| c.is_whitespace() || "'\"`()<>|&;=".contains(c));
        let is_named = |word: &str| {
            paths.contains(&normalize_path(Path::new(start), word), false, self.world.roots())
        };
        // A set that holds any odd word, as `*` does, learns nothing from the script's.
        if !is_named("\u{1}") && words.any(is_named) {
            return true;
        }
        let touches = self.unquoted_touches.get_or_init(|| {
            touch::find(
                self.event,
                start,
                Some(&style_shell::analyze_unquoted(&script.text)),
                self.world,
            )
        });
        let selected = touches.select(paths, access, &When::default(), self.world);
        !selected.is_empty()
            || selected.incomplete.is_some_and(|doubt| doubt.is_limit)
            || (touches.has_patch && access != [Access::Read])
    }

    /// The files that the call touches, by any route.
    pub fn touched_files(&self) -> &TouchedFiles {
        if let Some(touches) = self.recalled_touches.get() {
            return touches;
        }
        self.touches.get_or_init(|| {
            let script = self.script();
            let mut start = None;
            if let Some(id) = self.wandering_call().filter(|_| self.event.kind.is_after_call()) {
                self.world.with_session(&mut |session| start = session.start_of(id)).ok();
            }
            let start = start.as_deref().or(self.event.cwd.as_deref()).unwrap_or("/");
            touch::find(
                self.event,
                start,
                script.as_ref().map(|script| &script.analysis),
                self.world,
            )
        })
    }
}
