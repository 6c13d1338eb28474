//! Everything that a guest can import. Only what it asks for is linked, so a guest that imports
//! nothing costs nothing.

use std::fmt;

use wasmtime::StoreContextMut;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Linker};

use super::sandbox::GuestState;
use super::wasi;

const MAX_LOG_BYTES: usize = 16 << 10;

type Context<'a> = StoreContextMut<'a, GuestState>;

/// What a guest has logged or printed. Whatever is past the limit is dropped.
#[derive(Default)]
pub(crate) struct Log(Vec<u8>);

impl Log {
    pub(crate) fn write(&mut self, bytes: impl IntoIterator<Item = u8>) {
        let room = MAX_LOG_BYTES - self.0.len();
        self.0.extend(bytes.into_iter().take(room));
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        String::from_utf8_lossy(&self.0).lines().map(String::from).collect()
    }
}

pub(crate) fn linker(component: &Component) -> wasmtime::Result<Linker<GuestState>> {
    let engine = component.engine();
    let mut linker = Linker::new(engine);
    for (name, import) in component.component_type().imports(engine) {
        let ComponentItem::ComponentInstance(interface) = import.ty else {
            continue;
        };
        let unversioned = name.split('@').next().unwrap_or_default();
        let mut into = linker.instance(name)?;
        match unversioned {
            "style:plugin/log" => {
                into.func_wrap("write", |mut store: Context, (line,): (String,)| {
                    store.data_mut().log.write(line.bytes().chain([b'\n']));
                    Ok(())
                })?
            }
            "style:plugin/files" => {
                into.func_wrap("read", |mut store: Context, (path,): (String,)| {
                    granted(store.data_mut().permissions.read(&path))
                })?;
                into.func_wrap("list-names", |mut store: Context, (path,): (String,)| {
                    granted(store.data_mut().permissions.list(&path))
                })?;
            }
            "style:plugin/state" => {
                into.func_wrap("get", |store: Context, (key,): (String,)| {
                    granted(store.data().permissions.get(&key))
                })?;
                into.func_wrap(
                    "set",
                    |mut store: Context, (key, value): (String, Option<String>)| {
                        granted(store.data_mut().permissions.set(key, value)).map(drop)
                    },
                )?;
            }
            _ if name.starts_with("wasi:") => {
                wasi::link(&mut into, unversioned, &interface, engine)?
            }
            _ => {}
        }
    }
    Ok(linker)
}

/// A refusal stops the guest. Were it an answer, a guard could fail without anyone hearing of it.
fn granted<T>(outcome: Result<T, String>) -> wasmtime::Result<(T,)> {
    outcome.map(|value| (value,)).map_err(|why| Denial(why).into())
}

/// Why a guest that went beyond its grants was stopped.
#[derive(Debug, Clone)]
pub(crate) struct Denial(String);

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Denial {}
