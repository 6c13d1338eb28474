//! Reads the conditions `earlier` and `changed`.

use style_engine::{Activity, Boundary, Changed, Earlier, Occurrence, Period};
use style_text::{Vocabulary, list, vocabulary};

use super::conditions::ConditionReader;
use super::target;
use crate::keys::ConditionForm;
use crate::report::SCHEMA;
use crate::yaml::{Map, Node, Value};

vocabulary! {
    /// The key that says what has happened.
    enum ActivityKind {
        Command = "command",
        Read = "read",
        Write = "write",
        Mcp = "mcp",
        Prompt = "prompt",
    }
}

impl ActivityKind {
    fn keys(self) -> Vec<&'static str> {
        match self {
            Self::Command => [ConditionForm::Command.keys(), vec!["passed"]].concat(),
            Self::Read | Self::Write | Self::Mcp | Self::Prompt => vec![self.as_str()],
        }
    }
}

vocabulary! {
    /// The words that `since` takes.
    enum Since {
        Session = "session",
        Turn = "turn",
        Call = "call",
    }
}

impl ConditionReader<'_> {
    pub(super) fn earlier(&mut self, node: &Node) -> Option<Earlier> {
        let map = self.report.map(node)?;
        let what = self.occurrence(&map.without(&["since"]), node, &["since"]);
        let items = map.get("since").map(|since| self.report.non_empty_items(since));
        let since = items.into_iter().flatten().filter_map(|item| self.boundary(item)).collect();
        Some(Earlier { what: what?, since })
    }

    /// `None` for the session's start, before which there is nothing.
    fn boundary(&mut self, node: &Node) -> Option<Boundary> {
        if let Value::Map(map) = &node.value {
            return self.occurrence(map, node, &[]).map(Boundary::Last);
        }
        match self.report.word(node)? {
            Since::Session => None,
            Since::Turn => Some(Boundary::Turn),
            Since::Call => Some(Boundary::Call),
        }
    }

    fn occurrence(&mut self, map: &Map, owner: &Node, other_keys: &[&str]) -> Option<Occurrence> {
        let kinds = Vec::from_iter(ActivityKind::ALL.iter().filter(|kind| map.has(kind.as_str())));
        let [kind] = kinds[..] else {
            let known = Vec::from_iter(ActivityKind::ALL.iter().flat_map(|kind| kind.keys()));
            self.report.unknown_keys(SCHEMA, map, &[&known, other_keys].concat());
            let message = format!("this needs exactly one of: {}", list(ActivityKind::ALL));
            self.report.error(SCHEMA, &owner.span, message);
            return None;
        };
        if *kind != ActivityKind::Command {
            self.report.forbid(
                SCHEMA,
                map,
                &["passed"],
                "is for a `command`, which has an exit status",
            );
        }
        self.report.unknown_keys(
            SCHEMA,
            &map.without(&["passed"]),
            &[&kind.keys(), other_keys].concat(),
        );
        let node = map.get(kind.as_str())?;
        let activity = match kind {
            ActivityKind::Command => Activity::Command(Box::new(self.command(map))),
            ActivityKind::Read => Activity::Read(target::paths(node, self.context, self.report)),
            ActivityKind::Write => Activity::Write(target::paths(node, self.context, self.report)),
            ActivityKind::Mcp => Activity::Mcp(self.report.one_or_more(node, target::mcp_tool)),
            ActivityKind::Prompt => Activity::Prompt(self.regex(node)?),
        };
        Some(Occurrence { activity, passed: self.report.boolean_at(map, "passed") })
    }

    pub(super) fn changed(&mut self, map: &Map, paths: &Node) -> Changed {
        Changed {
            paths: target::paths(paths, self.context, self.report),
            period: self.report.word_at(map, "in").unwrap_or(Period::Session),
        }
    }
}
