//! Guards that understand commands, files and the lifecycle, and the packages built on them.

mod actions;
mod agent;
mod cases;
mod checks;
mod examples;
mod failures;
mod files;
mod indirect;
mod large;
mod lost_state;
mod packs;
mod reply;
mod routes;
mod shell;
mod slips;
mod stop;
mod undecided;
mod wrappers;
