//! The files whose content a call shows, sends or copies.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use style_shell::{Access, Analysis, Destination, Fate, Portion};

use super::{Collector, partial_path};
use crate::touched::{ExposedFiles, Outcome};
use crate::{Event, OperationKind, World, normalize_path};

pub(crate) fn collect_exposed(
    event: &Event,
    start: &str,
    script: Option<&Analysis>,
    world: &dyn World,
) -> ExposedFiles {
    let mut collector = Collector::new(event, start, script, world);
    let (mut exposures, mut read_whole) = (Vec::new(), Vec::new());
    let operations = event.tool.iter().flat_map(|call| &call.files);
    for operation in operations.filter(|operation| operation.kind == OperationKind::Read) {
        let paths = partial_path::complete(&operation.path, event, Path::new(start), world.disk());
        if !operation.has_range && !collector.is_search {
            read_whole.extend(paths.iter().cloned());
        }
        exposures.extend(paths.into_iter().map(|path| (path, Outcome::Shown(Portion::All))));
    }
    if let Some(reason) = script.and_then(|script| script.incomplete) {
        collector.note_incomplete(reason.into());
    }
    for exposure in script.iter().flat_map(|script| &script.exposures) {
        for path in collector.expand(&exposure.path) {
            let outcome = collector.outcome(&path, &exposure.fate);
            exposures.push((path, outcome));
        }
    }
    let searched = collector.only_searched();
    let accesses = script.iter().flat_map(|script| &script.files);
    let viewed = Vec::from_iter(accesses.filter(|access| collector.is_viewed_whole(access)));
    let mut viewed: HashSet<PathBuf> =
        viewed.into_iter().flat_map(|access| collector.expand(&access.path)).collect();
    viewed.extend(read_whole);
    let mut outcomes: HashMap<PathBuf, Vec<Outcome>> = HashMap::new();
    for (path, outcome) in exposures {
        let is_searched = searched.contains(&path);
        if viewed.contains(&path) {
            collector.view_whole(&path);
        } else {
            collector.read(&path, collector.is_search || is_searched);
        }
        outcomes.entry(normalize_path(Path::new("/"), path)).or_default().push(outcome);
    }
    ExposedFiles::new(collector.touched, outcomes)
}

impl Collector<'_> {
    /// The files that the script names to a search, and reads in no other way.
    fn only_searched(&self) -> HashSet<PathBuf> {
        let (mut searched, mut read) = (HashSet::new(), HashSet::new());
        for access in self.script.iter().flat_map(|script| &script.files) {
            if let Access::Read { searches, .. } = access.kind {
                if searches { &mut searched } else { &mut read }
                    .insert(self.unexpanded(&access.path));
            }
        }
        &searched - &read
    }

    fn outcome(&self, source: &Path, fate: &Fate) -> Outcome {
        match fate {
            Fate::Shown(portion) => Outcome::Shown(portion.clone()),
            Fate::Sent => Outcome::Sent,
            Fate::Copied { to, destination, portion } => {
                // Who copies to `$dir` hardly means a file of that name.
                let is_variable =
                    to.text.rsplit('/').next().is_some_and(|name| name.starts_with('$'));
                let destination = match destination {
                    Destination::InsideIfDirectory if is_variable => Destination::Inside,
                    other => *other,
                };
                let to = self.copy_target(source, &self.unexpanded(to), destination);
                Outcome::Copied(normalize_path(Path::new("/"), to), portion.clone())
            }
        }
    }
}
