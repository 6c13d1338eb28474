//! The gated loop, through its commands and the hooks that it wires.

mod calls;
mod durability;
mod flow;
mod levers;
mod plans;
mod rollback;
mod setup;
pub mod table;
mod verification;
