//! The keys of a `command` condition that look beyond the command's own words.

use style_shell::{Command, Message, MessagePart};

use super::CommandTest;
use crate::git::{branches_of, remote_of, switches_branch};
use crate::{MatchError, Pattern, ScriptPaths};

impl CommandTest {
    /// Git is asked last.
    pub(super) fn accepts_context(
        &self,
        command: &Command,
        paths: &ScriptPaths,
    ) -> Result<bool, MatchError> {
        if !self.piped_to.is_empty() && !self.is_piped_on(command, paths) {
            return Ok(false);
        }
        if let Some(pattern) = &self.path
            && !has_path(command, pattern)?
        {
            return Ok(false);
        }
        if let Some(pattern) = &self.directory
            && !self.accepts_texts(pattern, &[directory_of(command, paths)])?
        {
            return Ok(false);
        }
        // Its resolved forms know more, and decide.
        if command.is_as_written()
            && [&self.message, &self.branch, &self.remote].iter().any(|key| key.is_some())
        {
            return Ok(self.is_exception);
        }
        if let Some(pattern) = &self.message
            && !self
                .accepts_texts(pattern, &Vec::from_iter(message_of(command, paths).map(Some)))?
        {
            return Ok(false);
        }
        if let Some(wanted) = self.switches
            && wanted != switches_branch(command, paths)?
        {
            return Ok(false);
        }
        if let Some(pattern) = &self.remote
            && !self.accepts_texts(pattern, &remote_of(command, paths)?)?
        {
            return Ok(false);
        }
        match &self.branch {
            Some(pattern) => self.accepts_texts(pattern, &branches_of(command, paths)?),
            None => Ok(true),
        }
    }

    fn is_piped_on(&self, command: &Command, paths: &ScriptPaths) -> bool {
        let mut readers = paths.analysis.into_iter().flat_map(|script| script.readers_of(command));
        readers.any(|reader| {
            let mut wanted = self.piped_to.iter();
            !reader.is_guess() && wanted.any(|words| reader.invocation(words, &[]).is_some())
        })
    }

    /// One match will do. But to let a command off, all must match, which they do if it has none.
    /// A text that is not known matches nothing.
    fn accepts_texts(
        &self,
        pattern: &Pattern,
        texts: &[Option<String>],
    ) -> Result<bool, MatchError> {
        for text in texts {
            let matches = text.as_ref().map_or(Ok(false), |text| pattern.is_match(text))?;
            if matches != self.is_exception {
                return Ok(matches);
            }
        }
        Ok(self.is_exception)
    }
}

/// In `.venv/bin/python -m pytest`, the interpreter's path is also that of `pytest`.
fn has_path(command: &Command, pattern: &Pattern) -> Result<bool, MatchError> {
    let interpreter = command.wrappers().next().filter(|_| command.is_restated());
    for words in [command.words()].into_iter().chain(interpreter) {
        let path = words.first().map_or("", |word| word.text());
        if pattern.is_match(path)? || pattern.is_match(path.trim_start_matches("./"))? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn directory_of(command: &Command, paths: &ScriptPaths) -> Option<String> {
    let shown = paths.world.roots().display(&paths.resolve(&command.directory()?));
    Some(if shown.is_empty() { ".".into() } else { shown })
}

fn message_of(command: &Command, paths: &ScriptPaths) -> Option<String> {
    let Message::Given(parts) = command.message() else { return None };
    let texts = parts.iter().map(|part| match part {
        MessagePart::Text(text) => text.clone(),
        MessagePart::File(path) => {
            paths.world.disk().read(&paths.resolve(path)).unwrap_or_default()
        }
    });
    let text = String::from_iter(texts).replace("\r\n", "\n");
    Some(style_text::without_bom(&text).trim().into())
}
