//! Reads the items of `native_hooks`.

use std::collections::BTreeMap;

use style_engine::Pattern;
use style_engine::harness::{Manifest, NativeEvent};
use style_engine::plugin::Role;
use style_text::diagnostic::{Code, Span};
use style_text::{list, suggest};

use super::{Context, plugins};
use crate::yaml::{Map, Node, Value};
use crate::{Fallback, Handler, NativeHook, NativeMapping, Report};

/// Any other key of a hook is the id of a harness.
const KEYS: &[&str] = &["id", "description", "enabled", "priority", "fallback"];
const MAPPING_KEYS: &[&str] = &["event", "matcher", "command", "plugin", "timeout"];

pub(super) fn read(
    id: String,
    keys: &Map,
    span: Span,
    context: &Context,
    report: &mut Report,
) -> NativeHook {
    if !context.is_approved {
        check_harness_keys(keys, &span, &context.catalog.ids(), report);
    }
    let mappings = mappings(keys, context, report);
    report.text_at(keys, "description");
    let enabled = report.boolean_at(keys, "enabled").unwrap_or(true);
    let priority = report.priority(keys).unwrap_or(context.header.priority);
    let fallback = keys
        .get("fallback")
        .and_then(|node| report.word_among(node, &[Fallback::Skip, Fallback::Error]))
        .unwrap_or(Fallback::Skip);
    NativeHook { id, enabled, priority, fallback, mappings, span }
}

fn check_harness_keys(keys: &Map, owner: &Span, harness_ids: &[&str], report: &mut Report) {
    report.unknown_keys(Code::NativeField, keys, &[KEYS, harness_ids].concat());
    if !harness_ids.iter().any(|id| keys.has(id)) {
        let help = format!("add one of: {}", list(harness_ids));
        report.error_with_help(
            Code::NativeMapping,
            owner,
            "the native hook names no harness",
            help,
        );
    }
}

fn mappings(keys: &Map, context: &Context, report: &mut Report) -> BTreeMap<String, NativeMapping> {
    let harness_ids = context.catalog.ids();
    let mut mappings = BTreeMap::new();
    for member in keys.0.iter().filter(|member| harness_ids.contains(&member.key.as_str())) {
        let Some(manifest) = context.catalog.find(&member.key) else {
            if !context.is_approved {
                let message = format!("the codec for `{}` cannot be loaded", member.key);
                report.error(Code::NativeMapping, &member.key_span, message);
            }
            continue;
        };
        if let Some(mapping) = mapping(&member.node, manifest, context, report) {
            mappings.insert(member.key.clone(), mapping);
        }
    }
    mappings
}

fn mapping(
    node: &Node,
    manifest: &Manifest,
    context: &Context,
    report: &mut Report,
) -> Option<NativeMapping> {
    let Value::Map(map) = &node.value else {
        let expected = "a mapping with `event` and `command`";
        return report.wrong_type(Code::NativeMapping, node, expected);
    };
    report.unknown_keys(Code::NativeField, map, MAPPING_KEYS);
    let event = event(map, &node.span, manifest, report);
    let matcher = map.get("matcher").and_then(|node| matcher(node, event, report));
    let handler = handler(map, &node.span, context, report);
    let timeout = report.integer_at(Code::NativeTimeout, map, "timeout", 1..=600);
    Some(NativeMapping {
        event: event?.name.clone(),
        matcher,
        handler: handler?,
        timeout_seconds: timeout.unwrap_or(60),
    })
}

fn event<'a>(
    map: &Map,
    owner: &Span,
    manifest: &'a Manifest,
    report: &mut Report,
) -> Option<&'a NativeEvent> {
    let node = report.required(Code::NativeEvent, map, "event", owner)?;
    let name = report.text(node)?;
    let event = manifest.event_named(name);
    if event.is_none() {
        let known: Vec<&str> = manifest.events.iter().map(|event| event.name.as_str()).collect();
        let message = format!("{} has no event `{name}`", manifest.title);
        report.error_with_help(Code::NativeEvent, &node.span, message, suggest(name, &known));
    }
    event
}

fn matcher(node: &Node, event: Option<&NativeEvent>, report: &mut Report) -> Option<String> {
    if let Some(event) = event
        && !event.takes_matcher
    {
        report.error(Code::NativeMatcher, &node.span, format!("{} takes no matcher", event.name));
    }
    let expected = "`*` or a one-line regex without look-around";
    report.shaped(Code::NativeMatcher, node, expected, is_matcher).map(String::from)
}

/// A harness quietly ignores a matcher that its own engine rejects.
fn is_matcher(text: &str) -> bool {
    if text.is_empty() || text.contains(char::is_control) {
        return false;
    }
    text == "*" || Pattern::regex(text).is_ok_and(|pattern| !pattern.backtracks())
}

fn handler(map: &Map, owner: &Span, context: &Context, report: &mut Report) -> Option<Handler> {
    if let Some(id) = map.get("plugin") {
        report.forbid(Code::NativeCommand, map, &["command"], "cannot stand beside `plugin`");
        let declared = plugins::named(id, Role::Hook, context, report)?;
        return Some(Handler::Plugin(declared.plugin.id.clone()));
    }
    let node = report.required(Code::NativeCommand, map, "command", owner)?;
    let expected =
        "one trimmed line with balanced quotes that does not start with one of ; & | ) #";
    let command = report.shaped(Code::NativeCommand, node, expected, is_command)?;
    Some(Handler::Command(command.into()))
}

fn is_command(text: &str) -> bool {
    !text.is_empty()
        && text == text.trim()
        && !text.contains(['\n', '\r', '\0'])
        && !text.starts_with([';', '&', '|', ')', '#'])
        && has_balanced_quotes(text)
}

/// As a POSIX shell reads them. A backslash at the very end leaves the text open too.
fn has_balanced_quotes(text: &str) -> bool {
    let mut open_quote = None;
    let mut is_escaped = false;
    for c in text.chars() {
        match (c, open_quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', None | Some('"')) => is_escaped = true,
            ('"' | '\'', None) => open_quote = Some(c),
            _ if open_quote == Some(c) => open_quote = None,
            _ => {}
        }
    }
    open_quote.is_none() && !is_escaped
}
