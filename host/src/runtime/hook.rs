//! `style hook`: whatever happens, a valid reply or none, and never a silent failure.

use std::cell::{OnceCell, RefCell};
use std::io::Read;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};

use super::{Answer, Effects, Failure, MAX_PAYLOAD_BYTES, Runtime, native};
use crate::engine::{Decision, Verdict};
use crate::harness::Reply;
use crate::plugin::{Codec, Source};
use crate::store::{Home, Index, Lock, Scope, log};
use crate::text::{head, printable};
use crate::{disk, install};

pub struct Request {
    pub home: Home,
    pub scope: Scope,
    pub harness: String,
    /// The native event that the hook was wired for.
    pub event: Option<String>,
    pub native_hook: Option<String>,
    /// What was wrong with the command line.
    pub mistake: Option<String>,
}

pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub exit_code: u8,
}

impl Output {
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

/// One call. What it has loaded stays available for telling of a failure.
struct Call<'a> {
    request: &'a Request,
    source: OnceCell<Source>,
    codec: OnceCell<Codec>,
    index: RefCell<Option<Rc<Index>>>,
}

pub fn answer(request: &Request, stdin: impl Read) -> Output {
    let call = Call {
        request,
        source: OnceCell::new(),
        codec: OnceCell::new(),
        index: RefCell::new(None),
    };
    let attempt = caught(|| call.answer(stdin));
    let failure = match attempt {
        Ok(Ok(output)) => return output,
        Ok(Err(failure)) => failure,
        Err(error) => Failure::at(None, &error),
    };
    let cause = printable(head(&failure.message, 300));
    let reply = caught(|| call.tell(&cause, failure.native.as_deref())).ok().flatten();
    // A parser's complaint may quote the payload, which the log must not hold.
    call.log(None, failure.message.split(": ").next().unwrap_or_default());
    let mut output = Output::from(reply.unwrap_or_default());
    output.complain(&cause);
    output
}

fn caught<T>(work: impl FnOnce() -> T) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        anyhow::anyhow!("an internal error: {}", text.unwrap_or("a panic"))
    })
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

