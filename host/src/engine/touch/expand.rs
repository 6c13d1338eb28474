//! From a path as a script spells it to the paths that it stands for.

use std::path::{Path, PathBuf};

use super::routes::Finder;
use super::{Found, MAX_WALK};
use crate::engine::Pattern;
use crate::shell::{Base, FilePath};

impl Finder<'_> {
    /// What the shell would make of the path: a glob's matches, or the text if there are none.
    pub fn expand(&mut self, path: &FilePath) -> Vec<PathBuf> {
        let (base, text) = self.inherited_base(path).unwrap_or_else(|| {
            let base = match path.base {
                Base::Home => self.world.roots().home.first().unwrap_or(&self.start),
                Base::Start => &self.start,
                Base::Root => Path::new("/"),
            };
            (base.into(), &path.text)
        });
        let mut found = Vec::from_iter(path.glob.then(|| base.clone()));
        let mut budget = MAX_WALK;
        for step in text.split('/').filter(|step| path.glob && !step.is_empty()) {
            let Some(glob) =
                step.contains(['*', '?', '[']).then(|| Pattern::glob(step, false).ok()).flatten()
            else {
                found.iter_mut().for_each(|so_far| so_far.push(step));
                continue;
            };
            let is_match = |name: &str| {
                // The word does not say which of its brackets were quoted, as in `"app/[id]"/*`.
                name == step
                    || ((step.starts_with('.') || !name.starts_with('.'))
                        && glob.is_match(name) == Ok(true))
            };
            for directory in std::mem::take(&mut found) {
                let names = self.disk.list(&directory, budget);
                budget -= names.len();
                found.extend(
                    names
                        .iter()
                        .filter(|(name, _)| is_match(name))
                        .map(|(name, _)| directory.join(name)),
                );
            }
        }
        if budget == 0 {
            self.doubt(format!("a glob leads through more than {MAX_WALK} files"), true);
        }
        found.retain(|path| self.disk.find(path) != Found::Nothing);
        if found.is_empty() { vec![base.join(text)] } else { found }
    }

    /// For `$NAME/rest`, where the script has not set the variable: its value, and the rest.
    fn inherited_base<'p>(&self, path: &'p FilePath) -> Option<(PathBuf, &'p str)> {
        let expansion = path.text.strip_prefix('$')?;
        let (name, rest) = match expansion.strip_prefix('{') {
            Some(braced) => braced.split_once('}')?,
            None => expansion.split_at(expansion.find('/').unwrap_or(expansion.len())),
        };
        // `${NAME:-default}` and `${NAME:?}` are the variable's value when it has one.
        let name = name
            .split(":-")
            .next()?
            .split(":?")
            .next()
            .filter(|_| rest.is_empty() || rest.starts_with('/'))?;
        let value = PathBuf::from(self.world.variable(name)?);
        value.is_absolute().then_some((value, rest.trim_start_matches('/')))
    }
}
