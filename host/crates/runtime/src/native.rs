//! Runs a package's native hook.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use style_engine::World;
use style_package::Handler;
use style_package::plan::PlannedHook;
use style_store::ScopeData;
use style_sys::process;
use style_sys::process::Job;

use super::world::EventWorld;
use super::{Output, Runtime, checks, plugins, roots};

/// The hook gets the raw payload, and its output and exit code are ours.
pub fn run(
    hook: &PlannedHook,
    payload: &[u8],
    runtime: &Runtime,
    scope_data: &ScopeData,
    plugins: &plugins::Runner,
) -> Result<Output> {
    let Runtime { home, scope, index, venue, .. } = runtime;
    let root = match venue.and_then(|venue| venue.checkout.as_ref()) {
        Some((own, _)) => own.root.clone(),
        None => roots::project_root(home, scope, None, &index.header.settings, scope_data),
    };
    match &hook.mapping.handler {
        Handler::Command(script) => {
            let command = checks::package_command(script, &hook.package, &root, scope_data);
            run_command(hook, command, payload)
        }
        Handler::Plugin(id) => {
            let library = runtime.library;
            let call =
                plugins::Call { library, scope_data, package: &hook.package, id, root: &root };
            run_plugin(hook, &call, payload, runtime, plugins)
                .map_err(|why| anyhow!("in the native hook {}, {why}", hook.name()))
        }
    }
}

fn run_plugin(
    hook: &PlannedHook,
    call: &plugins::Call,
    payload: &[u8],
    runtime: &Runtime,
    plugins: &plugins::Runner,
) -> Result<Output, String> {
    let (harness, native) = (&runtime.index.header.harness, &hook.mapping.event);
    // Only the codec can tell whose session, and so whose state, this is.
    let decoded = runtime.codec.decode(payload, Some(native), None);
    let world = decoded.as_ref().map(|decoded| EventWorld::new(runtime, &decoded.event));
    let session = || match &world {
        Ok(world) => Ok(world as &dyn World),
        Err(failure) => Err(anyhow!("{}", style_text::error_chain(failure))),
    };
    let reply = plugins.run(call, session, |guest, permissions, log| {
        guest.handle(harness, native, payload, permissions, log)
    });
    reply.map(Output::from)
}

fn run_command(hook: &PlannedHook, command: Command, payload: &[u8]) -> Result<Output> {
    let name = hook.name();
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
