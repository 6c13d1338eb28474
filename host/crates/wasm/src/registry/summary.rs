//! What the bundled codecs say of their harnesses, recorded when they were built. A command that
//! only asks about all harnesses so compiles none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use style_engine::harness::{Layout, Manifest, Site};

use crate::convert;

/// What stands for the real paths in a recorded layout.
const HOME: &str = "/<home>";
const PROJECT: &str = "/<project>";
const VALUE: &str = "/<variable>";

static BUNDLED: LazyLock<BTreeMap<String, Summary>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../prebuilt/summaries.json")).unwrap_or_default()
});

#[derive(Serialize, Deserialize)]
pub(super) struct Summary {
    pub manifest: Manifest,
    pub reads_transcripts: bool,
    /// With no variable set.
    layouts: Layouts,
    /// By each variable that moves a file, with only that one set.
    moved: BTreeMap<String, Layouts>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Layouts {
    user: Layout,
    project: Layout,
}

impl Summary {
    pub(super) fn of_bundled(id: &str) -> Option<&'static Self> {
        BUNDLED.get(id)
    }

    /// `None` if several variables move its files, so that only the codec can tell.
    pub(super) fn layout(&self, site: &Site) -> Option<Layout> {
        let mut moving = site.variables.iter().filter_map(|(name, value)| {
            Some((self.moved.get(name).filter(|_| !value.is_empty())?, value.as_str()))
        });
        let (layouts, value) = moving.next().unwrap_or((&self.layouts, "/"));
        if moving.next().is_some() || !value.starts_with('/') {
            return None;
        }
        let value = convert::path(value.into());
        let (recorded, project) = match &site.project {
            Some(project) => (&layouts.project, project),
            None => (&layouts.user, &site.home),
        };
        let tops = [(HOME, &site.home), (PROJECT, project), (VALUE, &value)];
        Some(recorded.map_paths(|path| with_real_top(path, &tops)))
    }
}

fn with_real_top(path: &Path, tops: &[(&str, &PathBuf)]) -> PathBuf {
    for (stand_in, real) in tops {
        if let Ok(rest) = path.strip_prefix(stand_in) {
            return real.iter().chain(rest).collect();
        }
    }
    path.into()
}

#[cfg(test)]
mod tests {
    use style_engine::plugin::PluginDirs;

    use super::*;
    use crate::{LoadedCodec, Registry};

    fn site(top: &str, project: Option<&str>, variable: Option<(&String, &str)>) -> Site {
        let variables = Vec::from_iter(variable.map(|(name, value)| (name.clone(), value.into())));
        Site { home: top.into(), project: project.map(PathBuf::from), variables }
    }

    fn record(loaded: &LoadedCodec) -> Summary {
        let layouts_with = |variable| Layouts {
            user: loaded.codec.locate(&site(HOME, None, variable)).unwrap(),
            project: loaded.codec.locate(&site(HOME, Some(PROJECT), variable)).unwrap(),
        };
        let (layouts, names) = (layouts_with(None), &loaded.manifest.settings.variables);
        let moved = names.iter().map(|name| (name.clone(), layouts_with(Some((name, VALUE)))));
        Summary {
            moved: moved.filter(|(_, moved)| *moved != layouts).collect(),
            layouts,
            manifest: loaded.manifest.clone(),
            reads_transcripts: loaded.codec.reads_transcripts(),
        }
    }

    /// With `BLESS=1`, as `scripts/build-components` sets it, this records them anew.
    #[test]
    fn the_summaries_say_what_the_bundled_codecs_say() {
        let none = PathBuf::from("/no-such-home");
        let dirs = PluginDirs { codecs: none.clone(), approved: none.clone(), compiled: none };
        let registry = Registry::new(&dirs, false);
        let all = registry.all().map(|loaded| (loaded.manifest.id.clone(), record(loaded)));
        let text = serde_json::to_string(&BTreeMap::from_iter(all)).unwrap() + "\n";
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/prebuilt/summaries.json");
        if std::env::var_os("BLESS").is_some() {
            return std::fs::write(file, text).unwrap();
        }
        assert!(text == std::fs::read_to_string(file).unwrap(), "run scripts/build-components");

        for loaded in registry.all() {
            let summary = Summary::of_bundled(&loaded.manifest.id).unwrap();
            let names = loaded.manifest.settings.variables.iter();
            for variable in names.map(|name| Some((name, "/moved here/"))).chain([None]) {
                for project in [None, Some("/work/app")] {
                    let site = site("/home/a", project, variable);
                    assert_eq!(summary.layout(&site), loaded.codec.locate(&site).ok());
                }
            }
        }
    }
}
