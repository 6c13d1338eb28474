//! The names under which conditions and templates reach an event's content.
//!
//! To add a field, add a row to the table below.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{EventContext, Kind, PathSet, TouchedFile, WorldError};

/// Declares [`Field`] from rows of the form `Variant = "name", topic, use, events, getter;`.
macro_rules! fields {
    ($($variant:ident = $name:literal, $topic:ident, $use:ident, $events:expr, $getter:expr;)+) => {
        #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Field {
            $($variant,)+
            /// A dotted path into the tool's input.
            ToolInputAt(String),
        }

        const NAMED_FIELDS: &[Field] = &[$(Field::$variant),+];

        impl Field {
            fn row(&self) -> Row {
                match self {
                    $(Self::$variant => Row {
                        name: $name,
                        topic: FieldTopic::$topic,
                        usage: Usage::$use,
                        exists_at: $events,
                        get: $getter,
                    },)+
                    Self::ToolInputAt(_) => Self::ToolInput.row(),
                }
            }
        }
    };
}

fields! {
    Cwd = "cwd", Label, ConditionsOnly, any_event,
        |cx, _| text(cx.event.cwd.as_ref());
    Prompt = "prompt", Content, Quotable,
        |kind| matches!(kind, Kind::PromptSubmitted | Kind::SkillExplicit),
        |cx, _| text(cx.event.prompt.as_ref().map(|prompt| &prompt.text));
    ToolName = "tool.name", Label, Quotable, Kind::has_tool,
        |cx, _| text(cx.call().map(|call| &call.name));
    ToolCanonical = "tool.canonical", Label, ConditionsOnly, Kind::has_tool,
        |cx, _| text(cx.call().and_then(|call| call.categories.first()));
    ToolInput = "tool.input", Content, Quotable, Kind::has_tool,
        |cx, _| text(cx.call_input().map(|input| input.compact()));
    ToolAdded = "tool.added", Content, Quotable,
        |kind| matches!(kind, Kind::ToolPre | Kind::ToolPost),
        |cx, _| text(cx.text_added_by_tool());
    ToolOutput = "tool.output", Content, Quotable, Kind::is_after_call,
        |cx, _| text(cx.call().and_then(|call| call.output.as_ref()));
    McpServer = "mcp.server", McpLabel, Quotable, Kind::has_tool,
        |cx, _| text(cx.mcp_tool().map(|mcp| &mcp.server));
    McpTool = "mcp.tool", McpLabel, Quotable, Kind::has_tool,
        |cx, _| text(cx.mcp_tool().map(|mcp| &mcp.tool));
    SkillName = "skill.name", SkillLabel, Quotable,
        |kind| kind.has_tool() || kind == Kind::SkillExplicit,
        |cx, _| list(cx.used_skills());
    FilePath = "file.path", FileLabel, Quotable, Kind::has_tool,
        |cx, file| text(file.map(|file| cx.world.roots().display(&file.path)));
    FileInProject = "file.in_project", FileLabel, Quotable, Kind::has_tool,
        |cx, file| text(file.map(|file| file.is_in_project(cx.world.roots()).to_string()));
    FileAdded = "file.added", FileLines, Quotable, Kind::has_tool,
        |cx, file| text(file.and_then(|file| file.added(cx.world.disk())));
    FileIntroduced = "file.introduced", FileLines, Quotable, Kind::has_tool,
        |cx, file| text(file.and_then(|file| file.introduced(cx.world.disk())));
    FileRemoved = "file.removed", FileLines, Quotable, Kind::has_tool,
        |cx, file| text(file.and_then(|file| file.removed(cx.world.disk())));
    FileContent = "file.content", FileWhole, Quotable, Kind::has_tool,
        |cx, file| text(file.and_then(|file| Some(&file.content(cx.world.disk())?.text)));
    FileSize = "file.size", FileLabel, Quotable, Kind::has_tool,
        |cx, file| text(file.and_then(|file| Some(file.size(cx.world.disk())?.to_string())));
    FileDestination = "file.destination", FileLabel, Quotable, Kind::has_tool,
        |cx, file| text(file.map(|file| file.destination_for_rules(cx.world.roots())));
    FileViewed = "file.viewed_whole", FileLabel, ConditionsOnly, Kind::has_tool,
        |_, file| text(file.map(|file| file.is_viewed_whole.to_string()));
    FileShown = "file.shown", FileLabel, ConditionsOnly, Kind::has_tool,
        |cx, file| text(file.map(|file| cx.exposed_files().shown(file, &PathSet::default(), cx)));
    FileSent = "file.sent", FileLabel, ConditionsOnly, Kind::has_tool,
        |cx, file| text(file.map(|file| cx.exposed_files().is_sent(file, cx).to_string()));
    ShellScript = "shell.script", Content, Quotable, Kind::has_tool,
        |cx, _| text(cx.call().and_then(|call| Some(&call.script.as_ref()?.text)));
    ShellWiped = "shell.wiped", Script, Quotable, Kind::has_tool,
        |cx, _| optional_list(cx.wiped_folders().map(|(folders, _)| folders));
    ShellQueries = "shell.queries", Script, Quotable, Kind::has_tool,
        |cx, _| optional_list(cx.script().map(|script| script.analysis.queries.clone()));
    TurnFiles = "turn.files", Turn, Quotable, any_event,
        |cx, _| list(cx.turn()?.files.iter());
    TurnCommands = "turn.commands", Turn, Quotable, any_event,
        |cx, _| list(cx.turn()?.commands.iter());
    AssistantText = "assistant.text", Assistant, Quotable, follows_model_text,
        |cx, _| text(cx.assistant_text()?.text.as_ref());
    AssistantThinking = "assistant.thinking", Assistant, Quotable, follows_model_text,
        |cx, _| text(cx.assistant_text()?.thinking.as_ref());
}

