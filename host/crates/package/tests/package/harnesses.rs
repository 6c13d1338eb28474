//! Made-up harnesses.

use style_engine::harness::{Catalog, HarnessSettings, Manifest, NativeEvent};
use style_engine::{Cap, Capabilities, Category, Kind, Unit};
use style_text::Vocabulary;

const EVERYTHING: Capabilities =
    Capabilities { context: true, notice: true, deny: true, ask: true, ..Capabilities::NONE };
const NOTHING: Capabilities = Capabilities::NONE;

pub(crate) struct Harnesses(Vec<Manifest>);

impl Harnesses {
    pub(crate) fn new() -> Self {
        Self(vec![full(), plain(), weak(), mute()])
    }
}

impl Catalog for Harnesses {
    fn ids(&self) -> Vec<&str> {
        self.0.iter().map(|manifest| manifest.id.as_str()).collect()
    }

    fn find(&self, name: &str) -> Option<&Manifest> {
        self.0.iter().find(|manifest| manifest.id == name)
    }
}

/// Has every event, fact and kind of tool, and standing instructions.
fn full() -> Manifest {
    let facts = "model provider thinking_effort permission_mode agent assistant.text";
    let mut events: Vec<_> = Kind::ALL
        .iter()
        .map(|kind| NativeEvent { facts: words(facts), ..event(kind.as_str(), *kind, EVERYTHING) })
        .collect();
    events.extend([event("Stop", Kind::Stop, EVERYTHING), event("Moved", Kind::Other, NOTHING)]);
    let categories = Category::words().into_iter().chain(["skill"]);
    Manifest {
        tool_categories: categories.map(String::from).collect(),
        tool_names: words("Bash"),
        has_instructions: true,
        ..harness("full", events)
    }
}

/// Has two events, for native hooks to name.
fn plain() -> Manifest {
    let call = NativeEvent { takes_matcher: true, ..event("Call", Kind::ToolPre, EVERYTHING) };
    harness("plain", vec![call, event("Stop", Kind::Stop, EVERYTHING)])
}

/// Can warn the user before a call, add context after one, and do all but ask at a prompt.
fn weak() -> Manifest {
    let events = vec![
        event("ask", Kind::PromptSubmitted, Capabilities { ask: false, ..EVERYTHING }),
        event("before", Kind::ToolPre, Capabilities { notice: true, ..NOTHING }),
        event("after", Kind::ToolPost, Capabilities { context: true, ..NOTHING }),
    ];
    harness("weak", events)
}

/// Has standing instructions, and shows calls without listening to the reply.
fn mute() -> Manifest {
    let events = vec![event("call", Kind::ToolPre, NOTHING)];
    Manifest { has_instructions: true, ..harness("mute", events) }
}

fn harness(id: &str, events: Vec<NativeEvent>) -> Manifest {
    Manifest {
        id: id.into(),
        title: id.into(),
        aliases: Vec::new(),
        program: id.into(),
        events,
        tool_categories: words("shell"),
        tool_names: words("sh"),
        input_keys: Vec::new(),
        has_instructions: false,
        has_replacement: false,
        hook_shell: None,
        max_stop_blocks: None,
        names_skills_in_prompts: false,
        compacts_unannounced: false,
        time_limit_seconds: None,
        shim: None,
        credentials: Vec::new(),
        caveat: None,
        settings: HarnessSettings {
            variables: Vec::new(),
            start_dir_variable: None,
            efforts: Vec::new(),
            cap: Cap { limit: 10_000, unit: Unit::Bytes },
            remembers: false,
        },
    }
}

fn event(name: &str, kind: Kind, capabilities: Capabilities) -> NativeEvent {
    NativeEvent {
        name: name.into(),
        kind,
        capabilities,
        facts: Vec::new(),
        takes_matcher: false,
        caveat: None,
    }
}

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}
