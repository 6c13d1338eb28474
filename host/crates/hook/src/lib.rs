//! `style hook`: whatever happens, a valid reply or none, and never a silent failure.

mod crash;
mod journal;
mod judging;
mod last_resort;
mod parts;
mod reminders;
mod rules;
mod trial;
mod venue;

use std::io::Read;
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result, anyhow, ensure};
use journal::CallLog;
use parts::Loader;
use reminders::NotApproved;
pub use style_runtime::Output;
use style_runtime::{
    Effects, Failure, MAX_CAUSE_CHARS, MAX_PAYLOAD_BYTES, Runtime, native, plugins,
};
use style_store::mutes::Mutes;
use style_store::{Home, HookScope, Scope};
use style_text::head;
pub use trial::Probe;

pub struct Request {
    pub home: Home,
    pub scope: HookScope,
    pub harness: String,
    /// The native event that the hook was wired for.
    pub event: Option<String>,
    pub native_hook: Option<String>,
    /// Whether this is the extra entry of `--fail-closed`, which only says if we could answer.
    pub fails_closed: bool,
    /// What to end with in place of 2. With it, the wired line lets a refusal by exit code through.
    pub refusal_code: Option<u8>,
    /// What was wrong with the command line.
    pub mistake: Option<String>,
}

pub fn answer(request: &Request, stdin: impl Read) -> Output {
    let payload = read_payload(stdin);
    let bytes = payload.as_deref().unwrap_or_default();
    let probe = Probe::around(bytes);
    // The process ends with the answer, which frees all of this faster than dropping would.
    let parts = ManuallyDrop::new(Loader::new(request, probe.is_none()));
    let call = Call { request, parts: &parts, payload: bytes };
    let guarded = |work: &mut dyn FnMut() -> Result<Output, Failure>| {
        payload.as_ref().map_err(|error| Failure::at(None, error))?;
        caught(|| call.check_request().and_then(|()| work())).map_err(early)?
    };
    if probe.is_some() || request.fails_closed {
        return guarded(&mut || trial::run(&call, probe.as_ref()))
            .unwrap_or_else(|failure| Output::failure(&failure.message, request.fails_closed));
    }

    let may_crash = crash::is_conceivable(bytes);
    if may_crash {
        let excuse = call.excuse("it ran out of memory", None, &mut CallLog::default());
        crash::answer_with(call.for_wired_line(excuse));
    }
    let mut journal = CallLog::open(request);
    let output = guarded(&mut || call.answer(&mut journal)).unwrap_or_else(|failure| {
        call.excuse(&failure.message, failure.native.as_deref(), &mut journal)
    });
    // The answer stands, whatever becomes of the record of it.
    if may_crash {
        crash::answer_with(call.for_wired_line(output.clone()));
    }
    caught(|| journal.write(&call, &output)).ok();
    call.for_wired_line(output)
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
    parts: &'a Loader<'a>,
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

    fn for_wired_line(&self, output: Output) -> Output {
        let code = self.request.refusal_code.filter(|_| output.exit_code == 2);
        Output { exit_code: code.unwrap_or(output.exit_code), ..output }
    }

    /// What is said in place of the rules' answer.
    fn excuse(&self, cause: &str, native: Option<&str>, journal: &mut CallLog) -> Output {
        let Some(scope) =
            caught(|| last_resort::scopes(self)).unwrap_or_default().into_iter().next()
        else {
            return Output::default();
        };
        journal.note_failure(&scope, cause);
        let reply = caught(|| last_resort::reply(self, &scope, cause, native));
        let mut output = Output::from(reply.ok().flatten().unwrap_or_default());
        // Such a refusal has its reason on stderr.
        if output.exit_code == 0 {
            output.complain(head(cause, MAX_CAUSE_CHARS));
        }
        output
    }

    fn answer(&self, journal: &mut CallLog) -> Result<Output, Failure> {
        let Request { scope, native_hook, .. } = self.request;
        let HookScope::One(scope) = scope else {
            return Ok(judging::answer(self, journal)?.unwrap_or_default());
        };
        let output = match native_hook {
            Some(name) => self.run_native(scope, name, journal).map_err(early)?,
            None => judging::answer(self, journal)?.ok_or_else(|| self.not_approved(scope)),
        };
        output.or_else(|unapproved| {
            // A link has given that project our hook file too.
            if matches!(unapproved, NotApproved::Project)
                && self.started_in_another_project(scope, None)
            {
                return Ok(Output::default());
            }
            reminders::to_approve(self, scope, &unapproved, journal)
                .ok_or_else(|| early(anyhow!("{unapproved}")))
        })
    }

    fn not_approved(&self, scope: &Scope) -> NotApproved {
        match scope {
            Scope::Project(_) => NotApproved::Project,
            Scope::User => NotApproved::Home {
                harness: self.parts.harness().into(),
                home: self.request.home.root.clone(),
            },
        }
    }

    fn run_native(
        &self,
        scope: &Scope,
        name: &str,
        journal: &mut CallLog,
    ) -> Result<Result<Output, NotApproved>> {
        let home = &self.request.home;
        let Some((venue, rules)) = self.session_venue(scope, None, rules::GLANCE)? else {
            return Ok(Err(self.not_approved(scope)));
        };
        let scope_data = rules.index.scope_data()?;
        let Some(hook) = scope_data.native_hooks.iter().find(|hook| hook.name() == name) else {
            return Ok(Err(NotApproved::NativeHook(name.into())));
        };
        journal.note_venue(self, &venue);
        if Mutes::of(home, &venue.place).consume(name) {
            return Ok(Ok(Output::default()));
        }
        let (codec, index) = (self.parts.codec()?, &rules.index);
        let runtime = Runtime {
            home,
            scope,
            codec,
            library: &self.parts.library,
            index,
            venue: Some(&venue),
            effects: Effects::Live,
        };
        let plugins = plugins::Runner::default();
        let output = native::run(hook, self.payload, &runtime, &scope_data, &plugins);
        journal.note_plugin_log(plugins.take_log());
        output.map(Ok)
    }
}
