//! Runs a package's native hook. It gets the raw payload, and its output and exit code are ours.

use std::process::Command;
use std::time::Duration;

use style_engine::World;
use style_install::InstallError;
use style_package::Handler;
use style_package::plan::PlannedHook;
use style_runtime::plugins::{PluginCall, PluginRunner};
use style_runtime::{LiveWorld, RuleLocation, Runtime, Waivers, checks, roots};
use style_store::Scope;
use style_store::mutes::Mutes;
use style_store::refusals::Judge;
use style_sys::process::{self, Job};

use crate::Output;
use crate::call::Call;
use crate::error::{HookError, NativeHookError, NotApproved};
use crate::log::CallLog;
use crate::rules::ChangeCheck;
use crate::select::{LocatedRules, SessionFinder};

pub(crate) fn run(
    call: &Call,
    scope: &Scope,
    name: &str,
    log: &mut CallLog,
) -> Result<Output, HookError> {
    let home = call.home();
    let Some(LocatedRules { location, rules }) =
        SessionFinder::new(call, None).located_rules(scope, ChangeCheck::Quick)?
    else {
        return Err(call.not_approved(scope));
    };
    let scope_data = &rules.index.scope_data().map_err(InstallError::from)?;
    let Some(hook) = scope_data.native_hooks.iter().find(|hook| hook.name() == name) else {
        return Err(NotApproved::NativeHook(name.into()).into());
    };
    log.note_location(call, &location);
    if Mutes::of(home, &location.place).consume(name) {
        tracing::debug!(name, "the native hook is muted");
        return Ok(Output::default());
    }

    tracing::debug!(name, "running a native hook");
    let runtime = call.runtime(call.loader.codec()?, &rules);
    let root = &match location.project_checkout() {
        Some(checkout) => checkout.root.clone(),
        None => roots::project_root(home, scope, None, &rules.index.header.settings, scope_data),
    };
    let package = &hook.package;
    let output = match &hook.mapping.handler {
        Handler::Command(script) => {
            let command = checks::package_command(script, package, root, scope_data);
            run_command(hook, command, call.payload)
        }
        Handler::Plugin(id) => {
            let plugin = PluginCall { library: runtime.library, scope_data, package, id, root };
            run_plugin(hook, &plugin, call.payload, runtime, &location, log)
        }
    };
    Ok(output?)
}

fn run_command(
    hook: &PlannedHook,
    command: Command,
    payload: &[u8],
) -> Result<Output, NativeHookError> {
    let (name, seconds) = (hook.name(), hook.mapping.timeout_seconds.into());
    let timeout = Duration::from_secs(seconds);
    let job = Job { stdin: payload, timeout, merge_output: false, until: None };
    let finished = match process::run(command, &job) {
        Ok(finished) => finished,
        Err(source) => return Err(NativeHookError::CannotStart { name, source }),
    };
    let Some(status) = finished.status else {
        return Err(NativeHookError::TimedOut { name, seconds });
    };
    let Some(code) = status.code() else {
        return Err(NativeHookError::Killed { name, status });
    };
    Ok(Output {
        stdout: finished.stdout,
        stderr: finished.stderr,
        exit_code: code as u8,
        refuses_call: false,
    })
}

fn run_plugin(
    hook: &PlannedHook,
    plugin: &PluginCall,
    payload: &[u8],
    runtime: Runtime,
    location: &RuleLocation,
    log: &mut CallLog,
) -> Result<Output, NativeHookError> {
    let (harness, native) = (&runtime.index.header.harness, &hook.mapping.event);
    let runner = PluginRunner::default();
    // Only the codec can tell whose session, and so whose state, this is.
    let reply = match runtime.codec.decode(payload, Some(native), None) {
        Ok(decoded) => {
            let judge = if *runtime.scope == Scope::User { Judge::User } else { Judge::Project };
            let waivers = Waivers::new(runtime.home, harness, judge, payload);
            let world: &dyn World = &LiveWorld::new(runtime, location, &decoded.event, &waivers);
            runner.hook(plugin, harness, native, payload, Ok(world))
        }
        Err(failure) => runner.hook(plugin, harness, native, payload, Err(failure)),
    };
    log.note_plugin_log(runner.take_log());
    match reply {
        Ok(reply) => Ok(reply.into()),
        Err(error) => Err(NativeHookError::Plugin { name: hook.name(), error: error.into() }),
    }
}
