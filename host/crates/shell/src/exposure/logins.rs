//! Commands that print what is in their program's own file of credentials.

use crate::options::Invocation;
use crate::word::Word;

/// A program, its subcommand, the options of which it needs one if there are any, and the file.
const PRINTERS: [(&str, &str, &str, &str); 9] = [
    ("aws", "configure export-credentials", "", "~/.aws/credentials"),
    ("aws", "configure get aws_secret_access_key", "", "~/.aws/credentials"),
    (
        "gcloud",
        "auth application-default print-access-token",
        "",
        "~/.config/gcloud/access_tokens.db",
    ),
    ("gcloud", "auth print-access-token", "", "~/.config/gcloud/access_tokens.db"),
    ("gh", "auth status", "-t|--show-token", "~/.config/gh/hosts.yml"),
    ("gh", "auth token", "", "~/.config/gh/hosts.yml"),
    ("kubectl", "config view", "--raw|--flatten", "~/.kube/config"),
    ("oc", "config view", "--raw|--flatten", "~/.kube/config"),
    // The key stands for what it decrypts.
    ("rails", "credentials:show", "", "config/master.key"),
];

pub(super) fn printed_file(program: &str, words: &[Word]) -> Option<Word> {
    let mut printers = PRINTERS.iter().filter(|printer| printer.0 == program).peekable();
    printers.peek()?;
    let call = Invocation::parse(words);
    let (.., path) = printers.find(|(_, subcommand, options, _)| {
        (options.is_empty() || call.has_flag(options)) && call.after(subcommand).is_some()
    })?;
    let picks_a_field = call
        .values("-o|--output")
        .any(|format| format.text().starts_with("jsonpath") && !format.text().contains("user"));
    if call.is_preview() || picks_a_field { None } else { Some(Word::literal(*path).with_home()) }
}
