//! A predicate or a hook. Every call gets a fresh instance, so that none can spoil the next.

use std::mem;
use std::time::{Duration, Instant};

use style_engine::harness::Reply;
use style_engine::plugin::Role;
use style_engine::{Event, PredicateResult, PredicateRun, World};
use wasmtime::component::{Component, ComponentNamedList, Lift, Lower};

use crate::bindings::{WitResult, condition, handler, types};
use crate::convert;
use crate::permissions::Permissions;
use crate::sandbox::{GuestError, Sandbox, complaint, find_export};

const CONDITION: &str = "style:plugin/condition@1.0.0";
const HANDLER: &str = "style:plugin/handler@1.0.0";
const MAX_MESSAGE_BYTES: usize = 64 << 10;
const MAX_REPLY_BYTES: usize = 1 << 20;
/// What the host copies out of a guest at once. A printed byte counts for dozens.
const MAX_TRANSFER_BYTES: usize = 4 << 20;

pub struct Guest {
    component: Component,
    time_limit: Duration,
}

impl Guest {
    pub(crate) fn new(component: Component, time_limit: Duration) -> Self {
        Self { component, time_limit }
    }

    /// Makes sure that it starts, and that its functions have the types of each role's world.
    pub fn verify(&self, roles: &[Role]) -> Result<(), GuestError> {
        for &role in roles {
            match role {
                Role::Predicate => {
                    self.verify_types::<condition::Query, condition::Answer>(
                        role, CONDITION, "evaluate",
                    )?;
                }
                Role::Hook => {
                    self.verify_types::<handler::Call, types::Reply>(role, HANDLER, "handle")?;
                }
                Role::Codec => drop(self.start(Permissions::default())?),
            }
        }
        Ok(())
    }

    fn verify_types<P: Lower, R: Lift + 'static>(
        &self,
        role: Role,
        interface: &'static str,
        function: &'static str,
    ) -> Result<(), GuestError> {
        let mut sandbox = self.start(Permissions::default())?;
        let export = find_export(&self.component, interface, function)?;
        match sandbox.function::<(P,), WitResult<R>>(export) {
            Ok(_) => Ok(()),
            Err(source) => Err(GuestError::WrongRole { role, source }),
        }
    }

    /// What the predicate finds wrong with a `with`.
    pub fn check(&self, arguments: &str) -> Result<Option<String>, GuestError> {
        let permissions = &mut Permissions::default();
        match self.call(CONDITION, "check", (arguments,), permissions, &mut Vec::new())? {
            WitResult::Ok(()) => Ok(None),
            WitResult::Err(objection) => Ok(Some(complaint(&objection).into())),
        }
    }

    pub fn evaluate(
        &self,
        event: &Event,
        run: &PredicateRun,
        world: &dyn World,
        permissions: &mut Permissions,
        log: &mut Vec<String>,
    ) -> Result<PredicateResult, GuestError> {
        let query = convert::query::to_guest(event, run, world);
        self.answer_query(query, permissions, log)
    }

    pub(crate) fn answer_query(
        &self,
        query: condition::Query,
        permissions: &mut Permissions,
        log: &mut Vec<String>,
    ) -> Result<PredicateResult, GuestError> {
        let answer: WitResult<_> = self.call(CONDITION, "evaluate", (query,), permissions, log)?;
        let condition::Answer { holds, message, .. } = answer.map_err(GuestError::Reported)?;
        if let Some(message) = &message
            && message.len() > MAX_MESSAGE_BYTES
        {
            return Err(GuestError::AnswerTooLarge { limit: "64 KiB" });
        }
        Ok(PredicateResult { holds, message })
    }

    pub fn handle(
        &self,
        harness: &str,
        native: &str,
        payload: &[u8],
        permissions: &mut Permissions,
        log: &mut Vec<String>,
    ) -> Result<Reply, GuestError> {
        let call = handler::Call {
            harness: harness.into(),
            native: native.into(),
            payload: payload.into(),
            extensions: Vec::new(),
        };
        let reply: WitResult<_> = self.call(HANDLER, "handle", (call,), permissions, log)?;
        let reply = convert::reply(reply.map_err(GuestError::Reported)?);
        if reply.stdout.len() + reply.stderr.len() > MAX_REPLY_BYTES {
            return Err(GuestError::AnswerTooLarge { limit: "1 MiB" });
        }
        Ok(reply)
    }

    fn start(&self, permissions: Permissions) -> Result<Sandbox, GuestError> {
        Sandbox::start(&self.component, permissions, self.time_limit)
    }

    fn call<P: ComponentNamedList + Lower, R: Lift + 'static>(
        &self,
        interface: &'static str,
        function: &'static str,
        parameters: P,
        permissions: &mut Permissions,
        log: &mut Vec<String>,
    ) -> Result<R, GuestError> {
        let started = Instant::now();
        let export = find_export(&self.component, interface, function)?;
        let mut sandbox = self.start(mem::take(permissions))?;
        let answer = sandbox.call(export, parameters, MAX_TRANSFER_BYTES);
        let (permissions_after, lines) = sandbox.finish();
        *permissions = permissions_after;
        log.extend(lines);
        tracing::debug!(function, ok = answer.is_ok(), took = ?started.elapsed(), "called a plugin");
        answer
    }
}
