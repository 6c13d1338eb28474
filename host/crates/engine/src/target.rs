//! What a rule is about: a tool, a file, a skill or an event.

use serde::{Deserialize, Serialize};
use style_text::{Vocabulary, vocabulary};

use crate::{Access, EventContext, Kind, McpTool, PathSet, ToolCall};

vocabulary! {
    pub enum Category {
        Shell = "shell",
        FileRead = "file.read",
        FileWrite = "file.write",
        FileEdit = "file.edit",
        Search = "search",
        Fetch = "fetch",
        Task = "task",
        Mcp = "mcp",
        Other = "other",
        Any = "*",
    }
}

impl Category {
    pub(crate) fn includes(self, call: &ToolCall) -> bool {
        self == Self::Any || call.categories.iter().any(|category| category == self.as_str())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Target {
    System,
    Tool {
        categories: Vec<Category>,
        names: Vec<String>,
    },
    /// `(server, tool)` wildcards.
    Mcp(Vec<(String, String)>),
    Skill(Vec<String>),
    Event(Vec<Kind>),
    File {
        paths: PathSet,
        access: Vec<Access>,
    },
    /// What the model writes.
    Assistant,
}

impl Target {
    /// Whether the event is about this target. A file target is decided per file instead.
    pub(crate) fn selects(&self, cx: &EventContext) -> bool {
        match (self, cx.call()) {
            (Self::System | Self::Event(_) | Self::Assistant, _) => true,
            (Self::Skill(_), _) => self.selected_skill(cx).is_some(),
            (Self::File { .. } | Self::Tool { .. } | Self::Mcp(_), None) => false,
            // A script that failed may have touched files first; a file tool that failed has not.
            (Self::File { .. }, Some(call)) => {
                call.script.is_some() || cx.event.kind != Kind::ToolError
            }
            (Self::Tool { categories, names }, Some(call)) => {
                categories.iter().any(|category| category.includes(call))
                    || any_name_matches(names, &call.name)
            }
            (Self::Mcp(patterns), Some(call)) => {
                call.mcp.as_ref().is_some_and(|mcp| any_mcp_tool_matches(patterns, mcp))
            }
        }
    }

    /// The first of the event's skills that this target is about.
    pub(crate) fn selected_skill(&self, cx: &EventContext) -> Option<String> {
        let used = cx.used_skills();
        let Self::Skill(patterns) = self else { return None };
        used.into_iter().find(|name| any_name_matches(patterns, name))
    }
}

fn any_name_matches(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| wildcard_matches(&pattern.to_lowercase(), &name.to_lowercase()))
}

pub(crate) fn any_mcp_tool_matches(patterns: &[(String, String)], mcp: &McpTool) -> bool {
    patterns.iter().any(|(server, tool)| {
        if mcp.is_unsplit {
            let name = format!("{}_{}", mcp.server, mcp.tool);
            return mcp_name_matches(&format!("{server}_{tool}"), &name);
        }
        mcp_name_matches(server, &mcp.server) && mcp_name_matches(tool, &mcp.tool)
    })
}

/// Harnesses disagree on whether `-` and `.` survive in these names.
fn mcp_name_matches(pattern: &str, name: &str) -> bool {
    wildcard_matches(&pattern.replace(['-', '.'], "_"), &name.replace(['-', '.'], "_"))
}

/// Matches a pattern in which `*` stands for any text. Unlike a shell's, it has no other wildcard,
/// and so takes linear time on a name of any length.
pub(crate) fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let Some((first, pattern)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let Some(mut rest) = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last)) else {
        return false;
    };
    for part in middle.split('*') {
        let Some((_, after)) = rest.split_once(part) else {
            return false;
        };
        rest = after;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_star_is_a_wildcard() {
        for (pattern, text, matches) in [
            ("*", "", true),
            ("a*", "ab", true),
            ("a*a", "a", false),
            ("a*b*c*d", "axbxcxd", true),
            ("a*b*c*d", "axcxbxd", false),
            ("a**b", "ab", true),
            ("a?", "ab", false),
            ("a", "ab", false),
        ] {
            assert_eq!(wildcard_matches(pattern, text), matches, "{pattern} on {text}");
        }
    }
}
