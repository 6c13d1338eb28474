//! The index of the active rules, for a hook call that finds none that is current.

use std::path::Path;

use style_engine::harness::{Catalog, Manifest};
use style_package::plan::Plan;
use style_store::Home;
use style_sys::disk;
use style_text::diagnostic::Diagnostic;
use style_wasm::{CodecError, LoadedCodec, Registry};

use super::ActiveRules;
use crate::approved;
use crate::error::InstallError;
use crate::files::instructions::section_of;
use crate::index::{IndexBasis, index_of};

impl ActiveRules {
    /// The bytes of the harness's index.
    pub fn index(
        &self,
        harness: &LoadedCodec,
        registry: &Registry,
        home: &Home,
    ) -> Result<Vec<u8>, InstallError> {
        let has_instructions = harness.manifest.has_instructions && !self.is_borrowed;
        let mut plan =
            self.plan(&Manifest { has_instructions, ..harness.manifest.clone() }, registry)?;
        if let Some(root) = &self.installation.place.root
            && !plan.instructions.is_empty()
        {
            let written = written_instructions(harness, home, root)?;
            self.add_unwritten_instructions(&mut plan, &written, &harness.manifest, registry)?;
        }
        index_of(&plan, self.index_basis(harness, home), harness, registry, home)
    }

    /// The faults of copies that no longer load, as after an upgrade to a stricter version, each
    /// with its package's name.
    pub fn invalid_copies(&self, catalog: &dyn Catalog) -> Vec<(String, Diagnostic)> {
        let mut faults = Vec::new();
        for installed in self.all_versions() {
            if let Err(fault) = approved::load(installed, catalog) {
                faults.push((installed.name.clone(), fault));
            }
        }
        faults
    }

    /// For when some approved copy is no longer valid.
    pub fn salvaged_index(
        &self,
        harness: &LoadedCodec,
        registry: &Registry,
        home: &Home,
    ) -> Result<Vec<u8>, InstallError> {
        let mut plan = self.merged_plan(&harness.manifest, registry, approved::load_or_salvage)?;
        plan.entries.iter_mut().for_each(style_package::soften_stand_in);
        index_of(&plan, self.index_basis(harness, home), harness, registry, home)
    }

    fn index_basis(&self, harness: &LoadedCodec, home: &Home) -> IndexBasis {
        IndexBasis::of(&self.installation.lock, self.revision(), harness, home)
    }

    /// Has the hook say the committed standing instructions that the harness's file lacks, as it
    /// does for a harness that has no such file.
    fn add_unwritten_instructions(
        &self,
        plan: &mut Plan,
        written: &str,
        manifest: &Manifest,
        catalog: &dyn Catalog,
    ) -> Result<(), Diagnostic> {
        let mut unwritten = Vec::new();
        for rule in &plan.instructions {
            let package = rule.name.split('/').next().unwrap_or_default();
            if self.committed.iter().any(|committed| committed.name == package)
                && !written.contains(&section_of(rule))
            {
                unwritten.push(rule.name.clone());
            }
        }
        if unwritten.is_empty() {
            return Ok(());
        }
        let without_file = Manifest { has_instructions: false, ..manifest.clone() };
        let said = self.plan_of_lock(&self.current(), &without_file, catalog, approved::load)?;
        plan.entries.retain(|entry| !unwritten.contains(&entry.name()));
        plan.entries
            .extend(said.entries.into_iter().filter(|said| unwritten.contains(&said.name())));
        Ok(())
    }
}

/// The text of the harness's file of standing instructions in this checkout, if it has one.
fn written_instructions(
    harness: &LoadedCodec,
    home: &Home,
    root: &Path,
) -> Result<String, CodecError> {
    let layout = harness.codec.locate(&home.site(&harness.manifest.settings, Some(root)))?;
    if let Some(path) = layout.instructions
        && let Ok(Some(bytes)) = disk::read_if_present(&path)
    {
        return Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"));
    }
    Ok(String::new())
}
