//! Between the types of WIT 1.0 and our own. Words that this host does not know are ignored.

pub(crate) mod event;
pub(crate) mod query;

use std::path::{Path, PathBuf};

use style_engine::harness::{
    HarnessSettings, HookFile, Layout, Manifest, NativeEvent, ReplacementSlot, Reply, Site,
};
use style_engine::{Cap, Capabilities, Tier, Unit};
use style_text::Vocabulary;

use crate::bindings::{harness, types};

/// The words for what a reply to an event can do.
pub(crate) const CAPABILITIES: [&str; 8] =
    ["add-context", "system-message", "deny", "ask", "allow", "escalate", "rewrite", "redact"];

pub(crate) fn manifest(manifest: harness::Manifest) -> Manifest {
    let extensions = &manifest.extensions;
    Manifest {
        id: manifest.id,
        title: manifest.title,
        aliases: manifest.aliases,
        program: manifest.program,
        events: manifest.events.into_iter().map(native_event).collect(),
        tool_categories: manifest.tool_categories,
        tool_names: manifest.tool_names,
        input_keys: manifest.input_keys,
        has_instructions: manifest.has_instructions,
        has_replacement: manifest.has_replacement,
        hook_shell: extension(extensions, "hook-shell").map(String::from),
        max_stop_blocks: extension(extensions, "max-stop-blocks")
            .and_then(|count| count.parse().ok()),
        names_skills_in_prompts: extension(extensions, "named-skills") == Some("prompt"),
        compacts_unannounced: extension(extensions, "compaction") == Some("transcript"),
        time_limit_seconds: extension(extensions, "time-limit").and_then(|text| text.parse().ok()),
        shim: extension(extensions, "shim").map(String::from),
        credentials: extensions_named(extensions, "credentials").collect(),
        caveat: extension(extensions, "caveat").map(String::from),
        settings: HarnessSettings {
            variables: manifest.variables,
            start_dir_variable: manifest.start_dir_variable,
            efforts: manifest.efforts.into_iter().filter_map(effort).collect(),
            cap: Cap {
                limit: manifest.context_cap as usize,
                unit: Unit::from_word(&manifest.context_unit).unwrap_or(Unit::Bytes),
            },
            remembers: manifest.remembers,
        },
    }
}

fn effort((native, tier): (String, String)) -> Option<(String, Tier)> {
    Some((native, Tier::from_word(&tier)?))
}

pub(crate) fn extension<'a>(extensions: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let (_, value) = extensions.iter().find(|(key, _)| key == name)?;
    Some(value)
}

/// For one that may be given several times.
fn extensions_named(extensions: &[(String, String)], name: &str) -> impl Iterator<Item = String> {
    extensions.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.clone())
}

fn native_event(event: harness::NativeEvent) -> NativeEvent {
    let [context, notice, deny, ask, allow, escalate, rewrite, redact] =
        CAPABILITIES.map(|word| event.capabilities.iter().any(|listed| listed == word));
    NativeEvent {
        capabilities: Capabilities { context, notice, deny, ask, allow, escalate, rewrite, redact },
        kind: event::kind(&event.kind),
        caveat: extension(&event.extensions, "caveat").map(String::from),
        name: event.name,
        facts: event.facts,
        takes_matcher: event.takes_matcher,
    }
}

pub(crate) fn site(site: &Site) -> types::Site {
    types::Site {
        home: path_text(&site.home),
        project: site.project.as_deref().map(path_text),
        variables: site.variables.clone(),
        extensions: Vec::new(),
    }
}

fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// A variable may hold a relative path, or end in a slash.
pub(crate) fn path(text: String) -> PathBuf {
    std::path::absolute(&text).unwrap_or_else(|_| PathBuf::from(text))
}

pub(crate) fn layout(layout: harness::Layout) -> Layout {
    Layout {
        shim: extension(&layout.extensions, "shim").map(|shim| path(shim.into())),
        user_dir: path(layout.user_dir),
        hook_files: layout.hook_files.into_iter().map(hook_file).collect(),
        instructions: layout.instructions.map(path),
        replacement: layout.replacement.map(|slot| ReplacementSlot {
            path: path(slot.path),
            config: path(slot.config),
            key: slot.key,
        }),
        other_config: layout.other_config.into_iter().map(path).collect(),
    }
}

fn hook_file(file: harness::HookFile) -> HookFile {
    HookFile {
        members: extension(&file.extensions, "members").map(String::from),
        path: path(file.path),
        shared: file.shared,
        tolerates: file.tolerates,
        only_keys: file.only_keys,
        placeholder: file.placeholder,
    }
}

pub(crate) fn reply(types::Reply { stdout, stderr, exit_code }: types::Reply) -> Reply {
    Reply { stdout, stderr, exit_code }
}
