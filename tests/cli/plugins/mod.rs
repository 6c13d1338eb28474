//! Predicates and hook plugins: their sandbox, their approval, and the commands that make them.
//! `scripts/check-plugins` has what needs a toolchain.

mod approval;
mod authoring;
mod bundled;
mod grants;
mod hooks;
mod limits;
mod loading;
mod predicates;
mod released;
mod rogue;
