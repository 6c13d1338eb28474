//! What installing needs of a codec: where its harness's files are, and what to write in them.

use anyhow::{Context, Result, ensure};
use style_engine::harness::{HookEntry, Layout, Site, TrustSetting, TrustSteps};

use super::{Codec, HARNESS};
use crate::bindings::harness;
use crate::convert;

pub struct Hook<'a> {
    pub native: &'a str,
    pub matcher: Option<&'a str>,
    pub command: &'a str,
    pub timeout_seconds: u32,
}

impl Codec {
    pub fn locate(&self, site: &Site) -> Result<Layout> {
        let layout = convert::layout(self.call(HARNESS, "locate", (convert::site(site),), 0)?);
        let mut paths = layout.files().chain([&layout.user_dir]);
        paths.try_for_each(|path| self.confine(path, site))?;
        drop(paths);
        Ok(layout)
    }

    pub fn trust_steps(&self, site: &Site) -> Result<TrustSteps> {
        let layout: harness::Layout = self.call(HARNESS, "locate", (convert::site(site),), 0)?;
        let setting = |harness::Setting { path, keys, json, .. }| {
            let path = convert::path(path);
            self.confine(&path, site)?;
            let json = serde_json::from_str(&json).ok().filter(|_| !keys.is_empty());
            let json =
                json.with_context(|| format!("the {} codec spelled a setting wrongly", self.id))?;
            Ok(TrustSetting { path, keys, json })
        };
        Ok(TrustSteps {
            settings: layout.trust.into_iter().map(setting).collect::<Result<_>>()?,
            runs: self.access()?.runs.iter().filter(|run| run.is_for("trust")).cloned().collect(),
        })
    }

    pub fn spell(&self, hook: &Hook) -> Result<HookEntry> {
        let hook = harness::Hook {
            native: hook.native.into(),
            matcher: hook.matcher.map(String::from),
            command: hook.command.into(),
            timeout_seconds: hook.timeout_seconds,
            extensions: Vec::new(),
        };
        let entry: harness::Entry = self.call(HARNESS, "spell", (hook,), 0)?;
        let json = serde_json::from_str(&entry.json)
            .with_context(|| format!("the {} codec spelled a hook wrongly", self.id))?;
        ensure!(!entry.list_path.is_empty(), "the {} codec gave a hook no place", self.id);
        Ok(HookEntry { list_path: entry.list_path, json })
    }
}
