//! What installing needs of a codec: where its harness's files are, and what to write in them.

use style_engine::harness::{HookEntry, Layout, Site, TrustSetting, TrustSteps};

use super::{Codec, CodecError, HARNESS};
use crate::bindings::harness;
use crate::convert;

/// A hook that the harness is to call.
pub struct HookSpec<'a> {
    pub native: &'a str,
    pub matcher: Option<&'a str>,
    pub command: &'a str,
    pub timeout_seconds: u32,
}

impl Codec {
    pub fn locate(&self, site: &Site) -> Result<Layout, CodecError> {
        let layout = convert::layout(self.raw_layout(site)?);
        for path in layout.files().chain([&layout.user_dir]) {
            self.require_declared(path, site)?;
        }
        Ok(layout)
    }

    pub fn trust_steps(&self, site: &Site) -> Result<TrustSteps, CodecError> {
        let mut settings = Vec::new();
        for setting in self.raw_layout(site)?.trust {
            settings.push(self.trust_setting(setting, site)?);
        }
        let runs = self.access()?.runs.iter().filter(|run| run.is_for("trust")).cloned().collect();
        Ok(TrustSteps { settings, runs })
    }

    /// The hook as the harness's hook file has it.
    pub fn hook_entry(&self, hook: &HookSpec) -> Result<HookEntry, CodecError> {
        let hook = harness::Hook {
            native: hook.native.into(),
            matcher: hook.matcher.map(String::from),
            command: hook.command.into(),
            timeout_seconds: hook.timeout_seconds,
            extensions: Vec::new(),
        };
        let entry: harness::Entry = self.call(HARNESS, "spell", (hook,), 0)?;
        let json = serde_json::from_str(&entry.json)
            .map_err(|source| CodecError::BadHookEntry { id: self.id.clone(), source })?;
        if entry.list_path.is_empty() {
            return Err(CodecError::HookWithoutPlace { id: self.id.clone() });
        }
        Ok(HookEntry { list_path: entry.list_path, json })
    }

    fn raw_layout(&self, site: &Site) -> Result<harness::Layout, CodecError> {
        self.call(HARNESS, "locate", (convert::site(site),), 0)
    }

    fn trust_setting(
        &self,
        setting: harness::Setting,
        site: &Site,
    ) -> Result<TrustSetting, CodecError> {
        let harness::Setting { path, keys, json, extensions } = setting;
        let is_item = convert::extension(&extensions, "member") == Some("list");
        let path = convert::path(path);
        self.require_declared(&path, site)?;
        match serde_json::from_str(&json) {
            Ok(json) if !keys.is_empty() => Ok(TrustSetting { path, keys, json, is_item }),
            _ => Err(CodecError::BadSetting { id: self.id.clone() }),
        }
    }
}
