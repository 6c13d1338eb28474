//! Another agent takes its prompt for the user's, so the gate must see all that it is told.

use style_shell::{Command, Word};

use super::mentions::check_no_verb_in;
use super::{GatedCall, PolicyResult, Refusal, is_one_of, is_unknown};

impl GatedCall<'_> {
    pub(super) fn check_agent(&self, agent: &Command) -> PolicyResult {
        let script = self.script();
        check_no_verb_in(script)?;
        for text in self.texts_read() {
            check_no_verb_in(&text)?;
        }
        if agent.words().iter().any(is_hook_setting) {
            return Err(Refusal::ChangesAgentsHooks { agent: agent.program().into() });
        }
        let is_fed = agent.is_fed() || self.redirects_all_input();
        let is_fed_an_expansion = is_fed && script.contains("<<") && script.contains(['$', '`']);
        // Any earlier command may be what feeds it.
        let mut sources = if is_fed { self.before(agent).collect() } else { Vec::new() };
        sources.push(agent);
        for command in sources {
            check_no_verb_in(&command.render())?;
            if is_fed_an_expansion
                || !is_plain_source(command, agent)
                || command.words().iter().any(is_unknown)
            {
                return Err(Refusal::HiddenPrompt { agent: agent.program().into() });
            }
        }
        Ok(())
    }
}

fn is_hook_setting(word: &Word) -> bool {
    let text = word.text();
    let is_prose_or_path = text.contains([' ', '/']) && !text.starts_with('{');
    text.to_lowercase().contains("hooks") && !is_prose_or_path
}

/// Whether the command only starts the agent, or passes on text just as it is spelled.
fn is_plain_source(command: &Command, agent: &Command) -> bool {
    let starts_agent = command.words().contains(&agent.words()[0]);
    let has_escapes = command.words().iter().any(|word| word.text().contains('\\'));
    starts_agent || (is_one_of("cat cd echo", command) && !has_escapes)
}
