//! `style hook`: whatever happens, a valid reply or none, and never a silent failure.

mod crash;
mod journal;
mod last_resort;
mod parts;
mod reminders;
mod trial;

use std::io::Read;
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Answer, Effects, Failure, MAX_PAYLOAD_BYTES, Runtime, native, plugins};
use crate::harness::Reply;
use crate::store::mutes::Mutes;
use crate::store::{Home, Scope};
use crate::text::{head, printable};
use journal::Journal;
use parts::Parts;
use reminders::NotApproved;
pub use trial::Probe;

const MAX_CAUSE_CHARS: usize = 300;

pub struct Request {
    pub home: Home,
    pub scope: Scope,
    pub harness: String,
    /// The native event that the hook was wired for.
    pub event: Option<String>,
    pub native_hook: Option<String>,
    /// Whether this is the extra entry of `--fail-closed`, which only says if we could answer.
    pub fails_closed: bool,
    /// What was wrong with the command line.
    pub mistake: Option<String>,
}

#[derive(Clone, Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub exit_code: u8,
}

impl Output {
    /// No reply at all. The shell line around a `--fail-closed` call turns its code into a refusal.
    pub fn failure(problem: &str, fails_closed: bool) -> Self {
        let mut output = Self { exit_code: fails_closed.into(), ..Self::default() };
        output.complain(head(problem, MAX_CAUSE_CHARS));
        output
    }

    fn complain(&mut self, problem: &str) {
        self.stderr.extend(format!("style hook: {}\n", printable(problem)).bytes());
    }
}

impl From<Reply> for Output {
    fn from(reply: Reply) -> Self {
        Self {
            stdout: reply.stdout.into(),
            stderr: reply.stderr.into(),
            exit_code: reply.exit_code,
        }
    }
}

pub fn answer(request: &Request, stdin: impl Read) -> Output {
    // The process ends with the answer, which frees all of this faster than dropping would.
    let parts = ManuallyDrop::new(Parts::new(request));
    let payload = read_payload(stdin);
    let bytes = payload.as_deref().unwrap_or_default();
    let call = Call { request, parts: &parts, payload: bytes };
    let guarded = |work: &mut dyn FnMut() -> Result<Output, Failure>| {
        payload.as_ref().map_err(|error| Failure::at(None, error))?;
        caught(|| call.check_request().and_then(|()| work())).map_err(early)?
    };
    let probe = Probe::around(bytes);
    if probe.is_some() || request.fails_closed {
        return guarded(&mut || trial::run(&call, probe.as_ref()))
            .unwrap_or_else(|failure| Output::failure(&failure.message, request.fails_closed));
    }

    let may_crash = crash::is_conceivable(bytes);
    if may_crash {
        crash::answer_with(call.excuse("it ran out of memory", None));
    }
    let mut journal = Journal::open(request);
    let output = guarded(&mut || call.answer(&mut journal)).unwrap_or_else(|failure| {
        journal.note_failure(&failure.message);
        call.excuse(&failure.message, failure.native.as_deref())
    });
    // The answer stands, whatever becomes of the record of it.
    if may_crash {
        crash::answer_with(output.clone());
    }
    caught(|| journal.write(&call, &output)).ok();
    output
}

fn caught<T>(work: impl FnOnce() -> T) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        anyhow!("an internal error: {}", text.unwrap_or("a panic"))
    })
}

/// A failure from before the event is known.
fn early(error: anyhow::Error) -> Failure {
    Failure::at(None, &error)
}

pub fn read_payload(source: impl Read) -> Result<Vec<u8>> {
    let mut payload = Vec::with_capacity(4096);
    source
        .take(MAX_PAYLOAD_BYTES as u64 + 1)
        .read_to_end(&mut payload)
        .context("the payload cannot be read")?;
    ensure!(payload.len() <= MAX_PAYLOAD_BYTES, "the payload is larger than 32 MiB");
    Ok(payload)
}