impl Call<'_> {
    fn answer(&self, stdin: impl Read) -> Result<Output, Failure> {
        let Request { home, scope, event, .. } = self.request;
        let early = |error| Failure::at(None, &error);
        let payload = read_payload(stdin).map_err(early)?;
        if let Some(mistake) = &self.request.mistake {
            return Err(early(anyhow::anyhow!("the hook's command line is wrong: {mistake}")));
        }
        if cfg!(debug_assertions) && std::env::var_os("STYLE_TEST_PANIC").is_some() {
            panic!("STYLE_TEST_PANIC is set");
        }
        if let Some(name) = &self.request.native_hook {
            return self.run_native(name, &payload).map_err(early);
        }
        let codec = self.codec().map_err(early)?;
        let answer_with = |index: Result<Rc<Index>>| {
            let index = index.map_err(early)?;
            Runtime { home, scope, codec, index: &index, effects: Effects::Live }
                .answer(&payload, event.as_deref())
        };
        let Answer { reply, problems, .. } = match answer_with(self.index()) {
            Err(failure) if failure.index_is_damaged => answer_with(self.rebuild_index(false))?,
            answered => answered?,
        };
        let mut output = Output::from(reply);
        for (entry, problem) in problems {
            self.log(entry.as_deref(), &problem);
            // A rule's failure is told once a session, by the pipeline.
            if entry.is_none() {
                output.complain(&problem);
            }
        }
        Ok(output)
    }

    fn run_native(&self, name: &str, payload: &[u8]) -> Result<Output> {
        let index = self.index()?;
        let surroundings =
            index.surroundings().or_else(|_| self.rebuild_index(false)?.surroundings())?;
        let Request { home, scope, .. } = self.request;
        let codec = self.codec()?;
        let runtime = Runtime { home, scope, codec, index: &index, effects: Effects::Live };
        native::run(name, payload, &runtime, &surroundings)
    }

    fn source(&self) -> Result<&Source> {
        if let Some(source) = self.source.get() {
            return Ok(source);
        }
        let Request { home, harness, .. } = self.request;
        let find = |id: &str| Source::find(id, &home.codecs_dir());
        let source = match find(&harness.to_lowercase())? {
            Some(source) => source,
            None => find(&home.registry(true).get(harness)?.manifest.id)?
                .context("the codec is gone")?,
        };
        Ok(self.source.get_or_init(|| source))
    }

    fn codec(&self) -> Result<&Codec> {
        if let Some(codec) = self.codec.get() {
            return Ok(codec);
        }
        let codec = Codec::load(self.source()?, &self.request.home.cache(true))?;
        Ok(self.codec.get_or_init(|| codec))
    }

    fn index(&self) -> Result<Rc<Index>> {
        let loaded = self.index.borrow().clone();
        loaded.map_or_else(|| self.open_index().or_else(|_| self.rebuild_index(true)), Ok)
    }

    fn open_index(&self) -> Result<Rc<Index>> {
        let source = self.source()?;
        let path = self.request.home.index_file(&self.request.scope, &source.id);
        Ok(self.keep(Index::open(&path, source.key())?))
    }

    fn keep(&self, index: Index) -> Rc<Index> {
        Rc::clone(self.index.borrow_mut().insert(Rc::new(index)))
    }

    /// From what the user approved, never from the sources.
    fn rebuild_index(&self, accept_anothers: bool) -> Result<Rc<Index>> {
        let Request { home, scope, .. } = self.request;
        let source = self.source()?;
        let lock_file = home.lock_file(scope);
        let _exclusive = lock_file.exists().then(|| home.exclusive());
        if accept_anothers && let Ok(index) = self.open_index() {
            return Ok(index);
        }
        let lock = Lock::read(&lock_file)?;
        if !lock.harnesses().contains(source.id.as_str()) {
            match scope {
                Scope::User => {
                    bail!("no rules are installed for {} in {}", source.id, home.root.display())
                }
                Scope::Project(_) => {
                    bail!("this project's rules have not been approved on this machine")
                }
            }
        }
        let registry = home.registry(true);
        let bytes = install::index_from_lock(&lock, registry.get(&source.id)?, &registry, home)?;
        // In a home that cannot be written, every call does this again: slow, but enforced.
        disk::store(&home.index_file(scope, &source.id), &bytes).ok();
        Ok(self.keep(Index::from_bytes(bytes, source.key())?))
    }

    /// A notice, and a refusal if a `fail: closed` rule sits on the event. The codec words it if it
    /// can; else its stored bytes stand in.
    fn tell(&self, cause: &str, seen: Option<&str>) -> Option<Reply> {
        let current = self.index().ok();
        let advice = if current.is_some() { "" } else { " Run `style sync`." };
        let index = current.or_else(|| self.stale_index());
        let native = seen.or(self.request.event.as_deref());
        let refuses = self.request.native_hook.is_none()
            && index.as_ref().is_some_and(|index| {
                let mut events = index.header.events.iter();
                events.any(|(name, kind, _)| {
                    Some(name.as_str()) == native && index.header.closed_kinds.contains(kind)
                })
            });
        let mut verdict = Verdict::notice(&match self.request.native_hook {
            Some(_) => format!("style: {cause}."),
            None => format!("style: rules were not applied to this event: {cause}.{advice}"),
        });
        if refuses {
            verdict.decision = Decision::Deny;
            verdict.reason =
                Some(format!("style could not check this, and a rule fails closed: {cause}."));
        }
        let worded = self
            .codec()
            .and_then(|codec| codec.encode(native.unwrap_or_default(), "", &verdict, None));
        worded.map(|(reply, _)| reply).ok().or_else(|| {
            let mut stored = index?.fallbacks().ok()?.into_iter();
            let stored =
                stored.find(|stored| native.is_none_or(|native| stored.native == native))?;
            Some(stored.refusal.filter(|_| refuses).unwrap_or(stored.notice))
        })
    }

    /// This build's index from before the codec was replaced by one that does not load.
    fn stale_index(&self) -> Option<Rc<Index>> {
        let Request { home, scope, harness, .. } = self.request;
        let id = self.source.get().map_or(harness, |source| &source.id);
        Index::open(&home.index_file(scope, id), &Source::key_prefix(id)).ok().map(Rc::new)
    }

    fn log(&self, entry: Option<&str>, message: &str) {
        let Request { home, scope, harness, .. } = self.request;
        // The user has been told, and a home that is not there is not ours to make.
        if home.root.is_dir() {
            log::failure(&home.state_dir(), scope, harness, entry, message).ok();
        }
    }
}
