//! What a codec says about its harness, in the host's own types. `wit/codec.wit` documents each
//! field.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use style_text::{printable, shell_word};

use crate::{Cap, Capabilities, Kind, Tier};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub id: String,
    pub title: String,
    pub aliases: Vec<String>,
    pub program: String,
    pub events: Vec<NativeEvent>,
    pub tool_categories: Vec<String>,
    pub tool_names: Vec<String>,
    pub input_keys: Vec<(String, Vec<String>)>,
    pub has_instructions: bool,
    pub has_replacement: bool,
    /// The shell that runs hooks, if it reads start-up files: `user` for the user's own, or its name.
    pub hook_shell: Option<String>,
    /// After this many refused stops in a row, the harness ends the turn whatever a hook says.
    pub max_stop_blocks: Option<u32>,
    /// Whether a skill that the user names comes with the prompt's event, rather than its own.
    pub names_skills_in_prompts: bool,
    /// Whether only the transcript shows that the context was compacted.
    pub compacts_unannounced: bool,
    /// How long the harness waits for a hook, if that cannot be set.
    #[serde(default)]
    pub time_limit_seconds: Option<u32>,
    /// The program that starts our hooks in a harness that has no command hooks.
    pub shim: Option<String>,
    /// The files in which it keeps the user's login, as path patterns.
    pub credentials: Vec<String>,
    /// What the user should know before relying on the codec.
    pub caveat: Option<String>,
    pub settings: HarnessSettings,
}

/// The part of a manifest that every hook call needs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HarnessSettings {
    pub variables: Vec<String>,
    pub start_dir_variable: Option<String>,
    pub efforts: Vec<(String, Tier)>,
    pub cap: Cap,
    pub remembers: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NativeEvent {
    pub name: String,
    pub kind: Kind,
    pub capabilities: Capabilities,
    pub facts: Vec<String>,
    pub takes_matcher: bool,
    /// When a refusal of this event has no effect.
    pub caveat: Option<String>,
}

impl Manifest {
    /// The event that rules of this kind are planned against.
    pub fn event_of(&self, kind: Kind) -> Option<&NativeEvent> {
        self.events.iter().find(|event| event.kind == kind)
    }

    pub fn event_named(&self, name: &str) -> Option<&NativeEvent> {
        self.events.iter().find(|event| event.name == name)
    }
}

/// All that the host will do for a codec. Paths start with `/`, `~/`, `./` or `$NAME`.
#[derive(Debug, Clone, Serialize)]
pub struct DeclaredAccess {
    /// The harness's own files and folders: hooks are written there, and transcripts read.
    pub config: Vec<String>,
    pub reads: Vec<String>,
    pub variables: Vec<String>,
    pub runs: Vec<DeclaredRun>,
}

#[derive(Debug, Clone, Serialize)]
pub struct DeclaredRun {
    pub program: String,
    pub args: Vec<String>,
    pub topics: Vec<String>,
    pub takes_input: bool,
    pub purpose: String,
}

impl DeclaredRun {
    pub fn is_for(&self, topic: &str) -> bool {
        self.topics.iter().any(|listed| listed == topic)
    }
}

/// As in "`tool serve`, with input from the codec, to ask about trust".
impl fmt::Display for DeclaredRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<_> =
            [&self.program].into_iter().chain(&self.args).map(|w| shell_word(w)).collect();
        let input = if self.takes_input { ", with input from the codec," } else { "" };
        f.write_str(&printable(&format!("`{}`{input} {}", words.join(" "), self.purpose)))
    }
}

/// What `--trust` does for one harness: the settings are written, then the `trust` question is asked.
#[derive(Debug, Clone)]
pub struct TrustSteps {
    pub settings: Vec<TrustSetting>,
    pub runs: Vec<DeclaredRun>,
}

/// A member to add to a JSON file, unless it is there.
#[derive(Debug, Clone)]
pub struct TrustSetting {
    pub path: PathBuf,
    /// Never empty.
    pub keys: Vec<String>,
    pub json: serde_json::Value,
    /// Whether the keys lead to a list, of which the value is to be an item.
    pub is_item: bool,
}

/// A codec's answer to a question.
#[derive(Debug, Clone)]
pub struct Finding {
    pub code: String,
    pub message: String,
    pub fix: Option<String>,
}

/// The harnesses that this installation has codecs for. By default there are none.
pub trait Catalog {
    fn ids(&self) -> Vec<&str> {
        Vec::new()
    }

    /// By id or alias, in any case.
    fn find(&self, _name: &str) -> Option<&Manifest> {
        None
    }

    fn examiner(&self) -> Option<&dyn crate::plugin::PluginInspector> {
        None
    }
}

/// For reading what names no harness, so that no codec need be loaded.
pub struct NoHarnesses;

impl Catalog for NoHarnesses {}

#[derive(Debug, Clone)]
pub struct Site {
    pub home: PathBuf,
    pub project: Option<PathBuf>,
    pub variables: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub user_dir: PathBuf,
    pub hook_files: Vec<HookFile>,
    pub instructions: Option<PathBuf>,
    pub replacement: Option<ReplacementSlot>,
    pub other_config: Vec<PathBuf>,
    /// Where [`Manifest::shim`] goes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shim: Option<PathBuf>,
}

impl Layout {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        (self.hook_files.iter().map(|file| &file.path))
            .chain(&self.instructions)
            .chain(self.replacement.iter().flat_map(|slot| [&slot.path, &slot.config]))
            .chain(&self.other_config)
            .chain(&self.shim)
    }

    /// With another path for each of its own.
    pub fn map_paths(&self, new_path: impl Fn(&Path) -> PathBuf) -> Self {
        let mut layout = self.clone();
        let hook_files = layout.hook_files.iter_mut().map(|file| &mut file.path);
        let slot =
            layout.replacement.iter_mut().flat_map(|slot| [&mut slot.path, &mut slot.config]);
        let others = layout.instructions.iter_mut().chain(&mut layout.other_config);
        let paths = hook_files.chain(slot).chain(others).chain(&mut layout.shim);
        for path in paths.chain([&mut layout.user_dir]) {
            *path = new_path(path);
        }
        layout
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HookFile {
    pub path: PathBuf,
    pub shared: bool,
    pub tolerates: Vec<String>,
    pub only_keys: Option<Vec<String>>,
    pub placeholder: Option<String>,
    /// A JSON object, whose members the file must have for its hooks to count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub members: Option<String>,
}

impl HookFile {
    pub fn tolerates(&self, liberty: &str) -> bool {
        self.tolerates.iter().any(|known| known == liberty)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReplacementSlot {
    pub path: PathBuf,
    pub config: PathBuf,
    pub key: String,
}

/// A hook as a harness's file spells it.
#[derive(Debug, Clone)]
pub struct HookEntry {
    pub list_path: Vec<String>,
    pub json: serde_json::Value,
}

/// What a hook process hands back to its harness.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
}
