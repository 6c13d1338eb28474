//! What a hook answered, in the same terms for every event.

use serde_json::Value;

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Reply {
    pub refusal: Option<String>,
    pub question: Option<String>,
    pub context: Option<String>,
    pub notice: Option<String>,
    pub is_approval: bool,
    /// The command that is to run instead.
    pub rewritten: Option<String>,
    pub redacted: Option<Value>,
}

impl Reply {
    pub(super) fn parse(stdout: &str) -> Self {
        if stdout.is_empty() {
            return silence();
        }
        let reply: Value = serde_json::from_str(stdout).unwrap();
        let specific = &reply["hookSpecificOutput"];
        let text = |value: &Value| value.as_str().map(String::from);
        let text_if = |key: &Value, word: &str, value| text(value).filter(|_| key == word);
        let before_tool = |word| {
            let reason = &specific["permissionDecisionReason"];
            text_if(&specific["permissionDecision"], word, reason)
        };
        let permission = &specific["decision"];
        Self {
            refusal: before_tool("deny")
                .or(text_if(&reply["decision"], "block", &reply["reason"]))
                .or(text_if(&permission["behavior"], "deny", &permission["message"])),
            question: before_tool("ask"),
            context: text(&specific["additionalContext"]),
            notice: text(&reply["systemMessage"]),
            is_approval: specific["permissionDecision"] == "allow"
                || permission["behavior"] == "allow",
            rewritten: text(&specific["updatedInput"]["command"]),
            redacted: specific.get("updatedToolOutput").cloned(),
        }
    }

    pub(super) fn says(&self, text: &str) -> bool {
        let parts = [&self.refusal, &self.question, &self.context, &self.notice];
        parts.into_iter().flatten().any(|part| part.contains(text))
    }
}

pub(super) fn silence() -> Reply {
    Reply::default()
}

pub(super) fn refusal(text: &str) -> Reply {
    Reply { refusal: Some(text.into()), ..silence() }
}

pub(super) fn context(text: &str) -> Reply {
    Reply { context: Some(text.into()), ..silence() }
}

pub(super) fn notice(text: &str) -> Reply {
    Reply { notice: Some(text.into()), ..silence() }
}

/// A short, plain value as a template shows it to the model.
pub(super) fn fenced(field: &str, value: &str) -> String {
    let (tag, value) = ("style-untrusted-event", Value::from(value));
    format!(r#"<{tag} field="{field}" truncated="false">{value}</{tag}>"#)
}
