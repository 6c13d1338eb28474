//! WASI with nothing in it, for the interpreters inside Python and JavaScript guests.
//!
//! There is a clock and there are random numbers; what is printed goes to the guest's log. There
//! are no variables, arguments, directories or input, and any other call stops the guest. The
//! wasmtime-wasi crate would put sockets and an async runtime into a binary that every hook call
//! has to load, only for us to switch them off.

use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use wasmtime::component::types::{ComponentFunc, ComponentInstance, ComponentItem, Type};
use wasmtime::component::{LinkerInstance, Resource, ResourceAny, ResourceType, Val};
use wasmtime::{Engine, StoreContextMut};

use super::GuestState;

const MAX_HANDLES: u32 = 100_000;
const MAX_RANDOM_BYTES: u64 = 4096;
/// How much a guest is told that it may print at once.
const WRITE_BYTES: u64 = 4096;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Stands for every stream and pollable, since none of them has any state.
struct Handle;

/// Why a call into WASI has stopped the guest.
#[derive(Debug, thiserror::Error)]
pub enum WasiError {
    #[error("it exited")]
    Exited,
    #[error("it tried to use the network")]
    Network,
    #[error("it called {0}, which plugins do not have")]
    UnknownInterface(String),
    #[error("it called a part of WASI that plugins do not have")]
    UnknownFunction,
    #[error("it opened too many streams")]
    TooManyHandles,
    #[error("it wanted more than 4 KiB of random bytes at once")]
    TooManyRandomBytes,
    #[error(transparent)]
    NoRandomness(#[from] getrandom::Error),
    #[error("{0}")]
    BadHandle(wasmtime::Error),
}

impl WasiError {
    /// The cause, without any name that the guest has chosen.
    pub fn summary(&self) -> String {
        match self {
            Self::UnknownInterface(_) => Self::UnknownFunction.to_string(),
            Self::BadHandle(_) => "it misused a stream".into(),
            Self::Exited
            | Self::Network
            | Self::UnknownFunction
            | Self::TooManyHandles
            | Self::TooManyRandomBytes
            | Self::NoRandomness(_) => self.to_string(),
        }
    }
}

type Context<'a> = StoreContextMut<'a, GuestState>;

pub(super) fn link(
    instance: &mut LinkerInstance<GuestState>,
    interface: &str,
    items: &ComponentInstance,
    engine: &Engine,
) -> wasmtime::Result<()> {
    for (name, export) in items.exports(engine) {
        match export.ty {
            ComponentItem::Resource(_) => {
                instance.resource(name, ResourceType::host::<Handle>(), |_, _| Ok(()))?;
            }
            ComponentItem::ComponentFunc(_) => {
                let method = name.rsplit('.').next().unwrap_or_default();
                let function = Function { interface: interface.into(), method: method.into() };
                instance.func_new(name, move |mut store, signature, arguments, results| {
                    Ok(function.call(&mut store, &signature, arguments, results)?)
                })?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// A function that a guest has imported.
struct Function {
    /// Without its version.
    interface: String,
    /// Without the name of its resource.
    method: String,
}

impl Function {
    fn call(
        &self,
        store: &mut Context,
        signature: &ComponentFunc,
        arguments: &[Val],
        results: &mut [Val],
    ) -> Result<(), WasiError> {
        let answer = self.answer(arguments, store)?;
        for (result, result_type) in results.iter_mut().zip(signature.results()) {
            *result = match &answer {
                Some(answer) => answer.clone(),
                None => empty_value(&result_type, store)?,
            };
        }
        release_handles(arguments, store)
    }

    /// `None` where the empty value of the result's type is the answer.
    fn answer(&self, arguments: &[Val], store: &mut Context) -> Result<Option<Val>, WasiError> {
        let value = match (self.interface.as_str(), self.method.as_str(), arguments) {
            ("wasi:io/streams", "write" | "blocking-write-and-flush", [_, Val::List(bytes)]) => {
                store.data_mut().log.write(bytes.iter().map(byte_of));
                return Ok(None);
            }
            ("wasi:io/streams", "check-write", _) => {
                Val::Result(Ok(Some(Val::U64(WRITE_BYTES).into())))
            }
            ("wasi:io/streams", "read" | "blocking-read", _) => {
                Val::Result(Err(Some(Val::Variant("closed".into(), None).into())))
            }
            // Nothing is ever waited for, so a guest cannot outlast its limit by sleeping.
            ("wasi:io/poll", "poll", [Val::List(pollables)]) => {
                Val::List((0..pollables.len() as u32).map(Val::U32).collect())
            }
            ("wasi:io/poll", "ready", _) => Val::Bool(true),
            ("wasi:clocks/monotonic-clock", "now", _) => {
                Val::U64(START.elapsed().as_nanos() as u64)
            }
            ("wasi:clocks/wall-clock", "now", _) => wall_clock(),
            (_, "get-random-bytes" | "get-insecure-random-bytes", [Val::U64(count)]) => {
                random_bytes(*count)?
            }
            (_, "get-random-u64" | "get-insecure-random-u64", _) => Val::U64(getrandom::u64()?),
            (interface, ..) => {
                require_offered(interface)?;
                return Ok(None);
            }
        };
        Ok(Some(value))
    }
}

/// Whether the rest of this interface gets empty answers, or stops the guest.
fn require_offered(interface: &str) -> Result<(), WasiError> {
    let package = interface.split('/').next().unwrap_or_default();
    match (package, interface) {
        (_, "wasi:cli/exit") => Err(WasiError::Exited),
        ("wasi:io" | "wasi:cli" | "wasi:clocks" | "wasi:random", _) => Ok(()),
        (_, "wasi:filesystem/preopens") => Ok(()),
        ("wasi:sockets" | "wasi:http", _) => Err(WasiError::Network),
        _ => Err(WasiError::UnknownInterface(interface.into())),
    }
}

fn byte_of(value: &Val) -> u8 {
    if let Val::U8(byte) = value { *byte } else { 0 }
}

fn wall_clock() -> Val {
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Val::Record(vec![
        ("seconds".into(), Val::U64(time.as_secs())),
        ("nanoseconds".into(), Val::U32(time.subsec_nanos())),
    ])
}

fn random_bytes(count: u64) -> Result<Val, WasiError> {
    if count > MAX_RANDOM_BYTES {
        return Err(WasiError::TooManyRandomBytes);
    }
    let mut bytes = vec![0; count as usize];
    getrandom::fill(&mut bytes)?;
    Ok(Val::List(bytes.into_iter().map(Val::U8).collect()))
}

fn empty_value(of: &Type, store: &mut Context) -> Result<Val, WasiError> {
    Ok(match of {
        Type::U32 => Val::U32(0),
        Type::U64 => Val::U64(0),
        Type::String => Val::String(String::new()),
        Type::List(_) => Val::List(Vec::new()),
        Type::Option(_) => Val::Option(None),
        Type::Result(result) => match result.ok() {
            Some(ok) => Val::Result(Ok(Some(empty_value(&ok, store)?.into()))),
            None => Val::Result(Ok(None)),
        },
        Type::Tuple(tuple) => {
            let items = tuple.types().map(|item| empty_value(&item, store));
            Val::Tuple(items.collect::<Result<_, _>>()?)
        }
        Type::Record(record) => {
            let mut fields = Vec::new();
            for field in record.fields() {
                fields.push((field.name.into(), empty_value(&field.ty, store)?));
            }
            Val::Record(fields)
        }
        Type::Own(_) => Val::Resource(new_handle(store)?),
        _ => return Err(WasiError::UnknownFunction),
    })
}

fn new_handle(store: &mut Context) -> Result<ResourceAny, WasiError> {
    store.data_mut().wasi_handles += 1;
    if store.data().wasi_handles > MAX_HANDLES {
        return Err(WasiError::TooManyHandles);
    }
    ResourceAny::try_from_resource(Resource::<Handle>::new_own(0), store)
        .map_err(WasiError::BadHandle)
}

/// A call may not return while the host still holds a handle that it was lent.
fn release_handles(arguments: &[Val], store: &mut Context) -> Result<(), WasiError> {
    for argument in arguments {
        match argument {
            Val::Resource(handle) => {
                handle.resource_drop(&mut *store).map_err(WasiError::BadHandle)?;
            }
            Val::List(items) if matches!(items.first(), Some(Val::Resource(_))) => {
                release_handles(items, store)?;
            }
            _ => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_interfaces_that_reach_nothing_are_offered() {
        for (interface, refusal) in [
            ("wasi:cli/environment", None),
            ("wasi:filesystem/preopens", None),
            ("wasi:cli/exit", Some("it exited")),
            ("wasi:sockets/tcp", Some("it tried to use the network")),
            ("wasi:http/types", Some("it tried to use the network")),
            (
                "wasi:filesystem/types",
                Some("it called wasi:filesystem/types, which plugins do not have"),
            ),
        ] {
            let found = require_offered(interface).err().map(|error| error.to_string());
            assert_eq!(found.as_deref(), refusal);
        }
    }

    #[test]
    fn random_bytes_are_random_and_bounded() {
        assert_ne!(
            random_bytes(MAX_RANDOM_BYTES).unwrap(),
            random_bytes(MAX_RANDOM_BYTES).unwrap()
        );
        assert!(matches!(random_bytes(MAX_RANDOM_BYTES + 1), Err(WasiError::TooManyRandomBytes)));
    }
}
