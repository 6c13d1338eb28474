//! `inside` and `not_inside`. Such a pattern is an outline: the code may have more than it names, so
//! that `fn $F($$$) { $$$ }` is also a `pub async fn` with a return type.

use std::collections::HashMap;
use std::fmt;

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;
use serde::{Deserialize, Serialize};

use super::{AstPattern, is_list};
use crate::AstPatternError;
use crate::syntax::Node;
use crate::target::wildcard_matches;

/// What the variables of the main pattern have matched.
pub(super) type Bindings = HashMap<String, String>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AstContext {
    /// In Rust's grammar an attribute stands beside its item. These are kept without whitespace.
    attributes: Vec<String>,
    pattern: AstPattern,
}

impl AstContext {
    pub fn new(source: &str) -> Result<Self, AstPatternError> {
        let (mut attributes, mut rest) = (Vec::new(), source.trim_start());
        while rest.starts_with("#[")
            && let Some(end) = rest.find(']')
        {
            attributes.push(without_whitespace(&rest[..=end]));
            rest = rest[end + 1..].trim_start();
        }
        Ok(Self { attributes, pattern: AstPattern::new(rest)? })
    }

    pub(super) fn describes(&self, node: &Node, grammar: usize, bindings: &Bindings) -> bool {
        let mut readings = self.pattern.readings(grammar).iter();
        readings.any(|reading| fits(&reading.node, node, bindings)) && self.has_attributes(node)
    }

    fn has_attributes(&self, item: &Node) -> bool {
        self.attributes.iter().all(|wanted| {
            let before = std::iter::successors(item.prev(), Node::prev);
            let mut attached = before.take_while(|node| {
                node.kind() == "attribute_item" || node.kind().ends_with("comment")
            });
            attached.any(|node| is_attribute(&without_whitespace(&node.text()), wanted))
        })
    }
}

/// A metavariable stands for any text, and an attribute without arguments may have some.
fn is_attribute(text: &str, wanted: &str) -> bool {
    let mut pieces = wanted.split('$');
    let mut wildcard = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_uppercase() || c == '_');
        wildcard.extend(["*", rest]);
    }
    let bare = text.split_once('(').map(|(name, _)| format!("{name}]"));
    wildcard_matches(&wildcard.replace(",*", "*"), text)
        || bare.as_deref() == Some(wanted)
        || wildcard.replace("(***)", "") == text
}

fn fits(pattern: &PatternNode, node: &Node, bindings: &Bindings) -> bool {
    match pattern {
        PatternNode::MetaVar { meta_var: MetaVariable::Capture(name, _) } => {
            match bindings.get(name) {
                Some(bound) => starts_with_name(node, bound),
                None => node.is_named(),
            }
        }
        PatternNode::MetaVar { .. } => node.is_named(),
        PatternNode::Terminal { text, .. } => starts_with_name(node, text),
        PatternNode::Internal { kind_id, children } => {
            let mut candidates = node.children();
            let mut wanted =
                children.iter().filter(|child| !is_list(child) && !is_separator(child));
            *kind_id == node.kind_id()
                && wanted.all(|child| candidates.any(|candidate| fits(child, &candidate, bindings)))
        }
    }
}

/// The parameter `session` may have a type or a default.
fn starts_with_name(node: &Node, text: &str) -> bool {
    node.text() == text
        || (node.kind().contains("parameter")
            && node.child(0).is_some_and(|name| name.text() == text))
}

fn is_separator(pattern: &PatternNode) -> bool {
    matches!(pattern, PatternNode::Terminal { text, .. } if matches!(text.as_str(), "" | "," | ";"))
}

fn without_whitespace(text: &str) -> String {
    text.split_whitespace().collect()
}

impl fmt::Display for AstContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.attributes.iter().try_for_each(|attribute| write!(f, "{attribute} "))?;
        f.write_str(self.pattern.source())
    }
}
