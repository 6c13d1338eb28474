//! The levels of a codec.

mod bad_input;
mod events;
mod manifest;
mod wiring;

use style_text::diagnostic::Diagnostic;
use style_wasm::{ComponentFile, Registry};

use super::player::Player;
use super::report::{KitReport, Level};
use super::scenario::{KitOptions, Scenario};

pub(super) fn check(
    file: &ComponentFile,
    registry: &Registry,
    options: &KitOptions,
    report: &mut KitReport,
) -> Result<(), Diagnostic> {
    let scenarios = Scenario::built_in_and_given(options)?;
    let loaded = file.load_codec(registry).map_err(Into::into);
    let Some(harness) = report.record(Level::Loads, "describes itself", loaded) else {
        return Ok(());
    };
    let id = harness.manifest.id.clone();
    let registry = registry.with(harness);
    let harness = registry.get(&id)?;
    manifest::check(harness, &registry, report);
    if report.first_failure().is_some() {
        return Ok(());
    }
    events::check(harness, report);
    wiring::check(harness, &registry, report)?;
    let player =
        Player { registry: &registry, harnesses: &[harness], plugin: None, bless: options.bless };
    for scenario in &scenarios {
        player.play(scenario, report)?;
    }
    bad_input::check(harness, report);
    Ok(())
}
