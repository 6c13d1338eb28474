//! The touched files that one rule is about.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::{Access, Extent, Found, MAX_WALK, Touch, Touches};
use crate::engine::condition::Doubt;
use crate::engine::{PathSet, Roots, World};

impl Touches {
    pub fn select(&self, paths: &PathSet, access: &[Access], world: &dyn World) -> Touches {
        let mut selected = Touches {
            uncertain: self.uncertain.clone(),
            ..Touches::default()
        };
        for touch in self
            .files
            .iter()
            .filter(|touch| touch.access.iter().any(|one| access.contains(one)))
        {
            if touch.is_among(paths, world.roots()) {
                selected.files.push(touch.clone());
            } else {
                selected.look_inside(touch, paths, world);
            }
        }
        selected
    }

    fn look_inside(&mut self, directory: &Touch, paths: &PathSet, world: &dyn World) {
        let listed = match &directory.extent {
            Extent::File | Extent::Searched => return,
            Extent::Removed => &directory.real,
            Extent::FilledFrom(source) => source,
        };
        let homes = paths.homes(world.roots());
        let spellings = [&directory.path, &directory.real];
        let below = |home: &'_ Path| {
            spellings
                .iter()
                .find_map(|own| Some(home.strip_prefix(own).ok()?.to_owned()))
        };
        let is_within = |home: &Path| spellings.iter().any(|own| own.starts_with(home));
        if !homes
            .iter()
            .any(|home| is_within(&home.path) || below(&home.path).is_some())
        {
            return;
        }
        // A pattern that names a place in the directory settles it, with no walk.
        let named = homes
            .iter()
            .filter(|home| home.is_named && directory.extent == Extent::Removed);
        let named: Vec<PathBuf> = named.filter_map(|home| below(&home.path)).collect();
        if !named.is_empty() {
            return self
                .files
                .extend(named.iter().map(|rest| directory.child(rest)));
        }
        let mut budget = MAX_WALK;
        let mut pending = VecDeque::from([PathBuf::new()]);
        while let Some(inner) = pending.pop_front() {
            let names = world.disk().list(&listed.join(&inner), budget);
            budget -= names.len();
            for (name, found) in names {
                match found {
                    Found::Directory => pending.push_back(inner.join(name)),
                    _ => self.files.extend(
                        Some(directory.child(&inner.join(name)))
                            .filter(|file| file.is_among(paths, world.roots())),
                    ),
                }
            }
            if budget == 0 {
                let why = format!("a directory holds more than {MAX_WALK} files");
                self.uncertain.get_or_insert(Doubt {
                    why,
                    is_limit: true,
                });
                return;
            }
        }
    }
}

impl Touch {
    fn is_among(&self, paths: &PathSet, roots: &Roots) -> bool {
        let is_directory = self.extent != Extent::File;
        paths.contains(&self.path, is_directory, roots)
            || (self.real != self.path && paths.contains(&self.real, is_directory, roots))
    }

    fn child(&self, relative: &Path) -> Self {
        Self {
            path: self
                .path
                .components()
                .chain(relative.components())
                .collect(),
            real: self
                .real
                .components()
                .chain(relative.components())
                .collect(),
            extent: Extent::File,
            lines: OnceCell::new(),
            ..self.clone()
        }
    }
}
