//! The touched files that one rule is about.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Access, Extent, Found, MAX_WALK, Touch, Touches};
use crate::engine::judge::Doubt;
use crate::engine::{Condition, Field, PathSet, Roots, When, World};

impl Touches {
    pub fn select(
        &self,
        paths: &PathSet,
        access: &[Access],
        when: &When,
        world: &dyn World,
    ) -> Touches {
        let mut selected = Touches { uncertain: self.uncertain.clone(), ..Touches::default() };
        // A directory can stand for its files, unless the rule looks at each one.
        let looks_at_files = when.has_check()
            || when.leaves().iter().any(|leaf| matches!(leaf, Condition::Field(field, _) if field.is_of_file() && *field != Field::FileInProject));
        let is_wanted = |touch: &Touch| touch.access.iter().any(|one| access.contains(one));
        for touch in self.files.iter().filter(|touch| is_wanted(touch)) {
            let must_walk = match touch.extent {
                Extent::File | Extent::Searched => false,
                Extent::Removed => {
                    looks_at_files && world.disk().find(&touch.real) == Found::Directory
                }
                Extent::FilledFrom(_) => true,
            };
            if !must_walk && touch.is_among(paths, world.roots()) {
                selected.files.push(touch.clone());
            } else {
                selected.look_inside(touch, paths, must_walk, world);
            }
        }
        selected.files.retain(is_wanted);
        selected
    }

    fn look_inside(
        &mut self,
        directory: &Touch,
        paths: &PathSet,
        must_walk: bool,
        world: &dyn World,
    ) {
        let listed = match &directory.extent {
            Extent::File | Extent::Searched => return,
            Extent::Removed => &directory.real,
            Extent::FilledFrom(source) => source,
        };
        let homes = paths.homes(&directory.real, world.roots());
        let spellings = [&directory.path, &directory.real];
        let below = |home: &'_ Path| {
            spellings.iter().find_map(|own| Some(home.strip_prefix(own).ok()?.to_owned()))
        };
        let is_within = |home: &Path| spellings.iter().any(|own| own.starts_with(home));
        if !homes.is_empty()
            && !homes.iter().any(|home| is_within(&home.path) || below(&home.path).is_some())
        {
            return;
        }
        // A pattern that names a place in the directory settles it, with no walk.
        let named = homes.iter().filter(|home| home.is_named && !must_walk);
        let named: Vec<PathBuf> = named.filter_map(|home| below(&home.path)).collect();
        if !named.is_empty() {
            return self.files.extend(named.iter().map(|rest| directory.child(rest, world)));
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
                        Some(directory.child(&inner.join(name), world))
                            .filter(|file| file.is_among(paths, world.roots())),
                    ),
                }
            }
            if budget == 0 {
                let why = format!("a directory holds more than {MAX_WALK} files");
                Doubt { why, is_limit: true }.add_to(&mut self.uncertain);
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

    fn child(&self, relative: &Path, world: &dyn World) -> Self {
        let mut child = Self {
            path: self.path.components().chain(relative.components()).collect(),
            real: self.real.components().chain(relative.components()).collect(),
            extent: Extent::File,
            derived: Rc::default(),
            ..self.clone()
        };
        if matches!(self.extent, Extent::FilledFrom(_)) && !self.is_done {
            let is_new = world.disk().find(&child.real) == Found::Nothing;
            child.access = vec![if is_new { Access::Create } else { Access::Modify }];
        }
        child
    }
}
