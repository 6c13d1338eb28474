//! L0: what a codec says about its harness makes sense.

use std::path::Path;

use style_engine::Kind;
use style_engine::harness::Manifest;
use style_offline::rule_test::TestSession;
use style_text::list;
use style_wasm::{LoadedCodec, Registry};

use crate::conformance::report::{CheckResult, KitReport, Level, fail};

pub(super) fn check(harness: &LoadedCodec, registry: &Registry, report: &mut KitReport) {
    let project = Path::new("/srv/my project");
    report.record(Level::Loads, "names", check_names(harness, registry));
    report.record(Level::Loads, "vocabulary", check_vocabulary(harness));
    report.record(Level::Loads, "events", check_events(&harness.manifest));
    report.record(Level::Loads, "user's files", check_layout(harness, None));
    report.record(Level::Loads, "project's files", check_layout(harness, Some(project)));
}

fn check_names(harness: &LoadedCodec, registry: &Registry) -> CheckResult {
    let Manifest { title, program, aliases, .. } = &harness.manifest;
    if title.trim().is_empty() {
        return fail("its title is empty");
    }
    if program.trim().is_empty() {
        return fail("its program is empty");
    }
    if let Some(alias) = aliases.iter().find(|alias| **alias != alias.to_lowercase()) {
        return fail(format!(
            "the alias `{alias}` is not in lower case, so it would never be found"
        ));
    }
    if let Some(conflict) = registry.name_conflict(harness) {
        return fail(conflict);
    }
    Ok(())
}

fn check_vocabulary(harness: &LoadedCodec) -> CheckResult {
    let unknown = harness.unknown_words()?;
    if !unknown.is_empty() {
        return fail(format!("the host would ignore {}", list(unknown)));
    }
    Ok(())
}

fn check_events(manifest: &Manifest) -> CheckResult {
    let events = &manifest.events;
    if events.iter().all(|event| event.kind == Kind::Other) {
        return fail("it has no event for rules");
    }
    for (position, event) in events.iter().enumerate() {
        let (name, kind) = (&event.name, event.kind);
        if name.is_empty() {
            return fail(format!("an event of the kind {kind} has no name"));
        }
        if events[..position].iter().any(|earlier| earlier.name == *name && earlier.kind == kind) {
            return fail(format!("`{name}` is listed twice as {kind}"));
        }
        if event.capabilities.context && manifest.settings.cap.limit == 0 {
            return fail(format!("`{name}` adds context, but the cap is 0"));
        }
    }
    Ok(())
}

fn check_layout(harness: &LoadedCodec, project: Option<&Path>) -> CheckResult {
    let LoadedCodec { codec, manifest, .. } = harness;
    let layout = codec.locate(&TestSession::home().site(&manifest.settings, project))?;
    if project.is_none() && layout.hook_files.is_empty() {
        return fail("it names no hook file");
    }
    if manifest.has_instructions && layout.instructions.is_none() {
        return fail("the manifest has `has-instructions`, and the layout has no `instructions`");
    }
    if manifest.shim.is_some() != layout.shim.is_some() {
        return fail("the manifest and the layout must both have the extension `shim`, or neither");
    }
    if manifest.has_replacement && layout.replacement.is_none() {
        return fail("the manifest has `has-replacement`, and the layout has no `replacement`");
    }
    Ok(())
}
