//! Spinners and bars for long work.

use std::any::Any;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use style_text::{counted, printable};

use super::console;

/// Shows that a large component is being compiled, until the result is dropped.
pub(super) fn compiling(name: &str, bytes: usize) -> Box<dyn Any> {
    let message = format!("compiling {} ({:.1} MB), once", printable(name), bytes as f64 / 1e6);
    // Not only a pipe hides a spinner, but also a terminal whose TERM is unset or `dumb`.
    if ProgressDrawTarget::stderr().is_hidden() {
        console::notice(&message);
        return Box::new(());
    }
    let style = ProgressStyle::with_template("{spinner} {msg}: {elapsed}");
    let spinner = ProgressBar::new_spinner()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
        .with_message(message)
        .with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    Box::new(spinner)
}

/// A bar that counts bytes. It is hidden unless stderr is a terminal.
pub(super) fn replaying(files: usize, bytes: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(
        "replaying {msg}  {bar:30.cyan/dim}  {decimal_bytes} of {decimal_total_bytes}, {eta} left",
    );
    ProgressBar::new(bytes)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(counted(files, "file"))
        .with_finish(ProgressFinish::AndClear)
}