struct Row {
    name: &'static str,
    topic: FieldTopic,
    usage: Usage,
    exists_at: fn(Kind) -> bool,
    /// Is given the file at hand, for a file rule.
    get: for<'v> fn(&'v EventContext<'_>, Option<&'v TouchedFile>) -> Lookup<'v>,
}

/// What a field tells of. That decides which targets have it.
#[derive(Clone, Copy, PartialEq)]
pub enum FieldTopic {
    /// Which call this is, or where it is made.
    Label,
    /// The text of the event itself.
    Content,
    /// What a shell call would do.
    Script,
    /// Which MCP tool this is.
    McpLabel,
    /// Which skill this is.
    SkillLabel,
    /// Which file this is.
    FileLabel,
    /// The lines that a file gains or loses.
    FileLines,
    /// A file as the call leaves it.
    FileWhole,
    /// What was done since the user's last prompt.
    Turn,
    /// What the model wrote.
    Assistant,
}

#[derive(PartialEq)]
enum Usage {
    ConditionsOnly,
    /// A rule's text may also quote it, as `{{event.NAME}}`.
    Quotable,
}

enum Value<'v> {
    Text(Cow<'v, str>),
    List(Vec<Cow<'v, str>>),
}

/// `None` if the event lacks the field.
type Lookup<'v> = Result<Option<Value<'v>>, WorldError>;

fn text<'v>(text: Option<impl Into<Cow<'v, str>>>) -> Lookup<'v> {
    Ok(text.map(|text| Value::Text(text.into())))
}

fn list<'v>(items: impl IntoIterator<Item = impl Into<Cow<'v, str>>>) -> Lookup<'v> {
    Ok(Some(Value::List(items.into_iter().map(Into::into).collect())))
}

fn optional_list<'v>(
    items: Option<impl IntoIterator<Item = impl Into<Cow<'v, str>>>>,
) -> Lookup<'v> {
    items.map_or(Ok(None), list)
}

fn any_event(_: Kind) -> bool {
    true
}

fn follows_model_text(kind: Kind) -> bool {
    matches!(kind, Kind::ToolPre | Kind::Stop)
}

