//! An event, and all that is derived from it. Each part is computed once, and only if some rule
//! asks for it.

mod call_input;
mod script;
mod skills;

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;

use call_input::CallInput;
pub use script::AnalyzedScript;

use crate::collect_files::{collect_exposed, collect_files, wiped_folders};
use crate::session::{History, Turn};
use crate::touched::{ExposedFiles, FileBefore};
use crate::watches::WatchedPaths;
use crate::{
    AssistantText, Dialect, Effort, Event, Fact, IncompleteCall, Kind, McpTool, OperationKind,
    Script, ScriptPaths, Session, ToolCall, TouchedFiles, World, WorldError,
};

/// An answer of the world's, which is asked for at most once.
type Asked<T> = OnceCell<Result<T, WorldError>>;

pub struct EventContext<'a> {
    pub event: &'a Event,
    pub world: &'a dyn World,
    /// Whether to spell out why each condition failed.
    pub(crate) explains: bool,
    /// Whether to note what each rule matched.
    pub keeps_evidence: bool,
    /// Why the session's state could not be used, if it once could not.
    state_failure: RefCell<Option<String>>,
    call_input: Option<CallInput<'a>>,
    scripts: RefCell<Vec<Rc<AnalyzedScript>>>,
    touched: OnceCell<TouchedFiles>,
    /// After a call, the same files with what was noted of them before it.
    touched_with_history: OnceCell<TouchedFiles>,
    touched_if_unquoted: OnceCell<TouchedFiles>,
    exposed: OnceCell<ExposedFiles>,
    wiped: OnceCell<(Vec<String>, Option<IncompleteCall>)>,
    start: OnceCell<String>,
    turn: Asked<Turn>,
    history: Asked<History>,
    watched_paths: OnceCell<WatchedPaths>,
    assistant_text: Asked<AssistantText>,
    model: Asked<Option<String>>,
    provider: Asked<Option<String>>,
    effort: Asked<Option<Effort>>,
    reply_id: OnceCell<Option<String>>,
}

impl<'a> EventContext<'a> {
    pub fn new(event: &'a Event, world: &'a dyn World, explains: bool) -> Self {
        Self {
            event,
            world,
            explains,
            keeps_evidence: false,
            state_failure: RefCell::default(),
            call_input: event.tool.as_ref().map(|call| CallInput::new(&call.input)),
            scripts: RefCell::default(),
            touched: OnceCell::new(),
            touched_with_history: OnceCell::new(),
            touched_if_unquoted: OnceCell::new(),
            exposed: OnceCell::new(),
            wiped: OnceCell::new(),
            start: OnceCell::new(),
            turn: OnceCell::new(),
            history: OnceCell::new(),
            watched_paths: OnceCell::new(),
            assistant_text: OnceCell::new(),
            model: OnceCell::new(),
            provider: OnceCell::new(),
            effort: OnceCell::new(),
            reply_id: OnceCell::new(),
        }
    }

    /// An explanation for the trace, which is put into words only if someone will read it.
    pub(crate) fn explanation(&self, words: impl FnOnce() -> String) -> String {
        if self.explains { words() } else { String::new() }
    }

