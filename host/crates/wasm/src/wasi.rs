//! WASI with nothing in it, for the interpreters inside Python and JavaScript guests.
//!
//! There is a clock and there are random numbers; what is printed goes to the guest's log. There
//! are no variables, arguments, directories or input, and any other call stops the guest. The
//! wasmtime-wasi crate would put sockets and an async runtime into a binary that every hook call
//! has to load, only for us to switch them off.

use std::fs::File;
use std::io::Read;
use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use wasmtime::component::types::{ComponentInstance, ComponentItem, Type};
use wasmtime::component::{LinkerInstance, Resource, ResourceAny, ResourceType, Val};
use wasmtime::{Engine, Result, StoreContextMut, bail, ensure};

use super::sandbox::{GuestState, Stop};

const MAX_HANDLES: u32 = 100_000;
const MAX_RANDOM_BYTES: u64 = 4096;
/// How much a guest is told that it may print at once.
const WRITE_BYTES: u64 = 4096;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Stands for every stream and pollable, since none of them has any state.
struct Handle;

pub(crate) fn link(
    into: &mut LinkerInstance<GuestState>,
    interface: &str,
    items: &ComponentInstance,
    engine: &Engine,
) -> Result<()> {
    for (name, export) in items.exports(engine) {
        match export.ty {
            ComponentItem::Resource(_) => {
                into.resource(name, ResourceType::host::<Handle>(), |_, _| Ok(()))?;
            }
            ComponentItem::ComponentFunc(_) => {
                let (interface, function) = (interface.to_owned(), name.to_owned());
                into.func_new(name, move |mut store, signature, arguments, results| {
                    let mut serve = || {
                        let answer = answer(&interface, &function, arguments, &mut store)?;
                        for (slot, shape) in results.iter_mut().zip(signature.results()) {
                            *slot =
                                answer.clone().map_or_else(|| nothing(&shape, &mut store), Ok)?;
                        }
                        release(arguments, &mut store)
                    };
                    serve().map_err(|why| Stop(why.to_string()).into())
                })?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// `None` where the emptiest value of the result's type is the answer.
fn answer(
    interface: &str,
    function: &str,
    arguments: &[Val],
    store: &mut StoreContextMut<GuestState>,
) -> Result<Option<Val>> {
    let method = function.rsplit('.').next().unwrap_or_default();
    Ok(Some(match (interface, method, arguments) {
        ("wasi:io/streams", "write" | "blocking-write-and-flush", [_, Val::List(bytes)]) => {
            let bytes = bytes.iter().map(|byte| if let Val::U8(byte) = byte { *byte } else { 0 });
            store.data_mut().log.write(bytes);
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
        ("wasi:clocks/monotonic-clock", "now", _) => Val::U64(START.elapsed().as_nanos() as u64),
        ("wasi:clocks/wall-clock", "now", _) => {
            let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            Val::Record(vec![
                ("seconds".into(), Val::U64(time.as_secs())),
                ("nanoseconds".into(), Val::U32(time.subsec_nanos())),
            ])
        }
        (_, "get-random-bytes" | "get-insecure-random-bytes", [Val::U64(count)]) => {
            ensure!(
                *count <= MAX_RANDOM_BYTES,
                "it wanted more than 4 KiB of random bytes at once"
            );
            Val::List(random(*count as usize)?.into_iter().map(Val::U8).collect())
        }
        (_, "get-random-u64" | "get-insecure-random-u64", _) => {
            Val::U64(random(8)?.iter().fold(0, |number, byte| number << 8 | u64::from(*byte)))
        }
        ("wasi:cli/exit", ..) => bail!("it exited"),
        _ => match interface.split('/').next().unwrap_or_default() {
            "wasi:io" | "wasi:cli" | "wasi:clocks" | "wasi:random" => return Ok(None),
            _ if interface == "wasi:filesystem/preopens" => return Ok(None),
            "wasi:sockets" | "wasi:http" => bail!("it tried to use the network"),
            _ => bail!("it called {interface}, which plugins do not have"),
        },
    }))
}

fn nothing(shape: &Type, store: &mut StoreContextMut<GuestState>) -> Result<Val> {
    Ok(match shape {
        Type::U32 => Val::U32(0),
        Type::U64 => Val::U64(0),
        Type::String => Val::String(String::new()),
        Type::List(_) => Val::List(Vec::new()),
        Type::Option(_) => Val::Option(None),
        Type::Result(result) => {
            let value = result.ok().map(|shape| nothing(&shape, store)).transpose()?;
            Val::Result(Ok(value.map(Box::new)))
        }
        Type::Tuple(tuple) => {
            Val::Tuple(tuple.types().map(|shape| nothing(&shape, store)).collect::<Result<_>>()?)
        }
        Type::Record(record) => {
            let fields =
                record.fields().map(|field| Ok((field.name.into(), nothing(&field.ty, store)?)));
            Val::Record(fields.collect::<Result<_>>()?)
        }
        Type::Own(_) => {
            store.data_mut().wasi_handles += 1;
            ensure!(store.data().wasi_handles <= MAX_HANDLES, "it opened too many streams");
            Val::Resource(ResourceAny::try_from_resource(Resource::<Handle>::new_own(0), store)?)
        }
        _ => bail!("it called a part of WASI that plugins do not have"),
    })
}

/// A call may not return while the host still holds a handle that it was lent.
fn release(arguments: &[Val], store: &mut StoreContextMut<GuestState>) -> Result<()> {
    arguments.iter().try_for_each(|argument| match argument {
        Val::Resource(handle) => handle.resource_drop(&mut *store),
        Val::List(items) if matches!(items.first(), Some(Val::Resource(_))) => {
            release(items, store)
        }
        _ => Ok(()),
    })
}

fn random(count: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; count];
    File::open("/dev/urandom")?.read_exact(&mut bytes)?;
    Ok(bytes)
}
