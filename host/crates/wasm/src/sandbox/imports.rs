//! Everything that a guest can import. Only what it asks for is linked, so a guest that imports
//! nothing costs nothing.
//!
//! Going beyond a grant stops the guest. Were the refusal an answer, a guard could fail without
//! anyone hearing of it.

use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Linker, LinkerInstance};
use wasmtime::{Result, StoreContextMut};

use super::{GuestState, wasi};

type Context<'a> = StoreContextMut<'a, GuestState>;

pub(super) fn linker(component: &Component) -> Result<Linker<GuestState>> {
    let engine = component.engine();
    let mut linker = Linker::new(engine);
    for (name, import) in component.component_type().imports(engine) {
        let ComponentItem::ComponentInstance(items) = import.ty else {
            continue;
        };
        let unversioned = name.split('@').next().unwrap_or_default();
        let mut instance = linker.instance(name)?;
        match unversioned {
            "style:plugin/log" => link_log(&mut instance)?,
            "style:plugin/files" => link_files(&mut instance)?,
            "style:plugin/state" => link_state(&mut instance)?,
            _ if name.starts_with("wasi:") => {
                wasi::link(&mut instance, unversioned, &items, engine)?;
            }
            _ => {}
        }
    }
    Ok(linker)
}

fn link_log(instance: &mut LinkerInstance<GuestState>) -> Result<()> {
    instance.func_wrap("write", |mut store: Context, (line,): (String,)| {
        store.data_mut().log.write(line.bytes().chain([b'\n']));
        Ok(())
    })
}

fn link_files(instance: &mut LinkerInstance<GuestState>) -> Result<()> {
    instance.func_wrap("read", |mut store: Context, (path,): (String,)| {
        Ok((store.data_mut().permissions.read_file(&path)?,))
    })?;
    instance.func_wrap("list-names", |store: Context, (path,): (String,)| {
        Ok((store.data().permissions.list_names(&path)?,))
    })
}

fn link_state(instance: &mut LinkerInstance<GuestState>) -> Result<()> {
    instance.func_wrap("get", |store: Context, (key,): (String,)| {
        Ok((store.data().permissions.get_state(&key)?,))
    })?;
    instance.func_wrap("set", |mut store: Context, (key, value): (String, Option<String>)| {
        Ok(store.data_mut().permissions.set_state(key, value)?)
    })
}
