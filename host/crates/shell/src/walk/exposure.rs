//! Follows the content of files through programs, variables and the environment.

use super::Walker;
use crate::exposure::{Exposure, Fate, Origins, Portion, Route, Target, route};
use crate::files::Destination;
use crate::limits::Work;
use crate::path::FilePath;
use crate::variables::Value;
use crate::word::{Payload, Word};

/// What the limits count for noting where one file goes.
const EXPOSURE_BYTES: usize = 64;

impl Walker {
    /// Sends on what a program has `read`, and returns the part of it that the program prints.
    pub(super) fn route_content(
        &mut self,
        words: &[Word],
        mut read: Origins,
        stdin: &Word,
    ) -> Origins {
        let Route { files, texts, target } = route(words, stdin);
        read.add(&self.origins_of_files(&files, stdin));
        for text in &texts {
            // One value in a request is how a credential is meant to be used.
            read.add(&text.origins.whole_files());
        }
        if read.is_empty() || !self.may_follow(&read) {
            return Origins::default();
        }
        match target {
            Target::Output => return read.printed_by(words),
            Target::File(path) => {
                if let Some(path) = self.locate(&path) {
                    self.note_copy(&read, &path);
                }
            }
            Target::Network => self.expose(&read, |_| Fate::Sent),
            Target::Environment => self.load(&read),
            Target::Nowhere => {}
        }
        Origins::default()
    }

    pub(super) fn origins_of_files(&mut self, paths: &[Word], stdin: &Word) -> Origins {
        let mut origins = Origins::default();
        for path in paths {
            origins.add(&match (path.payload.as_deref(), path.text()) {
                (Some(Payload::Stream(output)), _) => output.origins.clone(),
                (_, "-" | "/dev/stdin") => stdin.origins.clone(),
                _ => self.locate(path).map(Origins::file).unwrap_or_default(),
            });
        }
        origins
    }

    /// A variable that the script has not set may come from a file that it has loaded.
    pub(super) fn origins_of_variable(&mut self, name: &str, values: &[Value]) -> Origins {
        if values.is_empty() && !self.scope.loaded.is_empty() {
            let loaded = self.scope.loaded.clone();
            let is_affordable = self.may_follow(&loaded);
            return if is_affordable { loaded.through(&Portion::variable(name)) } else { loaded };
        }
        let mut origins = Origins::default();
        for word in values.iter().flat_map(|value| value.iter()) {
            origins.add(&word.origins);
        }
        origins
    }

    pub(super) fn show(&mut self, origins: &Origins) {
        self.expose(origins, |portion| Fate::Shown(portion.clone()));
    }

    pub(super) fn load(&mut self, origins: &Origins) {
        self.scope.loaded.add(origins);
        if self.scope.prints_commands {
            self.show(origins);
        }
    }

    pub(super) fn note_copy(&mut self, origins: &Origins, to: &FilePath) {
        self.expose(origins, |portion| Fate::Copied {
            to: to.clone(),
            destination: Destination::Exact,
            portion: portion.clone(),
        });
    }

    fn expose(&mut self, origins: &Origins, fate: impl Fn(&Portion) -> Fate) {
        if !origins.is_empty() && self.may_follow(origins) {
            let each = origins.iter();
            let exposures =
                each.map(|(path, portion)| Exposure { path: path.clone(), fate: fate(portion) });
            self.analysis.exposures.extend(exposures);
        }
    }

    fn may_follow(&mut self, origins: &Origins) -> bool {
        self.afford(Work::Values, origins.len() * EXPOSURE_BYTES)
    }
}
