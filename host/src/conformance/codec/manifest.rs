//! L0: what a codec says about its harness makes sense.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use style_engine::Kind;
use style_engine::harness::Manifest;
use style_offline::rule_test::TestSession;
use style_text::list;
use style_wasm::{LoadedCodec, Registry};

use crate::conformance::{Level, Report};

pub(super) fn check(known: &LoadedCodec, registry: &Registry, report: &mut Report) {
    report.note(Level::Loads, "names", names(known, registry));
    report.note(Level::Loads, "vocabulary", vocabulary(known));
    report.note(Level::Loads, "events", events(&known.manifest));
    report.note(Level::Loads, "user's files", layout(known, None));
    report.note(Level::Loads, "project's files", layout(known, Some(Path::new("/srv/my project"))));
}

fn names(known: &LoadedCodec, registry: &Registry) -> Result<()> {
    let Manifest { title, program, aliases, .. } = &known.manifest;
    ensure!(!title.trim().is_empty(), "its title is empty");
    ensure!(!program.trim().is_empty(), "its program is empty");
    if let Some(alias) = aliases.iter().find(|alias| **alias != alias.to_lowercase()) {
        bail!("the alias `{alias}` is not in lower case, so it would never be found");
    }
    registry.name_conflict(known).map_or(Ok(()), |clash| bail!(clash))
}

fn vocabulary(known: &LoadedCodec) -> Result<()> {
    let unknown = known.unknown_words()?;
    ensure!(unknown.is_empty(), "the host would ignore {}", list(unknown));
    Ok(())
}

fn events(manifest: &Manifest) -> Result<()> {
    let events = &manifest.events;
    ensure!(events.iter().any(|event| event.kind != Kind::Other), "it has no event for rules");
    for (at, event) in events.iter().enumerate() {
        let (name, kind) = (&event.name, event.kind);
        ensure!(!name.is_empty(), "an event of the kind {kind} has no name");
        let is_repeated =
            events[..at].iter().any(|other| other.name == *name && other.kind == kind);
        ensure!(!is_repeated, "`{name}` is listed twice as {kind}");
        let has_room = manifest.settings.cap.limit > 0;
        ensure!(has_room || !event.capabilities.context, "`{name}` adds context, but the cap is 0");
    }
    Ok(())
}

fn layout(known: &LoadedCodec, project: Option<&Path>) -> Result<()> {
    let LoadedCodec { codec, manifest, .. } = known;
    let layout = codec.locate(&TestSession::home().site(&manifest.settings, project))?;
    ensure!(project.is_some() || !layout.hook_files.is_empty(), "it names no hook file");
    ensure!(
        !manifest.has_instructions || layout.instructions.is_some(),
        "the manifest has `has-instructions`, and the layout has no `instructions`"
    );
    ensure!(
        !manifest.has_replacement || layout.replacement.is_some(),
        "the manifest has `has-replacement`, and the layout has no `replacement`"
    );
    Ok(())
}
