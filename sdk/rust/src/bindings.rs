//! The generated bindings. Each set of exports has a world of its own, so that a plugin exports
//! only what it implements. It imports only the interfaces that it calls.

wit_bindgen::generate!({
    path: "../../wit",
    inline: "
        package style:sdk;
        world imports {
            import style:plugin/types@1.0.0;
            import style:plugin/log@1.0.0;
            import style:plugin/files@1.0.0;
            import style:plugin/state@1.0.0;
        }
    ",
    world: "style:sdk/imports",
    generate_all,
    generate_unused_types: true,
});

pub mod wasi {
    wit_bindgen::generate!({
        inline: "
            package wasi:clocks@0.2.0;
            interface wall-clock {
                record datetime { seconds: u64, nanoseconds: u32 }
                now: func() -> datetime;
            }
            world clock { import wall-clock; }
        ",
    });
}

macro_rules! world {
    ($module:ident, $path:tt, $macro_name:tt, $world:tt) => {
        pub mod $module {
            wit_bindgen::generate!({
                path: "../../wit",
                inline: $world,
                with: { "style:plugin/types@1.0.0": crate::bindings::style::plugin::types },
                generate_all,
                pub_export_macro: true,
                export_macro_name: $macro_name,
                default_bindings_module: $path,
            });
        }
    };
}

world!(
    predicate,
    "::style_sdk::bindings::predicate",
    "export_predicate",
    "package style:sdk; world predicate { export style:plugin/condition@1.0.0; }"
);
world!(
    hook,
    "::style_sdk::bindings::hook",
    "export_hook",
    "package style:sdk; world hook { export style:plugin/handler@1.0.0; }"
);
world!(
    codec,
    "::style_sdk::bindings::codec",
    "export_codec",
    "package style:sdk; world codec { export style:plugin/wire@1.0.0; export style:plugin/harness@1.0.0; }"
);
world!(
    cases,
    "::style_sdk::bindings::cases",
    "export_cases",
    "package style:sdk; world cases { export style:plugin/cases@1.0.0; }"
);
world!(
    transcripts,
    "::style_sdk::bindings::transcripts",
    "export_transcripts",
    "package style:sdk; world transcripts { export style:plugin/transcripts@1.0.0; }"
);

pub mod macros {
    pub use super::cases::export_cases;
    pub use super::codec::export_codec;
    pub use super::hook::export_hook;
    pub use super::predicate::export_predicate;
    pub use super::transcripts::export_transcripts;
}