impl Field {
    pub fn parse(name: &str) -> Option<Self> {
        let Some(path) = name.strip_prefix("tool.input.") else {
            return NAMED_FIELDS.iter().find(|field| field.row().name == name).cloned();
        };
        if path.split('.').any(|key| key.is_empty() || key.contains(char::is_whitespace)) {
            return None;
        }
        Some(Self::ToolInputAt(path.into()))
    }

    pub fn names() -> Vec<&'static str> {
        let names = NAMED_FIELDS.iter().map(|field| field.row().name);
        names.chain(["tool.input.PATH"]).collect()
    }

    pub fn exists_at(&self, kind: Kind) -> bool {
        (self.row().exists_at)(kind)
    }

    pub fn topic(&self) -> FieldTopic {
        self.row().topic
    }

    pub fn is_quotable(&self) -> bool {
        self.row().usage == Usage::Quotable
    }

    pub fn is_of_file(&self) -> bool {
        matches!(
            self.row().topic,
            FieldTopic::FileLabel | FieldTopic::FileLines | FieldTopic::FileWhole
        )
    }

    pub fn is_of_script(&self) -> bool {
        self.row().topic == FieldTopic::Script
    }

    /// Whether its value is `true` or `false`.
    pub fn is_boolean(&self) -> bool {
        matches!(self, Self::FileInProject | Self::FileViewed | Self::FileSent)
    }

    pub fn is_of_assistant(&self) -> bool {
        self.row().topic == FieldTopic::Assistant
    }

    pub fn is_of_turn(&self) -> bool {
        self.row().topic == FieldTopic::Turn
    }

    pub(crate) fn is_changed_lines(&self) -> bool {
        self.row().topic == FieldTopic::FileLines
    }

    /// Whether it only says which call or file this is.
    pub(crate) fn is_label(&self) -> bool {
        match self.topic() {
            FieldTopic::Label
            | FieldTopic::McpLabel
            | FieldTopic::SkillLabel
            | FieldTopic::FileLabel => true,
            FieldTopic::Content
            | FieldTopic::Script
            | FieldTopic::FileLines
            | FieldTopic::FileWhole
            | FieldTopic::Turn
            | FieldTopic::Assistant => false,
        }
    }

    /// Its text, with a list's items on a line each. `None` if the event lacks the field.
    pub(crate) fn value<'v>(
        &self,
        cx: &'v EventContext,
        file: Option<&'v TouchedFile>,
    ) -> Result<Option<Cow<'v, str>>, WorldError> {
        Ok(self.look_up(cx, file)?.map(|value| match value {
            Value::Text(text) => text,
            Value::List(items) => items.join("\n").into(),
        }))
    }

    /// Its one text, or each item of a list. `None` if the event lacks the field.
    pub(crate) fn values<'v>(
        &self,
        cx: &'v EventContext,
        file: Option<&'v TouchedFile>,
    ) -> Result<Option<Vec<Cow<'v, str>>>, WorldError> {
        Ok(self.look_up(cx, file)?.map(|value| match value {
            Value::Text(text) => vec![text],
            Value::List(items) => items,
        }))
    }

    fn look_up<'v>(&self, cx: &'v EventContext, file: Option<&'v TouchedFile>) -> Lookup<'v> {
        if let Self::ToolInputAt(path) = self {
            return text(cx.call_input().and_then(|input| input.at(path)));
        }
        (self.row().get)(cx, file)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row().name)?;
        if let Self::ToolInputAt(path) = self {
            write!(f, ".{path}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use style_text::Vocabulary;

    use super::*;

    #[test]
    fn every_field_is_found_by_its_name_and_exists_at_some_event() {
        for field in NAMED_FIELDS.iter().chain([&Field::ToolInputAt("a.0".into())]) {
            assert_eq!(Field::parse(&field.to_string()).as_ref(), Some(field));
            assert!(Kind::ALL.iter().any(|kind| field.exists_at(*kind)), "{field}");
        }
    }

    #[test]
    fn a_path_into_the_input_has_no_empty_or_spaced_key() {
        for name in ["tool.input.", "tool.input.a..b", "tool.input.a b", "tool.inputs", ""] {
            assert_eq!(Field::parse(name), None, "{name}");
        }
    }
}
