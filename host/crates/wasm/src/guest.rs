//! A predicate or a hook. Every call gets a fresh instance, so that none can spoil the next.

use std::fmt;
use std::mem::take;

use anyhow::{Context, Result, anyhow, ensure};
use style_engine::harness::Reply;
use style_engine::plugin::Role;
use style_engine::{Event, PredicateResult, PredicateRun, World};
use style_text::{head, json_string};
use wasmtime::component::{Component, ComponentExportIndex, ComponentNamedList, Lift, Lower};

use super::bindings::{condition, handler, types};
use super::{Permissions, convert, sandbox};

const CONDITION: &str = "style:plugin/condition@1.0.0";
const HANDLER: &str = "style:plugin/handler@1.0.0";
const MAX_MESSAGE_BYTES: usize = 64 << 10;
const MAX_COMPLAINT_CHARS: usize = 300;
const MAX_REPLY_BYTES: usize = 1 << 20;
/// What the host copies out of a guest at once. A printed byte counts for dozens.
const MAX_TRANSFER_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub struct Guest(Component);

type Checked = Result<(), String>;
type Evaluated = Result<condition::Answer, String>;
type Handled = Result<types::Reply, String>;

impl Guest {
    pub(super) fn new(component: Component) -> Self {
        Self(component)
    }

    pub(super) fn component(&self) -> &Component {
        &self.0
    }

    /// Makes sure that it starts, and that its functions have the types of its world.
    pub fn verify(&self, role: Role) -> Result<()> {
        let (mut store, instance) = sandbox::instantiate(&self.0, Permissions::default())?;
        let typed = match role {
            Role::Predicate => {
                let evaluate = self.export(CONDITION, "evaluate")?;
                instance
                    .get_typed_func::<(condition::Query,), (Evaluated,)>(&mut store, evaluate)
                    .map(drop)
            }
            Role::Codec => return Ok(()),
            Role::Hook => {
                let handle = self.export(HANDLER, "handle")?;
                instance
                    .get_typed_func::<(handler::Call,), (Handled,)>(&mut store, handle)
                    .map(drop)
            }
        };
        typed.map_err(|error| anyhow!("it does not fit the `{role}` world: {error:#}"))
    }

    /// What the predicate finds wrong with a `with`.
    pub fn check(&self, arguments: &str) -> Result<Option<String>> {
        let (permissions, log) = (&mut Permissions::default(), &mut Vec::new());
        let checked: Checked = self.call(CONDITION, "check", (arguments,), permissions, log)?;
        Ok(checked.err().map(|why| head(why.trim(), MAX_COMPLAINT_CHARS).into()))
    }

    pub fn evaluate(
        &self,
        event: &Event,
        run: &PredicateRun,
        world: &dyn World,
        permissions: &mut Permissions,
        log: &mut Vec<String>,
    ) -> Result<PredicateResult> {
        let query = convert::query::to_guest(event, run, world);
        let answer: Evaluated = self.call(CONDITION, "evaluate", (query,), permissions, log)?;
        let condition::Answer { holds, message, .. } = answer.map_err(gave_up)?;
        let size = message.as_ref().map_or(0, String::len);
        ensure!(size <= MAX_MESSAGE_BYTES, "its answer is too large (over 64 KiB)");
        Ok(PredicateResult { holds, message })
    }

    pub fn handle(
        &self,
        harness: &str,
        native: &str,
        payload: &[u8],
        permissions: &mut Permissions,
        log: &mut Vec<String>,
    ) -> Result<Reply> {
        let call = handler::Call {
            harness: harness.into(),
            native: native.into(),
            payload: payload.into(),
            extensions: Vec::new(),
        };
        let reply: Handled = self.call(HANDLER, "handle", (call,), permissions, log)?;
        let types::Reply { stdout, stderr, exit_code } = reply.map_err(gave_up)?;
        let size = stdout.len() + stderr.len();
        ensure!(size <= MAX_REPLY_BYTES, "its answer is too large (over 1 MiB)");
        Ok(Reply { stdout, stderr, exit_code })
    }

    fn export(&self, interface: &str, function: &str) -> Result<ComponentExportIndex> {
        let exports = self.0.get_export_index(None, interface);
        exports
            .and_then(|exports| self.0.get_export_index(Some(&exports), function))
            .with_context(|| format!("it does not export `{function}` of {interface}"))
    }

    fn call<P: ComponentNamedList + Lower, R: Lift + 'static>(
        &self,
        interface: &str,
        function: &str,
        parameters: P,
        permissions: &mut Permissions,
        log: &mut Vec<String>,
    ) -> Result<R> {
        let export = self.export(interface, function)?;
        let (mut store, instance) = sandbox::instantiate(&self.0, take(permissions))?;
        store.set_hostcall_fuel(MAX_TRANSFER_BYTES);
        let called = sandbox::call(&mut store, |store| {
            instance.get_typed_func::<P, (R,)>(&mut *store, export)?.call(store, parameters)
        });
        let cell = store.into_data();
        *permissions = cell.permissions;
        log.extend(cell.log.lines());
        Ok(called?.0)
    }
}

fn gave_up(why: String) -> anyhow::Error {
    GuestError(why).into()
}

/// An error that the guest itself has answered with.
#[derive(Debug)]
pub struct GuestError(String);

impl fmt::Display for GuestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "it said {}", json_string(head(self.0.trim(), MAX_COMPLAINT_CHARS), &[]))
    }
}

impl std::error::Error for GuestError {}
