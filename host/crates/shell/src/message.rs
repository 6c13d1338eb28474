//! The text that a command gives to a commit, a tag, a pull request or an issue.

use crate::exposure::Portion;
use crate::options::Invocation;
use crate::path::FilePath;
use crate::word::{Segment, Word, is_listed, program};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Message {
    /// The command gives no new text, as `git commit --amend --no-edit` does.
    #[default]
    None,
    /// The title or subject comes first. Empty if an editor or `--fill` provides it.
    Given(Vec<MessagePart>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MessagePart {
    Text(String),
    /// The content of a file on the disk.
    File(FilePath),
}

/// Where one paragraph comes from.
pub(crate) enum Source {
    Text(Word),
    File(Word),
}

/// Whether some command that starts with these words has a message.
pub fn takes_message(command: &[String]) -> bool {
    match command {
        [program] => is_listed("gh git glab", program),
        [program, subcommand, ..] => options_of(program, subcommand).is_some(),
        [] => true,
    }
}

/// The options that give a title, a text, and a file of text.
fn options_of(program: &str, subcommand: &str) -> Option<[&'static str; 3]> {
    Some(match (program, subcommand) {
        ("git", "commit" | "merge" | "notes" | "stash" | "tag") => {
            ["", "-m|--message", "-F|--file"]
        }
        ("gh", "issue" | "pr") => ["-t|--title|--subject", "-b|--body|--comment", "-F|--body-file"],
        ("gh", "release") => ["-t|--title", "-n|--notes", "-F|--notes-file"],
        ("gh", "api") => ["", "", ""],
        ("glab", "issue" | "mr") => ["-t|--title", "-d|--description|-m|--message", ""],
        _ => return None,
    })
}

/// `None` if the command gives no new text.
pub(crate) fn sources(words: &[Word]) -> Option<Vec<Source>> {
    let name = program(words);
    if !matches!(name, "gh" | "git" | "glab") {
        return None;
    }
    let subcommand = Invocation::parse(words).operands().first()?.clone();
    let [title, text, file] = options_of(name, subcommand.text())?;
    let call = if name == "glab" {
        let value_flags = [title, text].join("|");
        Invocation::parse_with(words, &Vec::from_iter(value_flags.split('|').map(String::from)))
    } else {
        Invocation::parse(words)
    };
    let mut sources = Vec::new();
    sources.extend(call.values(title).chain(call.values(text)).cloned().map(Source::Text));
    sources.extend(call.values(file).cloned().map(Source::File));
    sources.extend(call.values("--trailer").cloned().map(Source::Text));
    if subcommand.text() == "api" {
        for key in ["title=", "message=", "body="] {
            let fields = call.values("-f|-F|--field|--raw-field");
            sources.extend(fields.filter_map(|field| api_field(field, key)));
        }
    }
    let needs_text = match subcommand.text() {
        "commit" => !call.has_flag("--no-edit|-C|--reuse-message|--fixup|--squash"),
        _ => call.operands().get(1).is_some_and(|verb| matches!(verb.text(), "create" | "new")),
    };
    (needs_text || !sources.is_empty()).then_some(sources)
}

fn api_field(field: &Word, key: &str) -> Option<Source> {
    Some(if field.text().strip_prefix(key)?.starts_with('@') {
        Source::File(field.tail(key.len() + 1))
    } else {
        Source::Text(field.tail(key.len()))
    })
}

impl Message {
    pub(crate) fn of(paragraphs: &[Word]) -> Self {
        let mut parts = Vec::new();
        for paragraph in paragraphs {
            if !parts.is_empty() {
                parts.push(MessagePart::Text("\n\n".into()));
            }
            let mut files = paragraph.origins.iter().filter(|(_, held)| *held == Portion::All);
            parts.extend(paragraph.segments().map(|segment| match segment {
                Segment::Gap(_) if let Some((file, _)) = files.next() => {
                    MessagePart::File(file.clone())
                }
                Segment::Known(text) | Segment::Gap(text) => MessagePart::Text(text.into()),
            }));
        }
        Self::Given(parts)
    }
}
