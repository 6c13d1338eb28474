//! The syntax of `{{name | default: "x"}}`.

#[derive(Debug, PartialEq)]
pub(super) struct Placeholder<'a> {
    pub name: &'a str,
    pub default: Option<&'a str>,
}

impl<'a> Placeholder<'a> {
    /// `text` starts after the opening braces. Also gives the text after the closing ones.
    pub(super) fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let text = text.trim_start();
        let name_end = text.find(|c: char| !c.is_alphanumeric() && !"_.-".contains(c))?;
        let (name, mut rest) = text.split_at(name_end);
        if name.is_empty() {
            return None;
        }
        let mut default = None;
        if let Some(filter) = after_token(rest, "|") {
            let argument = after_token(after_token(filter, "default")?, ":")?.trim_start();
            let quote = argument.chars().next().filter(|c| matches!(c, '"' | '\''))?;
            let (quoted, after_quote) = argument[1..].split_once(quote)?;
            default = Some(quoted);
            rest = after_quote;
        }
        Some((Self { name, default }, after_token(rest, "}}")?))
    }

    /// The setting that it stands for, if it does.
    pub(super) fn setting(&self) -> Option<&'a str> {
        self.name.strip_prefix("settings.")
    }
}

fn after_token<'a>(text: &'a str, token: &str) -> Option<&'a str> {
    text.trim_start().strip_prefix(token)
}

#[cfg(test)]
mod tests {
    use super::Placeholder;

    #[test]
    fn a_name_may_have_a_quoted_default() {
        for (text, name, default, rest) in [
            ("a.b}}c", "a.b", None, "c"),
            (" a }} c", "a", None, " c"),
            (r#"a | default : "}}" }}"#, "a", Some("}}"), ""),
            ("a|default:'\"'}}}", "a", Some("\""), "}"),
        ] {
            assert_eq!(Placeholder::parse(text), Some((Placeholder { name, default }, rest)));
        }
        for text in ["}}", "a", "a}", "a b}}", "a | upper}}", "a | default: x}}", "a|default:'x}}"]
        {
            assert_eq!(Placeholder::parse(text), None, "{text}");
        }
    }
}
