//! Native hooks: commands on a harness's own events.

use style_engine::Pattern;
use style_engine::harness::{Manifest, NativeEvent};
use style_engine::plugin::Role;
use style_text::diagnostic::{Code, Span};
use style_text::suggest;

use super::report::{Report, SCHEMA};
use super::yaml::{Map, Node};
use super::{Context, Fallback, Handler, NativeHook, NativeMapping, plugins};

const KEYS: &[&str] = &["id", "description", "enabled", "priority", "fallback"];

pub(crate) fn read(
    id: String,
    keys: &Map,
    span: Span,
    context: &Context,
    report: &mut Report,
) -> NativeHook {
    let harness_ids = context.catalog.ids();
    if !context.is_approved {
        report.unknown_keys(Code::NativeField, keys, &[KEYS, &harness_ids].concat());
    }
    let mapped: Vec<_> =
        keys.0.iter().filter(|member| harness_ids.contains(&member.key.as_str())).collect();
    if mapped.is_empty() && !context.is_approved {
        let help = format!("add one of: {}", style_text::list(&harness_ids));
        report.error_with_help(
            Code::NativeMapping,
            &span,
            "the native hook names no harness",
            help,
        );
    }
    let mappings = mapped.into_iter().filter_map(|member| {
        let manifest = context.catalog.find(&member.key);
        if manifest.is_none() && !context.is_approved {
            let message = format!("the codec for `{}` cannot be loaded", member.key);
            report.error(Code::NativeMapping, &member.key_span, message);
        }
        Some((member.key.clone(), mapping(&member.node, manifest?, context, report)?))
    });
    let mappings = mappings.collect();
    if let Some(description) = keys.get("description") {
        report.text(description);
    }
    NativeHook {
        id,
        enabled: keys.get("enabled").and_then(|node| report.boolean(node)).unwrap_or(true),
        priority: report.priority(keys).unwrap_or(context.header.priority),
        fallback: match keys
            .get("fallback")
            .and_then(|node| report.choice(node, &["skip", "error"]))
        {
            Some("error") => Fallback::Error,
            _ => Fallback::Skip,
        },
        mappings,
        span,
    }
}

fn mapping(
    node: &Node,
    manifest: &Manifest,
    context: &Context,
    report: &mut Report,
) -> Option<NativeMapping> {
    let super::yaml::Value::Map(map) = &node.value else {
        return report.wrong_type(
            Code::NativeMapping,
            node,
            "a mapping with `event` and `command`",
        );
    };
    report.unknown_keys(
        Code::NativeField,
        map,
        &["event", "matcher", "command", "plugin", "timeout"],
    );
    let event = report
        .required(Code::NativeEvent, map, "event", &node.span)
        .and_then(|node| event(node, manifest, report));
    let matcher = map.get("matcher").and_then(|node| matcher(node, event, report));
    let handler = match map.get("plugin") {
        Some(id) => {
            report.forbid(Code::NativeCommand, map, &["command"], "cannot stand beside `plugin`");
            plugins::named(id, Role::Hook, context, report)
                .map(|declared| Handler::Plugin(declared.plugin.id.clone()))
        }
        None => command(map, &node.span, report).map(Handler::Command),
    };
    let timeout =
        map.get("timeout").and_then(|node| report.integer(Code::NativeTimeout, node, 1..=600));
    Some(NativeMapping {
        event: event?.name.clone(),
        matcher,
        handler: handler?,
        timeout_seconds: timeout.unwrap_or(60),
    })
}

fn command(map: &Map, owner: &Span, report: &mut Report) -> Option<String> {
    let expected =
        "one trimmed line with balanced quotes that does not start with one of ; & | ) #";
    let node = report.required(Code::NativeCommand, map, "command", owner)?;
    report.shaped(Code::NativeCommand, node, expected, is_command).map(String::from)
}

fn event<'a>(node: &Node, manifest: &'a Manifest, report: &mut Report) -> Option<&'a NativeEvent> {
    let name = node.as_text().or_else(|| report.wrong_type(SCHEMA, node, "a string"))?;
    let event = manifest.event_named(name);
    if event.is_none() {
        let known: Vec<&str> = manifest.events.iter().map(|event| event.name.as_str()).collect();
        report.error_with_help(
            Code::NativeEvent,
            &node.span,
            format!("{} has no event `{name}`", manifest.title),
            suggest(name, &known),
        );
    }
    event
}

fn matcher(node: &Node, event: Option<&NativeEvent>, report: &mut Report) -> Option<String> {
    if let Some(event) = event.filter(|event| !event.takes_matcher) {
        report.error(Code::NativeMatcher, &node.span, format!("{} takes no matcher", event.name));
    }
    // A harness quietly ignores a matcher that its own engine rejects.
    let is_portable = |text: &str| Pattern::regex(text).is_ok_and(|pattern| !pattern.backtracks());
    let is_matcher = |text: &str| {
        text == "*" || (!text.is_empty() && !text.contains(char::is_control) && is_portable(text))
    };
    report
        .shaped(
            Code::NativeMatcher,
            node,
            "`*` or a one-line regex without look-around",
            is_matcher,
        )
        .map(String::from)
}

fn is_command(text: &str) -> bool {
    let mut open = None;
    let mut escaped = false;
    for c in text.chars() {
        match (c, open) {
            _ if escaped => escaped = false,
            ('\\', None | Some('"')) => escaped = true,
            ('"' | '\'', None) => open = Some(c),
            _ if open == Some(c) => open = None,
            _ => {}
        }
    }
    open.is_none()
        && !escaped
        && !text.is_empty()
        && text == text.trim()
        && !text.contains(['\n', '\r', '\0'])
        && !text.starts_with([';', '&', '|', ')', '#'])
}
