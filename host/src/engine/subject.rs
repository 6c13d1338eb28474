//! An event under examination. Whatever is derived from it is computed once, and only if some
//! rule asks.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::input::Input;
use super::session::Turn;
use super::touch::{self, Touch, Touches};
use super::{Dialect, Effort, Event, Fact, Field, OperationKind, Words, World};
use crate::shell::{self, Analysis, Command};

pub struct Subject<'a> {
    pub event: &'a Event,
    pub world: &'a dyn World,
    /// Whether to spell out why each condition failed.
    pub(super) explains: bool,
    /// Whether to note what each rule matched.
    pub keeps_evidence: bool,
    input: Option<Input<'a>>,
    scripts: RefCell<Vec<Rc<ReadScript>>>,
    touches: OnceCell<Touches>,
    turn: OnceCell<Result<Turn, String>>,
    words: OnceCell<Result<Words, String>>,
    model: OnceCell<Result<Option<String>, String>>,
    provider: OnceCell<Result<Option<String>, String>>,
    effort: OnceCell<Result<Option<Effort>, String>>,
}

/// A shell script and what it would run.
pub struct ReadScript {
    text: String,
    pub analysis: Analysis,
    lines: OnceCell<Vec<String>>,
}

impl ReadScript {
    /// Each simple command, as `shell_regex` sees it.
    pub fn lines(&self) -> &[String] {
        (self.lines).get_or_init(|| self.analysis.commands.iter().map(Command::render).collect())
    }
}

impl<'a> Subject<'a> {
    pub fn new(event: &'a Event, world: &'a dyn World, explains: bool) -> Self {
        Self {
            event,
            world,
            explains,
            keeps_evidence: false,
            input: event.tool.as_ref().map(|call| Input::new(&call.input)),
            scripts: RefCell::default(),
            touches: OnceCell::new(),
            turn: OnceCell::new(),
            words: OnceCell::new(),
            model: OnceCell::new(),
            provider: OnceCell::new(),
            effort: OnceCell::new(),
        }
    }

    pub(super) fn effort(&self) -> Result<Option<Effort>, String> {
        self.effort.get_or_init(|| self.world.effort()).clone()
    }

    pub(super) fn fact(&self, fact: Fact) -> Result<Option<String>, String> {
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
        file: Option<&'v Touch>,
    ) -> Result<Option<Vec<Cow<'v, str>>>, String> {
        let list = match field {
            Field::TurnFiles => &self.turn()?.files,
            Field::TurnCommands => &self.turn()?.commands,
            _ => return Ok(self.value(field, file)?.map(|value| vec![value])),
        };
        Ok(Some(list.iter().map(Cow::from).collect()))
    }

    pub(super) fn value<'v>(
        &'v self,
        field: &Field,
        file: Option<&'v Touch>,
    ) -> Result<Option<Cow<'v, str>>, String> {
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
            Field::ToolAdded => self.added().map(Cow::from),
            Field::ToolOutput => text(call.and_then(|call| call.output.as_ref())),
            Field::McpServer => text(mcp.map(|mcp| &mcp.server)),
            Field::McpTool => text(mcp.map(|mcp| &mcp.tool)),
            Field::SkillName => text(event.skill.as_ref()),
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
            OperationKind::Patch => Some(crate::patch::added_text(operation.text.as_ref()?)),
            _ => operation.text.clone(),
        });
        texts.reduce(|so_far, next| so_far + "\n" + &next)
    }

    fn words(&self) -> Result<&Words, String> {
        self.words.get_or_init(|| self.world.new_words()).as_ref().map_err(String::clone)
    }

    fn turn(&self) -> Result<&Turn, String> {
        let read = || {
            let mut turn = Turn::default();
            self.world.with_session(&mut |session| turn = session.turn.clone())?;
            Ok(turn)
        };
        self.turn.get_or_init(read).as_ref().map_err(String::clone)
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
            Some(Dialect::PowerShell) => shell::analyze_powershell(text),
            _ => shell::analyze(text),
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

    /// The files that the call touches, by any route.
    pub fn touches(&self) -> &Touches {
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
