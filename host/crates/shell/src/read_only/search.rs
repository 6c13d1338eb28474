//! grep and ripgrep, which go into directories.

use super::arguments::Arguments;
use super::{Descent, Reads};

pub(super) fn grep(mut arguments: Arguments) -> Option<Reads> {
    // Only GNU's takes the next word for its value.
    if arguments.lacks_value("--context") {
        return None;
    }
    take_pattern(&mut arguments)?;
    let mut opened = arguments.paths()?;
    if !arguments.has("-r -R --recursive") {
        return Some(Reads { opened, ..Reads::default() });
    }
    opened.extend(arguments.operands.is_empty().then(|| ".".into()));
    // With both kinds, their order decides.
    let (only, skipped) = (names(&arguments, "--include"), names(&arguments, "--exclude"));
    let has_both = !only.is_empty() && !skipped.is_empty();
    let descent = Descent {
        follows_links: arguments.has("-R"),
        only: if has_both {
            Vec::new()
        } else {
            only.iter().map(|glob| included_names(glob)).collect()
        },
        skipped_files: if has_both { Vec::new() } else { plain_names(skipped) },
        skipped_directories: plain_names(names(&arguments, "--exclude-dir")),
        ..Descent::default()
    };
    Some(Reads { opened, descent: Some(descent), ..Reads::default() })
}

pub(super) fn ripgrep(mut arguments: Arguments) -> Option<Reads> {
    let lists_names = arguments.has("--files");
    if !lists_names {
        take_pattern(&mut arguments)?;
    }
    let mut paths = arguments.named_paths()?;
    // At the end of a pipe it reads that, but not every pipe is seen as one.
    paths.extend(arguments.operands.is_empty().then(|| ".".into()));
    if lists_names {
        return Some(Reads { listed: paths, ..Reads::default() });
    }
    // It reads these as lines of an ignore file.
    let is_plain = |glob: &str| !glob.is_empty() && glob.trim() == glob && !glob.starts_with('#');
    arguments.values("-g --glob").all(is_plain).then_some(())?;
    let (excluded, included): (Vec<_>, Vec<_>) =
        arguments.values("-g --glob").partition(|glob| glob.starts_with('!'));
    let included = Vec::from_iter(included.into_iter().map(last_step));
    let mut skipped = Vec::new();
    // A later glob can bring back what an earlier one left out.
    if included.is_empty() {
        skipped = plain_names(excluded.iter().map(|glob| glob[1..].to_owned()).collect());
    }
    let descent = Descent {
        skips_hidden: !arguments.has("--hidden -. -u -t --type"),
        skips_ignored: !arguments.has("--no-ignore --no-ignore-vcs -u"),
        only: included.clone(),
        forced: included,
        skipped_files: skipped.clone(),
        skipped_directories: skipped,
        follows_links: false,
    };
    Some(Reads { opened: paths, descent: Some(descent), ..Reads::default() })
}

fn take_pattern(arguments: &mut Arguments) -> Option<()> {
    if !arguments.has("-e --regexp") {
        arguments.take_text()?;
    }
    Some(())
}

fn names(arguments: &Arguments, option: &str) -> Vec<String> {
    arguments.values(option).map(String::from).collect()
}

/// BSD's grep tries the glob on the whole path, where a wildcard also matches `/`.
fn included_names(glob: &str) -> String {
    match last_step(glob).rsplit_once(['*', '?']) {
        Some((_, ending)) => format!("*{ending}"),
        None => last_step(glob),
    }
}

/// A glob on the name that matches at least what the glob on the path does.
fn last_step(glob: &str) -> String {
    let step = glob.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let is_cut_in_braces = glob.contains('/') && step.contains('}') && !step.contains('{');
    if is_cut_in_braces || step.contains(['[', '\\']) {
        "*".into()
    } else {
        step.replace("**", "*")
    }
}

/// The globs that every version of these programs reads alike.
fn plain_names(mut globs: Vec<String>) -> Vec<String> {
    globs.retain(|glob| !glob.contains(['/', '{', '[', '\\']));
    globs
}
