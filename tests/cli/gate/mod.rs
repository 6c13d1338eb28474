//! The gated loop, through its commands and the hooks that it wires.

mod calls;
mod durability;
mod flow;
mod moves;
mod old_state;
mod plans;
mod protected;
mod rollback;
mod setup;
mod snapshots;
mod subcommands;
pub(crate) mod table;
mod verification;
