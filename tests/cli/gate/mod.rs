//! The gated loop, through its commands and the hooks that it wires.

mod calls;
mod durability;
mod flow;
mod levers;
mod moves;
mod old_state;
mod plans;
mod rollback;
mod setup;
mod snapshots;
pub(crate) mod table;
mod verification;
