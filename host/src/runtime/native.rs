//! Runs a package's native hook, if this user has approved it.

use std::time::Duration;

use anyhow::{Context, Result};

use super::hook::Output;
use super::{checks, roots};
use crate::process::{self, Job};
use crate::store::{Header, Scope, Surroundings};

/// The command gets the raw payload, and its output and exit code are the hook's.
pub fn run(
    name: &str,
    payload: &[u8],
    scope: &Scope,
    header: &Header,
    surroundings: &Surroundings,
) -> Result<Output> {
    let hook = surroundings.native_hooks.iter().find(|hook| hook.name() == name);
    let hook =
        hook.with_context(|| format!("the native hook {name} has not been approved here"))?;
    let root = roots::project_root(scope, None, &header.traits, surroundings);
    let command =
        checks::package_command(&hook.mapping.command, &hook.package, &root, surroundings);
    let seconds = hook.mapping.timeout_seconds;
    let job = Job {
        stdin: payload,
        timeout: Duration::from_secs(seconds.into()),
        merge_output: false,
        until: None,
    };
    let finished = process::run(command, &job)
        .with_context(|| format!("the native hook {name} cannot be started"))?;
    let status = finished
        .status
        .with_context(|| format!("the native hook {name} timed out after {seconds} s"))?;
    let code =
        status.code().with_context(|| format!("the native hook {name} was ended by a {status}"))?;
    Ok(Output { stdout: finished.stdout, stderr: finished.stderr, exit_code: code as u8 })
}
