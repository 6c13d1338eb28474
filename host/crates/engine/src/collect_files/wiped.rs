//! The folders that a script removes or empties, as `shell.wiped` names them.

use std::path::{Path, PathBuf};

use style_shell::{Analysis, Wipe};

use super::{Access, Collector, Extent};
use crate::{Event, FileKind, IncompleteCall, Roots, World};

pub(crate) fn wiped_folders(
    event: &Event,
    start: &str,
    script: &Analysis,
    world: &dyn World,
) -> (Vec<String>, Option<IncompleteCall>) {
    let mut collector = Collector::new(event, start, Some(script), world);
    let mut names = Vec::new();
    for wipe in &script.wipes {
        for folder in collector.folders_of(wipe) {
            if world.disk().find(&folder) == FileKind::File {
                continue;
            }
            let file = collector.new_file(&folder, &[Access::Delete], Extent::Removed, None);
            names.extend(names_of(&file.path, world.roots()));
            if file.real != file.path {
                names.extend(names_of(&file.real, world.roots()));
            }
        }
    }
    (names, collector.touched.incomplete)
}

impl Collector<'_> {
    fn folders_of(&mut self, wipe: &Wipe) -> Vec<PathBuf> {
        let mut folders = self.expand(&wipe.path);
        if let Some(instead) = &wipe.if_cd_fails
            && let target = self.paths.resolve(&wipe.path)
            && self.disk.find(&target) != FileKind::Directory
            && !self.is_made_a_directory(&target)
        {
            folders.push(self.paths.resolve(instead));
        }
        folders
    }
}

fn names_of(folder: &Path, roots: &Roots) -> Vec<String> {
    let mut names = vec![folder.to_string_lossy().into_owned()];
    for (mark, spellings) in [(".", &roots.project), ("~", &roots.home)] {
        if spellings.iter().any(|root| root.starts_with(folder)) {
            names.push(mark.into());
        } else if let Some(rest) = spellings.iter().find_map(|root| folder.strip_prefix(root).ok())
        {
            names.push(format!("{mark}/{}", rest.display()));
        }
    }
    names
}
