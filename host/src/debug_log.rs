//! `STYLE_LOG`: a trace of what a command or a hook call does, on stderr.

use std::io;

use style_text::printable;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::layer::SubscriberExt;

const VARIABLE: &str = "STYLE_LOG";
/// The name of each of our crates starts with this.
const OUR_CRATES: &str = "style";

#[derive(Debug, thiserror::Error)]
#[error(
    "{VARIABLE} is `{}`, and is ignored; expected one of: trace, debug, info, warn, error, off",
    printable(.0)
)]
pub(crate) struct UnknownLevel(String);

/// Sets nothing up unless the variable asks for a trace, so that a hook call pays nothing for it.
pub(crate) fn start() -> Result<(), UnknownLevel> {
    let Some(value) = std::env::var_os(VARIABLE) else {
        return Ok(());
    };
    let level = match value.to_string_lossy().to_ascii_lowercase().as_str() {
        "" | "off" => return Ok(()),
        "error" => LevelFilter::ERROR,
        "warn" => LevelFilter::WARN,
        "info" => LevelFilter::INFO,
        "debug" => LevelFilter::DEBUG,
        "trace" => LevelFilter::TRACE,
        _ => return Err(UnknownLevel(value.to_string_lossy().into_owned())),
    };
    let lines = fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(false)
        .with_timer(fmt::time::uptime())
        // A failed write would be reported on the same stderr, with a panic if that fails too.
        .log_internal_errors(false);
    let filter = Targets::new().with_target(OUR_CRATES, level);
    let subscriber = tracing_subscriber::registry().with(lines).with(filter);
    tracing::subscriber::set_global_default(subscriber).ok();
    tracing::debug!(version = env!("CARGO_PKG_VERSION"), build = crate::BUILD, "started");
    Ok(())
}
