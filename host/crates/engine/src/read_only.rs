//! The `read_only` condition: holds what a command would look at against the disk.

mod directories;
mod globs;
mod repository;

use std::path::{Path, PathBuf};

pub(crate) use globs::may_expand_to_an_option;
use style_shell::read_only::{Argument, Descent, Reads, reads_of};
use style_shell::{NotPlain, PlainCommand, PlainScript, Word};
use style_text::excerpt;

use crate::file_search::required_by_paths;
use crate::literals::union;
use crate::{AnalyzedScript, EventContext, FileKind, PathSet, World, normalize_path};

/// Why a call may do more than read the project.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NotReadOnly {
    #[error("{0}")]
    NotPlain(NotPlain),
    #[error("the script sets a variable, defines a function or writes a file")]
    Changes,
    #[error("{} is not known to only read", excerpt(.0))]
    Unknown(String),
    #[error("{} is outside the project", excerpt(&.0.to_string_lossy()))]
    Outside(PathBuf),
    #[error("{} may hold a secret", excerpt(&.0.to_string_lossy()))]
    Secret(PathBuf),
    #[error("the project's {0} could make it do more than read")]
    Settings(&'static str),
    #[error("there are too many files to look through")]
    TooManyFiles,
    #[error("git may run a program or show a credential here ({0})")]
    Repository(String),
}

type Checked<T = ()> = Result<T, NotReadOnly>;

pub(crate) struct ReadOnly<'a> {
    secrets: &'a [PathSet],
    /// A secret's path has one of these, which is far quicker to test.
    literals: Option<Vec<String>>,
    world: &'a dyn World,
    start: &'a Path,
}

impl<'a> ReadOnly<'a> {
    pub(crate) fn new(secrets: &'a [PathSet], cx: &'a EventContext) -> Self {
        Self {
            secrets,
            literals: union(secrets.iter().map(required_by_paths)),
            world: cx.world,
            start: Path::new(cx.cwd_or_root()),
        }
    }

    pub(crate) fn check_script(&self, script: &AnalyzedScript) -> Checked {
        let plain = script.plain().map_err(NotReadOnly::NotPlain)?;
        if !plain.outputs.is_empty() {
            return Err(NotReadOnly::Changes);
        }
        plain.commands.iter().try_for_each(|command| self.check(plain, command))
    }

    pub(crate) fn check(&self, script: &PlainScript, command: &PlainCommand) -> Checked {
        if script.defines_function || !script.variables.is_empty() || !command.variables.is_empty()
        {
            return Err(NotReadOnly::Changes);
        }
        if command.routes.is_empty() {
            return Err(unknown(command));
        }
        for route in &command.routes {
            let directory = self.directory(route)?;
            let reads = reads_of(&self.arguments(script, command, &directory)?);
            self.check_reads(&reads.ok_or_else(|| unknown(command))?, directory)?;
        }
        for input in &script.inputs {
            for route in &input.routes {
                self.check_opened(
                    &self.directory(route)?.join(expand_home(&input.path, self.world)),
                )?;
            }
        }
        Ok(())
    }

    fn directory(&self, route: &[Word]) -> Checked<PathBuf> {
        match directory_at(route, self.start, self.world) {
            Some(directory) => self.inside(&directory),
            None => Err(NotReadOnly::Unknown("cd".into())),
        }
    }

    fn arguments(
        &self,
        script: &PlainScript,
        command: &PlainCommand,
        directory: &Path,
    ) -> Checked<Vec<Argument>> {
        let mut arguments = Vec::new();
        for word in &command.words {
            if word.unknown_parts().next().is_some() {
                let is_output = word.unknown_parts().all(|part| script.is_own_text(part, command));
                arguments.push(
                    Some(Argument::Output).filter(|_| is_output).ok_or_else(|| unknown(command))?,
                );
            } else if !word.is_literal() && !word.text().starts_with('~') {
                let is_alone = word.text().starts_with("<(") && word.text().ends_with(')');
                arguments.push(if is_alone { Argument::Pipe } else { Argument::Output });
            } else if word.is_glob() {
                arguments.extend(globs::expand(
                    &expand_home(word, self.world),
                    directory,
                    self.world.disk(),
                )?);
            } else {
                arguments.push(Argument::Text(expand_home(word, self.world)));
            }
        }
        Ok(arguments)
    }

