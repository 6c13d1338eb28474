//! Guards that understand commands, files and the lifecycle, and the packages built on them.

mod actions;
mod agent;
mod branches;
mod cases;
mod changed;
mod checks;
mod earlier;
mod examples;
mod failures;
mod files;
mod indirect;
mod large;
mod lost_state;
mod packs;
mod repeats;
mod reply;
mod routes;
mod shell;
mod slips;
mod stop;
mod undecided;
mod wrappers;
