//! Aliases that the script itself defines, for the shell or for git, and then uses.

use std::collections::BTreeMap;

use super::Walker;
use crate::launch::splice;
use crate::limits::Work;
use crate::options::Invocation;
use crate::word::{Word, program};

/// By the command that they stand in for: `ll`, or `git st`. They are never dropped, which can only
/// add commands.
pub(super) type Aliases = BTreeMap<String, Word>;

impl Walker {
    pub(super) fn follow_aliases(&mut self, words: &[Word], stdin: &Word) {
        self.define_aliases(words);
        if self.aliases.is_empty() {
            return;
        }
        let Some((first, arguments)) = words.split_first() else {
            return;
        };
        self.expand_alias(first.text(), stdin, |text| splice(&[], text, arguments));
        if program(words) == "git"
            && let Some(name) = Invocation::parse(words).operands().first()
        {
            self.expand_alias(&format!("git {}", name.text()), stdin, |text| {
                let setting =
                    Word::join([&Word::literal("alias."), name, &Word::literal("="), text], "");
                splice(&[first.clone(), Word::literal("-c"), setting], &Word::default(), arguments)
            });
        }
    }

    fn define_aliases(&mut self, words: &[Word]) {
        match program(words) {
            "alias" => {
                for word in &words[1..] {
                    if let Some((name, _)) = word.text().split_once('=') {
                        self.aliases.insert(name.into(), word.tail(name.len() + 1));
                    }
                }
            }
            "git" if words.iter().any(|word| word.text() == "config") => {
                if let [.., key, text] = Invocation::parse(words).operands()
                    && let Some(name) = key.text().strip_prefix("alias.")
                {
                    self.aliases.insert(format!("git {name}"), text.clone());
                }
            }
            _ => {}
        }
    }

    /// An alias is not expanded inside itself.
    fn expand_alias(&mut self, name: &str, stdin: &Word, script: impl FnOnce(&Word) -> Word) {
        if let Some((name, text)) = self.aliases.remove_entry(name) {
            if self.afford(Work::Scripts, text.size()) {
                let output = self.nested_script(&script(&text), stdin);
                self.show(&output.origins);
            }
            self.aliases.insert(name, text);
        }
    }
}