struct Call<'a> {
    request: &'a Request,
    parts: &'a Parts<'a>,
    payload: &'a [u8],
}

impl Call<'_> {
    fn check_request(&self) -> Result<(), Failure> {
        if cfg!(debug_assertions) && std::env::var_os("STYLE_TEST_PANIC").is_some() {
            panic!("STYLE_TEST_PANIC is set");
        }
        let mistake = self.request.mistake.as_ref();
        mistake.map_or(Ok(()), |why| Err(early(anyhow!("the hook's command line is wrong: {why}"))))
    }

    /// What is said in place of the rules' answer.
    fn excuse(&self, cause: &str, native: Option<&str>) -> Output {
        let cause = printable(head(cause, MAX_CAUSE_CHARS));
        let reply = caught(|| last_resort::reply(self, &cause, native));
        let mut output = Output::from(reply.ok().flatten().unwrap_or_default());
        output.complain(&cause);
        output
    }

    fn answer(&self, journal: &mut Journal) -> Result<Output, Failure> {
        let native = match &self.request.native_hook {
            Some(name) => self.run_native(name, journal).map(Some),
            None => self.parts.index().map(|_| None),
        };
        match native {
            Ok(Some(output)) => Ok(output),
            Ok(None) => self.run_rules(journal),
            Err(error) => (error.downcast_ref())
                .and_then(|unapproved| reminders::to_approve(self, unapproved, journal))
                .ok_or_else(|| early(error)),
        }
    }

    fn run_rules(&self, journal: &mut Journal) -> Result<Output, Failure> {
        let mut answer = self.with_runtime(
            || Effects::Live,
            |runtime| {
                runtime.answer_with(
                    self.payload,
                    self.request.event.as_deref(),
                    |event, can, verdict| {
                        if can.notice {
                            reminders::add_due(self, runtime, event, verdict, journal);
                        }
                    },
                )
            },
        )?;
        let mut output = Output::from(std::mem::take(&mut answer.reply));
        // A rule's failure is told once a session, by the pipeline.
        for (_, problem) in answer.problems.iter().filter(|(entry, _)| entry.is_none()) {
            output.complain(problem);
        }
        journal.note_answer(answer);
        Ok(output)
    }

    /// Tries once more, with a new index, if a part of the old one turns out to be damaged.
    fn with_runtime(
        &self,
        effects: impl Fn() -> Effects,
        mut work: impl FnMut(&Runtime) -> Result<Answer, Failure>,
    ) -> Result<Answer, Failure> {
        let Request { home, scope, .. } = self.request;
        let codec = self.parts.codec().map_err(early)?;
        let mut attempt =
            |index: &_| work(&Runtime { home, scope, codec, index, effects: effects() });
        match attempt(&*self.parts.index().map_err(early)?) {
            Err(failure) if failure.index_is_damaged => {
                let at_event = |error| Failure::at(failure.native.as_deref(), &error);
                attempt(&*self.parts.replace_index().map_err(at_event)?)
            }
            answered => answered,
        }
    }

    fn run_native(&self, name: &str, journal: &mut Journal) -> Result<Output> {
        let Request { home, scope, .. } = self.request;
        let index = self.parts.index()?;
        let surroundings =
            index.surroundings().or_else(|_| self.parts.replace_index()?.surroundings())?;
        let Some(hook) = surroundings.native_hooks.iter().find(|hook| hook.name() == name) else {
            bail!(NotApproved::NativeHook(name.into()));
        };
        if Mutes::of(home, scope).spend(name) {
            return Ok(Output::default());
        }
        let codec = self.parts.codec()?;
        let runtime = Runtime { home, scope, codec, index: &index, effects: Effects::Live };
        let plugins = plugins::Runner::default();
        let output = native::run(hook, self.payload, &runtime, &surroundings, &plugins);
        journal.note_plugin_log(plugins.take_log());
        output
    }
}
