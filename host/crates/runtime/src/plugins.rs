//! Runs a package's plugins with what they were granted.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use style_engine::{Event, PredicateResult, PredicateRun, World};
use style_store::ScopeData;
use style_wasm::{Guest, GuestError, Library, Permissions};

/// For one condition on all the files of an event, each of which is a call of its own.
const CONDITION_TIME: Duration = Duration::from_secs(60);
/// A failure that took this long is not waited for again. A quicker one may be about its file alone.
const SLOW_FAILURE: Duration = Duration::from_secs(2);

/// The plugin calls of one event.
#[derive(Default)]
pub struct Runner {
    /// By package, plugin and arguments: the time used so far, or why it is not asked again.
    conditions: RefCell<BTreeMap<[String; 3], Result<Duration, String>>>,
    log: RefCell<Vec<String>>,
}

/// Where one call of a plugin takes place.
pub struct Call<'a> {
    pub library: &'a Library,
    pub scope_data: &'a ScopeData,
    pub package: &'a str,
    pub id: &'a str,
    pub root: &'a Path,
}

impl Runner {
    pub fn predicate(
        &self,
        call: &Call,
        run: &PredicateRun,
        event: &Event,
        world: &dyn World,
    ) -> Result<PredicateResult, String> {
        let key = [call.package, call.id, &run.predicate.arguments].map(String::from);
        let used = self.conditions.borrow().get(&key).cloned().unwrap_or(Ok(Duration::ZERO))?;
        if used > CONDITION_TIME {
            return Err(call.failure(&anyhow!("it ran for more than a minute on this event")));
        }
        let mut took = Duration::ZERO;
        let opinion = self.run(
            call,
            || Ok(world),
            |guest, permissions, log| {
                let start = Instant::now();
                let opinion = guest.evaluate(event, run, world, permissions, log);
                took = start.elapsed();
                opinion
            },
        );
        let outcome = match &opinion {
            Err(why) if took >= SLOW_FAILURE => Err(why.clone()),
            _ => Ok(used + took),
        };
        self.conditions.borrow_mut().insert(key, outcome);
        opinion
    }

    /// A plugin with state runs under the session's lock, so parallel calls lose no update.
    pub fn run<'w, T>(
        &self,
        call: &Call,
        world: impl FnOnce() -> Result<&'w dyn World>,
        mut enter: impl FnMut(&Guest, &mut Permissions, &mut Vec<String>) -> Result<T, GuestError>,
    ) -> Result<T, String> {
        let name = format!("{}/{}", call.package, call.id);
        let mut log = Vec::new();
        let attempt = || {
            let mut declared = call.scope_data.plugins.iter();
            let (_, plugin) = declared
                .find(|(package, plugin)| package == call.package && plugin.id == call.id)
                .context("it has not been approved here")?;
            let guest = call.library.load(&plugin.code)?;
            let mut permissions = Permissions::new(call.root, &plugin.grants.read);
            if !plugin.grants.state {
                return Ok(enter(&guest, &mut permissions, &mut log)?);
            }
            let mut answer = None;
            let kept = world()?.with_session(&mut |session| {
                permissions.state = Some(session.plugins.get(&name).cloned().unwrap_or_default());
                let answered = answer.insert(enter(&guest, &mut permissions, &mut log));
                if let Some(state) = permissions.state.take().filter(|_| answered.is_ok()) {
                    session.plugins.insert(name.clone(), state);
                }
            });
            kept.map_err(|why| anyhow!("its state cannot be kept ({why})"))?;
            anyhow::Ok(answer.context("its state cannot be read")??)
        };
        let answer = attempt().map_err(|error| call.failure(&error));
        self.log.borrow_mut().extend(log.iter().map(|line| format!("{name}: {line}")));
        answer
    }

    pub fn take_log(&self) -> Vec<String> {
        self.log.take()
    }
}

impl Call<'_> {
    fn failure(&self, error: &anyhow::Error) -> String {
        format!("the plugin `{}` failed: {error:#}", self.id)
    }
}
