//! Which scripts are plain, and which commands only read.

use super::{check, listed};
use crate::PlainScript;
use crate::read_only::{Argument, reads_of};

#[test]
fn a_plain_script_shows_each_command_with_its_variables_and_directories() {
    check(include_str!("plain.txt"), |script| {
        let Ok(plain) = PlainScript::read(script) else { return "not plain".into() };
        let commands = plain.commands.iter().map(|command| {
            let routes = command
                .routes
                .iter()
                .map(|route| Vec::from_iter(route.iter().map(|step| step.text())).join("/"));
            let routes = Vec::from_iter(routes).join(",");
            let variables =
                plain.variables.iter().chain(&command.variables).map(|name| format!("{name}="));
            let words = command
                .words
                .iter()
                .map(|word| if word.unknown_parts().next().is_some() { "?" } else { word.text() });
            let place = (!routes.is_empty()).then(|| format!("@{routes}"));
            Vec::from_iter(variables.chain(words.map(String::from)).chain(place)).join(" ")
        });
        listed(
            commands.chain(plain.outputs.iter().map(|output| format!("> {}", output.path.text()))),
        )
    });
}

#[test]
fn a_command_only_reads_if_each_of_its_words_is_known_to_be_harmless() {
    check(include_str!("read-only.txt"), |line| {
        let words = crate::literal_words(line).expect(line);
        let Some(reads) = reads_of(&Vec::from_iter(words.into_iter().map(Argument::Text))) else {
            return "no".into();
        };
        let mut shown = Vec::from_iter(reads.opened.into_iter().chain(reads.stored));
        shown.dedup();
        shown.extend(reads.descent.map(|_| "+below".into()));
        shown.extend(
            reads
                .repository
                .filter(|repository| repository.listing.is_some())
                .map(|_| "+tracked".into()),
        );
        format!("yes {}", shown.join(" "))
    });
}