    pub(crate) fn call(&self) -> Option<&'a ToolCall> {
        self.event.tool.as_ref()
    }

    pub(crate) fn mcp_tool(&self) -> Option<&'a McpTool> {
        self.call()?.mcp.as_ref()
    }

    pub(crate) fn call_input(&self) -> Option<&CallInput<'a>> {
        self.call_input.as_ref()
    }

    pub(crate) fn effort(&self) -> Result<Option<Effort>, WorldError> {
        self.effort.get_or_init(|| self.world.effort()).clone()
    }

    pub(crate) fn fact(&self, fact: Fact) -> Result<Option<String>, WorldError> {
        let event = self.event;
        Ok(match fact {
            Fact::Model => self.model.get_or_init(|| self.world.model()).clone()?,
            Fact::Provider => self.provider.get_or_init(|| self.world.provider()).clone()?,
            Fact::Effort => self.effort()?.and_then(|effort| Some(effort.tier?.to_string())),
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

    /// The new text that a file tool was given, for all of its files.
    pub(crate) fn text_added_by_tool(&self) -> Option<String> {
        if self.event.kind == Kind::ToolError {
            return None;
        }
        let texts = self.call()?.files.iter().filter_map(|operation| match operation.kind {
            OperationKind::Patch => Some(style_shell::patch::added_text(operation.text.as_ref()?)),
            _ => operation.text.clone(),
        });
        texts.reduce(|so_far, next| so_far + "\n" + &next)
    }

    pub(crate) fn assistant_text(&self) -> Result<&AssistantText, WorldError> {
        let text = self.assistant_text.get_or_init(|| self.world.new_assistant_text());
        text.as_ref().map_err(WorldError::clone)
    }

    pub(crate) fn reply_id(&self) -> Option<&str> {
        self.reply_id.get_or_init(|| self.world.reply_id()).as_deref()
    }

    pub(crate) fn turn(&self) -> Result<&Turn, WorldError> {
        let turn = self.turn.get_or_init(|| {
            let mut turn = Turn::default();
            self.with_session(&mut |session| turn = session.turn.clone())?;
            Ok(turn)
        });
        turn.as_ref().map_err(WorldError::clone)
    }

    pub(crate) fn history(&self) -> Result<&History, WorldError> {
        let history = self.history.get_or_init(|| {
            let mut history = History::default();
            self.with_session(&mut |session| history = session.history.clone())?;
            Ok(history)
        });
        history.as_ref().map_err(WorldError::clone)
    }

    /// Those that the history's snapshots are of.
    pub(crate) fn watched_paths(&self) -> &WatchedPaths {
        self.watched_paths.get_or_init(WatchedPaths::default)
    }

    pub(crate) fn set_watched_paths(&self, paths: &WatchedPaths) {
        self.watched_paths.get_or_init(|| paths.clone());
    }

    /// State that turns out to be damaged is started afresh, and so is worth a second try.
    pub(crate) fn with_session(
        &self,
        update: &mut dyn FnMut(&mut Session),
    ) -> Result<(), WorldError> {
        let mut has_run = false;
        let first_try = self.world.with_session(&mut |session| {
            has_run = true;
            if session.displaced.is_some() {
                self.state_failure.replace(session.displaced.clone());
            }
            update(session);
        });
        let Err(error) = first_try else { return Ok(()) };
        self.state_failure.replace(Some(error.to_string()));
        if has_run { Err(error) } else { self.world.with_session(update) }
    }

    /// For an update that the event can do without. A failure is told with the verdict.
    pub(crate) fn update_session(&self, mut update: impl FnMut(&mut Session)) {
        self.with_session(&mut update).ok();
    }

    pub(crate) fn take_state_failure(&self) -> Option<String> {
        self.state_failure.take()
    }

    /// The shell call's script, not analysed.
    pub(crate) fn raw_script(&self) -> Option<&'a Script> {
        self.call()?.script.as_ref()
    }

    /// What the event's shell call would run.
    pub fn script(&self) -> Option<Rc<AnalyzedScript>> {
        Some(self.analyze(&self.raw_script()?.text))
    }

    /// Reads any text as a script: in the call's dialect if it is the call's own, else as bash.
    pub(crate) fn analyze(&self, text: &str) -> Rc<AnalyzedScript> {
        if let Some(known) = self.scripts.borrow().iter().find(|known| known.text() == text) {
            return Rc::clone(known);
        }
        let dialect = match self.raw_script() {
            Some(script) if script.text == text => script.dialect,
            _ => Dialect::Posix,
        };
        let script = Rc::new(AnalyzedScript::new(text, dialect, self.world.wrappers()));
        self.scripts.borrow_mut().push(Rc::clone(&script));
        script
    }

    /// The id of a shell call that changes directory. Afterwards, a harness may report as `cwd`
    /// where the script ended, while its paths start from where it began.
    pub(crate) fn call_id_if_changing_directory(&self) -> Option<&'a str> {
        let id = self.call()?.id.as_deref()?;
        self.script()?.changes_directory().then_some(id)
    }

    /// The files that the call touches, by a file tool, a patch or a command.
    pub fn touched_files(&self) -> &TouchedFiles {
        if let Some(touched) = self.touched_with_history.get() {
            return touched;
        }
        self.touched.get_or_init(|| {
            let script = self.script();
            let analysis = script.as_ref().map(|script| &script.analysis);
            collect_files(self.event, self.start_directory(), analysis, self.world)
        })
    }

    /// The files whose content the call shows, sends or copies.
    pub(crate) fn exposed_files(&self) -> &ExposedFiles {
        self.exposed.get_or_init(|| {
            let script = self.script();
            let analysis = script.as_ref().map(|script| &script.analysis);
            collect_exposed(self.event, self.start_directory(), analysis, self.world)
        })
    }

    /// With why there may be more. `None` if the call is no shell call.
    pub(crate) fn wiped_folders(&self) -> Option<&(Vec<String>, Option<IncompleteCall>)> {
        let script = self.script()?;
        Some(self.wiped.get_or_init(|| {
            wiped_folders(self.event, self.start_directory(), &script.analysis, self.world)
        }))
    }

    pub fn paths_in<'s>(&'s self, script: &'s AnalyzedScript) -> ScriptPaths<'s> {
        ScriptPaths::new(Some(&script.analysis), Path::new(self.start_directory()), self.world)
    }

    /// Where the call's relative paths start from.
    fn start_directory(&self) -> &str {
        self.start.get_or_init(|| self.noted_start_directory().unwrap_or(self.cwd_or_root().into()))
    }

    /// What a script with a syntax error would touch if its quotes were not where we take them to be.
    pub(crate) fn touched_if_unquoted(&self, script: &AnalyzedScript) -> &TouchedFiles {
        self.touched_if_unquoted.get_or_init(|| {
            let analysis = style_shell::analyze_unquoted(script.text());
            collect_files(self.event, self.cwd_or_root(), Some(&analysis), self.world)
        })
    }

    /// After a call, adds what was noted of its files before it ran.
    pub(crate) fn add_file_history(&self, before: &[FileBefore]) {
        if !before.is_empty() {
            self.touched_with_history.set(self.touched_files().with_history(before)).ok();
        }
    }

    pub(crate) fn cwd_or_root(&self) -> &'a str {
        self.event.cwd.as_deref().unwrap_or("/")
    }

    fn noted_start_directory(&self) -> Option<String> {
        if !self.event.kind.is_after_call() {
            return None;
        }
        let id = self.call_id_if_changing_directory()?;
        let mut start = None;
        self.world.with_session(&mut |session| start = session.start_directory_of(id)).ok();
        start
    }
}
