//! Runs a package's plugins with what they were granted.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use style_engine::harness::Reply;
use style_engine::{Event, PredicateResult, PredicateRun, World, WorldError};
use style_store::ScopeData;
use style_wasm::{DecodeFailure, Guest, GuestError, Library, LoadError, Permissions};

/// For one condition on all the files of an event, each of which is a call of its own.
const CONDITION_TIME: Duration = Duration::from_secs(60);
/// A failure that took this long is not waited for again. A quicker one may be about its file alone.
const SLOW_FAILURE: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
#[error("the plugin `{id}` failed")]
pub struct PluginError {
    id: String,
    source: PluginFailure,
}

#[derive(Debug, thiserror::Error)]
enum PluginFailure {
    #[error("it has not been approved here")]
    NotApproved,
    #[error("it ran for more than a minute on this event")]
    TooSlow,
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Guest(#[from] GuestError),
    /// The payload does not tell whose state it is.
    #[error(transparent)]
    UnknownSession(DecodeFailure),
    #[error("its state cannot be kept ({0})")]
    StateNotKept(WorldError),
    #[error("its state cannot be read")]
    StateNotRead,
}

impl PluginError {
    /// The plugin's id and the cause, without any text from the plugin or the event.
    pub fn summary(&self) -> String {
        let cause = match &self.source {
            PluginFailure::Load(error) => error.summary(),
            PluginFailure::Guest(error) => error.summary(),
            PluginFailure::UnknownSession(error) => error.summary(),
            cause @ (PluginFailure::NotApproved
            | PluginFailure::TooSlow
            | PluginFailure::StateNotKept(_)
            | PluginFailure::StateNotRead) => cause.to_string(),
        };
        format!("{self}: {cause}")
    }
}

impl From<PluginError> for WorldError {
    fn from(error: PluginError) -> Self {
        let summary = error.summary();
        Self::new(error).with_summary(summary)
    }
}

/// Which plugin to call, and where.
pub struct PluginCall<'a> {
    pub library: &'a Library,
    pub scope_data: &'a ScopeData,
    pub package: &'a str,
    pub id: &'a str,
    pub root: &'a Path,
}

/// The plugin calls of one event.
#[derive(Default)]
pub struct PluginRunner {
    /// By package, plugin and arguments: the time used so far, or why it is not asked again.
    conditions: RefCell<BTreeMap<[String; 3], Result<Duration, WorldError>>>,
    log: RefCell<Vec<String>>,
}

/// Calls one function of a guest, which may add lines to the log.
type GuestFunction<'f, T> =
    dyn FnMut(&Guest, &mut Permissions, &mut Vec<String>) -> Result<T, GuestError> + 'f;

impl PluginRunner {
    pub fn predicate(
        &self,
        call: &PluginCall,
        run: &PredicateRun,
        event: &Event,
        world: &dyn World,
    ) -> Result<PredicateResult, WorldError> {
        let key = [call.package, call.id, &run.predicate.arguments].map(String::from);
        let used = self.conditions.borrow().get(&key).cloned().unwrap_or(Ok(Duration::ZERO))?;
        if used > CONDITION_TIME {
            return Err(call.error(PluginFailure::TooSlow).into());
        }
        let mut took = Duration::ZERO;
        let result = self.run(call, Ok(world), &mut |guest, permissions, log| {
            let start = Instant::now();
            let result = guest.evaluate(event, run, world, permissions, log);
            took = start.elapsed();
            result
        });
        let result = result.map_err(WorldError::from);
        let for_next_file = match &result {
            Err(error) if took >= SLOW_FAILURE => Err(error.clone()),
            _ => Ok(used + took),
        };
        self.conditions.borrow_mut().insert(key, for_next_file);
        result
    }

    /// Runs a native hook. Only a plugin with state needs `world`, and so a payload that decodes.
    pub fn hook(
        &self,
        call: &PluginCall,
        harness: &str,
        native_event: &str,
        payload: &[u8],
        world: Result<&dyn World, DecodeFailure>,
    ) -> Result<Reply, PluginError> {
        self.run(call, world, &mut |guest, permissions, log| {
            guest.handle(harness, native_event, payload, permissions, log)
        })
    }

    /// What the plugins have logged or printed, which may quote the event.
    pub fn take_log(&self) -> Vec<String> {
        self.log.take()
    }

    fn run<T>(
        &self,
        call: &PluginCall,
        world: Result<&dyn World, DecodeFailure>,
        function: &mut GuestFunction<T>,
    ) -> Result<T, PluginError> {
        let mut log = Vec::new();
        let result = call.run(world, function, &mut log);
        tracing::debug!(plugin = call.name(), succeeded = result.is_ok(), "called a plugin");
        self.log.borrow_mut().extend(log.iter().map(|line| format!("{}: {line}", call.name())));
        result.map_err(|failure| call.error(failure))
    }
}

impl PluginCall<'_> {
    /// A plugin with state runs under the session's lock, so parallel calls lose no update.
    fn run<T>(
        &self,
        world: Result<&dyn World, DecodeFailure>,
        function: &mut GuestFunction<T>,
        log: &mut Vec<String>,
    ) -> Result<T, PluginFailure> {
        let mut approved = self.scope_data.plugins.iter();
        let Some((_, plugin)) =
            approved.find(|(package, plugin)| package == self.package && plugin.id == self.id)
        else {
            return Err(PluginFailure::NotApproved);
        };
        let guest = self.library.load(&plugin.code)?;
        let mut permissions = Permissions::new(self.root, &plugin.grants.read);
        if !plugin.grants.state {
            return Ok(function(&guest, &mut permissions, log)?);
        }

        let world = world.map_err(PluginFailure::UnknownSession)?;
        let mut answer = None;
        let kept = world.with_session(&mut |session| {
            let state = session.plugins.get(&self.name()).cloned();
            permissions.state = Some(state.unwrap_or_default());
            let result = function(&guest, &mut permissions, log);
            if let (Ok(_), Some(state)) = (&result, permissions.state.take()) {
                session.plugins.insert(self.name(), state);
            }
            answer = Some(result);
        });
        kept.map_err(PluginFailure::StateNotKept)?;
        Ok(answer.ok_or(PluginFailure::StateNotRead)??)
    }

    fn name(&self) -> String {
        format!("{}/{}", self.package, self.id)
    }

    fn error(&self, source: PluginFailure) -> PluginError {
        PluginError { id: self.id.into(), source }
    }
}
