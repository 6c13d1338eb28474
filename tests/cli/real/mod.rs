//! The real harnesses, driven by a scripted model through `tests/rig`.
//!
//! These tests need `RIG_HARNESS_DIR`, so they run only with `--ignored`.

/// Makes a test of a function, once for each agent that is named.
macro_rules! on {
    ($test:ident: $($agent:ident),+) => {
        mod $test {
            $(
                #[test]
                #[ignore = "needs the real harnesses"]
                fn $agent() {
                    super::$test(crate::real::agent::Agent::$agent());
                }
            )+
        }
    };
}

mod actions;
mod agent;
mod causes;
mod doctor;
mod enforcement;
mod everywhere;
mod gate;
mod gemini;
mod guards;
mod guidance;
mod replay;
mod teams;
mod trust;
mod workflow;
mod world;
