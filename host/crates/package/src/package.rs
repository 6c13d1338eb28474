//! A package that has been loaded, and what it would run.

use std::collections::BTreeSet;

use style_engine::plugin::{Binary, Plugin};
use style_engine::{Check, Effect, Fact, Variable};

use crate::yaml_writer::YamlStyle;
use crate::{Handler, Header, NativeHook, NativeMapping, Rule, Snapshot};

#[derive(Debug)]
pub struct Package {
    pub header: Header,
    pub rules: Vec<Rule>,
    pub native_hooks: Vec<NativeHook>,
    pub plugins: Vec<Plugin>,
    /// The bytes of the plugins that came with it, unless it was made from a snapshot.
    pub binaries: Vec<Binary>,
    /// The files that it was made from.
    pub snapshot: Snapshot,
}

/// An enabled native hook on one harness.
struct MappedHook<'a> {
    id: &'a str,
    harness: &'a str,
    mapping: &'a NativeMapping,
}

impl Package {
    /// Everything that it would run or loosen on these harnesses, as the user is shown it for approval.
    pub fn commands(&self, harnesses: &BTreeSet<String>) -> BTreeSet<String> {
        let mut lines = self.plugin_lines();
        lines.extend(self.amendments());
        for rule in self.enabled_rules() {
            let name = self.qualified(&rule.id);
            for Check { command, timeout_seconds, .. } in rule.behaviour.when.checks() {
                lines.insert(format!("{name} (check, {timeout_seconds} s): {command}"));
            }
            if let Effect::Run { command: Check { command, timeout_seconds, .. }, .. } =
                &rule.behaviour.effect
            {
                lines.insert(format!("{name} (run, {timeout_seconds} s): {command}"));
            }
        }
        for hook in self.mapped_hooks() {
            if harnesses.contains(hook.harness) {
                lines.insert(self.hook_line(&hook));
            }
        }
        lines
    }

    /// Those of its [`commands`](Self::commands) that stand for a rule which approves or rewrites.
    /// Each has all the keys that decide what the rule does, so that any change is asked about.
    pub fn amendments(&self) -> BTreeSet<String> {
        let mut lines = BTreeSet::new();
        for Rule { id, behaviour, keys, .. } in self.enabled_rules() {
            let properties = behaviour.action.properties();
            if properties.amends && properties.needs_approval {
                let mut keys = keys.clone();
                keys.retain(|key, _| {
                    !["id", "action", "text", "reason", "priority"].contains(&key.as_str())
                });
                lines.insert(format!(
                    "{} ({}): {}",
                    self.qualified(id),
                    behaviour.action,
                    YamlStyle::Compact.flow(&keys.into())
                ));
            }
        }
        lines
    }

    /// Those of its [`commands`](Self::commands) that are plugins.
    pub fn sandboxed(&self, harnesses: &BTreeSet<String>) -> BTreeSet<String> {
        let mut lines = self.plugin_lines();
        for hook in self.mapped_hooks() {
            if harnesses.contains(hook.harness) && hook.mapping.handler.command().is_none() {
                lines.insert(self.hook_line(&hook));
            }
        }
        lines
    }

    /// The text of every check and native hook that is enabled.
    pub fn shell_commands(&self) -> impl Iterator<Item = &str> {
        let checks = self.enabled_rules().flat_map(|rule| rule.behaviour.shell_commands());
        let hooks = self.mapped_hooks().filter_map(|hook| hook.mapping.handler.command());
        checks.map(|check| check.command.as_str()).chain(hooks)
    }

    pub fn needs_version_of(&self, harness: &str) -> bool {
        let mut variables = self.rules.iter().flat_map(|rule| rule.behaviour.variables());
        self.header.harness_versions.contains_key(harness)
            || variables.any(|variable| *variable == Variable::Fact(Fact::HarnessVersion))
    }

    pub(crate) fn enabled_rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| rule.enabled)
    }

    /// `package/id`.
    pub fn qualified(&self, id: &str) -> String {
        format!("{}/{id}", self.header.name)
    }

    fn mapped_hooks(&self) -> impl Iterator<Item = MappedHook<'_>> {
        self.native_hooks.iter().filter(|hook| hook.enabled).flat_map(|hook| {
            let mappings = hook.mappings.iter();
            mappings.map(|(harness, mapping)| MappedHook { id: &hook.id, harness, mapping })
        })
    }

    fn plugin_lines(&self) -> BTreeSet<String> {
        self.plugins.iter().map(|plugin| self.qualified(&plugin.to_string())).collect()
    }

    fn hook_line(&self, hook: &MappedHook) -> String {
        let NativeMapping { event, matcher, handler, timeout_seconds } = hook.mapping;
        let name = self.qualified(hook.id);
        let place = match matcher {
            Some(matcher) => format!("{} {event} {matcher}", hook.harness),
            None => format!("{} {event}", hook.harness),
        };
        match handler {
            Handler::Command(command) => {
                format!("{name} ({place}, {timeout_seconds} s): {command}")
            }
            Handler::Plugin(id) => {
                format!("{name} ({place}): the plugin {id}, whose reply the harness obeys")
            }
        }
    }
}