    fn check_reads(&self, reads: &Reads, mut directory: PathBuf) -> Checked {
        for step in &reads.route {
            directory = self.inside(&directory.join(step))?;
        }
        for path in &reads.listed {
            self.inside(&directory.join(path))?;
        }
        for path in &reads.stored {
            self.check_name(&normalize_path(&directory, path))?;
        }
        if let Some(name) = reads.settings_file
            && self.folders_around(&directory).any(|folder| self.has_file(&folder.join(name)))
        {
            return Err(NotReadOnly::Settings(name));
        }
        for path in reads.opened.iter().filter(|path| *path != "/dev/null") {
            let real = self.check_opened(&directory.join(path))?;
            match (self.world.disk().find(&real), &reads.repository) {
                (FileKind::Directory, None) => {
                    self.check_directory(&real, reads.descent.as_ref())?
                }
                (FileKind::Directory, Some(usage)) if usage.may_compare => {
                    self.check_directory(&real, Some(&Descent::default()))?;
                }
                // With `extendedglob`, zsh takes it for a pattern.
                (FileKind::Nothing, None) if path.contains(['#', '^', '~']) => {
                    return Err(NotReadOnly::Unknown(path.clone()));
                }
                _ => {}
            }
        }
        match &reads.repository {
            Some(repository) => self.check_repository(repository, &directory),
            None => Ok(()),
        }
    }

    /// From this one up to the project's root.
    fn folders_around<'p>(&self, directory: &'p Path) -> impl Iterator<Item = &'p Path> {
        directory.ancestors().take_while(|folder| self.world.roots().in_project(folder).is_some())
    }

    fn has_file(&self, path: &Path) -> bool {
        self.world.disk().find(path) == FileKind::File
    }

    /// Returns the real path.
    fn check_opened(&self, path: &Path) -> Checked<PathBuf> {
        let real = self.inside(path)?;
        self.check_name(&normalize_path(Path::new("/"), path))?;
        self.check_name(&real)?;
        Ok(real)
    }

    /// Some file systems ignore case.
    fn check_name(&self, path: &Path) -> Checked {
        let text = path.to_string_lossy();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        for spelling in [path, &path.with_file_name(&name)] {
            let may_match = self.literals.as_ref().is_none_or(|literals| {
                literals.iter().any(|literal| text.contains(literal) || name.contains(literal))
            });
            if may_match
                && self
                    .secrets
                    .iter()
                    .any(|paths| paths.contains_for_certain(spelling, self.world.roots()))
            {
                return Err(NotReadOnly::Secret(path.into()));
            }
        }
        Ok(())
    }

    /// Returns the real path. A session that starts in the home, or above it, has no project.
    fn inside(&self, path: &Path) -> Checked<PathBuf> {
        let (roots, real) = (self.world.roots(), self.world.disk().real_path(path));
        let holds_home = roots.home.iter().any(|home| roots.in_project(home).is_some());
        if holds_home || roots.in_project(&real).is_none() {
            Err(NotReadOnly::Outside(real))
        } else {
            Ok(real)
        }
    }
}

fn unknown(command: &PlainCommand) -> NotReadOnly {
    NotReadOnly::Unknown(Vec::from_iter(command.words.iter().map(Word::text)).join(" "))
}

pub(crate) fn expand_home(word: &Word, world: &dyn World) -> String {
    match (word.text().strip_prefix('~'), world.roots().home.first()) {
        (Some(rest), Some(home)) if !word.is_literal() => format!("{}{rest}", home.display()),
        _ => word.text().into(),
    }
}

/// The real directory that these `cd`s lead to. `None` if that depends on the shell's settings.
pub(crate) fn directory_at(route: &[Word], start: &Path, world: &dyn World) -> Option<PathBuf> {
    let (mut logical, mut real) = (start.to_owned(), world.disk().real_path(start));
    for step in route {
        let step = expand_home(step, world);
        logical = normalize_path(&logical, &step);
        real = world.disk().real_path(&real.join(&step));
        let may_be_searched = world.variable("CDPATH").is_some_and(|path| !path.is_empty())
            && !step.starts_with(['/', '.']);
        if may_be_searched || world.disk().real_path(&logical) != real {
            return None;
        }
    }
    Some(real)
}
