//! One instance of a component, which can reach nothing but what it is permitted.

mod engine;
mod error;
mod imports;
mod limits;
mod log;
mod wasi;

use std::time::Duration;

pub(crate) use engine::shared_engine;
pub(crate) use error::complaint;
pub use error::{GuestError, WasmtimeError};
pub(crate) use limits::DEFAULT_TIME_LIMIT;
pub use limits::LimitError;
use limits::{MemoryLimit, TimeLimit};
use log::GuestLog;
pub use wasi::WasiError;
use wasmtime::component::{
    Component, ComponentExportIndex, ComponentNamedList, Instance, Lift, Lower, TypedFunc,
};
use wasmtime::{Store, UpdateDeadline};

use crate::permissions::Permissions;

pub(crate) struct Sandbox {
    store: Store<GuestState>,
    instance: Instance,
}

/// What the host keeps for one instance.
struct GuestState {
    memory: MemoryLimit,
    time: TimeLimit,
    permissions: Permissions,
    log: GuestLog,
    wasi_handles: u32,
}

pub(crate) fn find_export(
    component: &Component,
    interface: &'static str,
    function: &'static str,
) -> Result<ComponentExportIndex, GuestError> {
    component
        .get_export_index(None, interface)
        .and_then(|exports| component.get_export_index(Some(&exports), function))
        .ok_or(GuestError::MissingExport { interface, function })
}

impl Sandbox {
    /// `time_limit` is for each call, and for starting.
    pub(crate) fn start(
        component: &Component,
        permissions: Permissions,
        time_limit: Duration,
    ) -> Result<Self, GuestError> {
        let state = GuestState {
            memory: MemoryLimit::default(),
            time: TimeLimit::new(time_limit),
            permissions,
            log: GuestLog::default(),
            wasi_handles: 0,
        };
        let mut store = Store::new(component.engine(), state);
        store.limiter(|state| &mut state.memory);
        store.epoch_deadline_callback(|mut store| {
            store.data_mut().time.check()?;
            Ok(UpdateDeadline::Continue(1))
        });
        let linked = imports::linker(component)
            .and_then(|linker| linker.instantiate_pre(component))
            .map_err(|error| GuestError::WrongWorld(error.into()))?;
        restart_clock(&mut store);
        let instance = linked.instantiate(&mut store).map_err(GuestError::of_start)?;
        Ok(Self { store, instance })
    }

    /// Fails if the export has other types than these.
    pub(crate) fn function<P: ComponentNamedList + Lower, R: Lift + 'static>(
        &mut self,
        export: ComponentExportIndex,
    ) -> Result<TypedFunc<P, (R,)>, WasmtimeError> {
        Ok(self.instance.get_typed_func(&mut self.store, export)?)
    }

    /// `max_transfer_bytes` bounds what the host copies out of the guest at once. After a failure
    /// the instance cannot be called again.
    pub(crate) fn call<P: ComponentNamedList + Lower, R: Lift + 'static>(
        &mut self,
        export: ComponentExportIndex,
        parameters: P,
        max_transfer_bytes: usize,
    ) -> Result<R, GuestError> {
        let function = self.function::<P, R>(export).map_err(GuestError::WrongWorld)?;
        self.store.set_hostcall_fuel(max_transfer_bytes);
        restart_clock(&mut self.store);
        let (answer,) = function.call(&mut self.store, parameters).map_err(GuestError::of_call)?;
        Ok(answer)
    }

    /// The permissions, with the state as the guest has left it, and the lines of its log.
    pub(crate) fn finish(self) -> (Permissions, Vec<String>) {
        let state = self.store.into_data();
        (state.permissions, state.log.lines())
    }
}

fn restart_clock(store: &mut Store<GuestState>) {
    store.data_mut().time.restart();
    store.set_epoch_deadline(1);
}
