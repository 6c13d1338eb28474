//! The conformance kit: checks of a plugin, in five levels.

mod codec;
mod golden;
mod guest;
mod hostile;
mod player;
mod report;
mod scenario;

pub(crate) use report::{CheckStatus, KitReport, Level};
pub(crate) use scenario::KitOptions;
use style_engine::plugin::Binary;
use style_text::diagnostic::Diagnostic;
use style_wasm::{ComponentFile, Registry};

/// An error is a fault of the fixtures or of this machine, and not of the plugin.
pub(crate) fn run(
    binary: Binary,
    registry: &Registry,
    options: &KitOptions,
) -> Result<KitReport, Diagnostic> {
    let mut report = KitReport::default();
    let file = ComponentFile::new(binary).map_err(Into::into);
    let Some(file) = report.record(Level::Loads, "is a plugin", file) else {
        return Ok(report);
    };
    if file.is_codec() {
        codec::check(&file, registry, options, &mut report)?;
    } else {
        guest::check(&file, registry, options, &mut report)?;
    }
    Ok(report)
}
