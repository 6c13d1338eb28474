//! Components that misbehave, in the real sandbox under a short time limit.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::json;
use style_engine::plugin::{Binary, PluginCode, PluginDirs, Role};
use style_engine::{Event, Kind, Verdict};
use style_text::error_chain;

use crate::bindings::condition;
use crate::cache::Cache;
use crate::{
    Codec, CodecError, CodecSource, ComponentFile, DecodeFailure, Guest, GuestError, Library,
    LoadError, MakePayloadError, ManifestError, Permissions, convert,
};

const SHORT_LIMIT: Duration = Duration::from_millis(50);
const OUT_OF_TIME: &str = "it ran for more than 0.05 seconds";

/// Shared, so that each component is compiled once.
static LIBRARY: LazyLock<Library> = LazyLock::new(empty_library);

fn empty_library() -> Library {
    let nowhere = Path::new(env!("CARGO_MANIFEST_DIR")).join("no-such-home");
    let dirs = PluginDirs { codecs: nowhere.clone(), approved: nowhere.clone(), compiled: nowhere };
    Library::new(&dirs, false)
}

fn fixture(name: &str) -> Binary {
    let components = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../fixtures/components");
    ComponentFile::read(&components.join(name)).unwrap()
}

/// Only what never ends gets the short limit, so that no other outcome depends on speed.
fn rogue(name: &str, deed: &str) -> Guest {
    let mut library = LIBRARY.clone();
    if ["loop", "flood"].contains(&deed) {
        library = library.with_time_limit(SHORT_LIMIT);
    }
    library.load_binary(&fixture(name)).unwrap()
}

fn with_state() -> Permissions {
    let mut permissions = Permissions::default();
    permissions.state = Some(BTreeMap::new());
    permissions
}

fn predicate_failure(deed: &str) -> GuestError {
    let query = condition::Query {
        event: convert::event::to_guest(Event::new(Kind::ToolPre, "before")),
        file: None,
        commands: Vec::new(),
        arguments: json!({"do": deed, "path": "private"}).to_string(),
        extensions: Vec::new(),
    };
    let guest = rogue("rogue-predicate.wasm", deed);
    guest.answer_query(query, &mut with_state(), &mut Vec::new()).err().unwrap()
}

fn hook_failure(deed: &str, log: &mut Vec<String>) -> GuestError {
    let payload = json!({"rogue": {"do": deed, "path": "private"}}).to_string();
    let guest = rogue("rogue-hook.wasm", deed);
    guest.handle("toy", "ask", payload.as_bytes(), &mut with_state(), log).err().unwrap()
}

#[test]
fn each_misdeed_is_stopped_and_named_and_its_summary_quotes_nothing() {
    for (deed, message, summary) in [
        ("loop", OUT_OF_TIME, OUT_OF_TIME),
        ("allocate", "it wanted more than 256 MiB of memory", "256 MiB"),
        ("recurse", "it crashed (", "it crashed"),
        ("trap", "it crashed (", "it crashed"),
        ("error", r#"it said "as requested""#, "it reported an error"),
        ("huge", "its answer is too large or malformed (", "too large"),
        ("malformed", "its answer is malformed (invalid utf-8", "is malformed"),
        ("hoard", "it kept more than 64 KiB of state", "64 KiB"),
        ("read", r#"it tried to read "private", which is not granted"#, "not granted"),
    ] {
        for error in [predicate_failure(deed), hook_failure(deed, &mut Vec::new())] {
            assert!(error_chain(&error).starts_with(message), "{deed}: {error}");
            let found = error.summary();
            assert!(found.contains(summary), "{deed}: {found}");
            assert!(!found.contains("private") && !found.contains("requested"), "{found}");
        }
    }
}

#[test]
fn no_summary_quotes_what_a_codec_chose() {
    let (id, text) = (String::from("toy"), String::from("private"));
    for error in [
        CodecError::Manifest { id: id.clone(), source: ManifestError::BadPath(text.clone()) },
        CodecError::Manifest { id: id.clone(), source: ManifestError::ProgramIsPath(text.clone()) },
        CodecError::UndeclaredPath { id: id.clone(), path: text.clone().into() },
        CodecError::UndeclaredRead { id: id.clone(), path: text.clone() },
        CodecError::UndeclaredRun { id, args: vec![text.clone()], has_input: false },
    ] {
        assert!(error_chain(&error).contains(&text), "{error}");
        assert!(!error.summary().contains(&text), "{error}");
    }
    assert!(!MakePayloadError::NoSuchPayload(text.clone()).summary().contains(&text));
}

#[test]
fn a_damaged_precompiled_file_is_never_loaded() {
    let dir = tempfile::tempdir().unwrap();
    let cache = Cache::new(dir.path(), true);
    cache.compile("key", "hook", &fixture("rogue-hook.wasm").bytes).unwrap();
    assert!(cache.precompiled("key").is_some());
    let path = fs::read_dir(dir.path()).unwrap().next().unwrap().unwrap().path();
    let sound = fs::read(&path).unwrap();
    let mut changed = sound.clone();
    changed[sound.len() / 2] ^= 1;
    for damaged in [&changed[..], &sound[..sound.len() - 1], &[]] {
        fs::write(&path, damaged).unwrap();
        assert!(cache.precompiled("key").is_none(), "{} bytes", damaged.len());
    }
}

#[test]
fn a_guest_that_floods_its_log_runs_out_of_time_and_leaves_little() {
    let mut log = Vec::new();
    assert_eq!(hook_failure("flood", &mut log).to_string(), OUT_OF_TIME);
    assert!((1..=16 << 10).contains(&log.concat().len()));
}

#[test]
fn a_guest_is_verified_only_for_the_role_that_it_has() {
    let hook = rogue("rogue-hook.wasm", "");
    assert!(hook.verify(&[Role::Hook]).is_ok());
    assert!(matches!(hook.verify(&[Role::Predicate]), Err(GuestError::MissingExport { .. })));
}

#[test]
fn a_plugin_that_is_not_stored_runs_from_the_library_that_loaded_it_and_its_clones() {
    let binary = fixture("rogue-hook.wasm");
    let clone = LIBRARY.clone();
    LIBRARY.load_binary(&binary).unwrap();
    let code = PluginCode::Sha256(binary.digest);
    assert!(clone.load(&code).is_ok());
    assert!(matches!(empty_library().load(&code), Err(LoadError::ApprovedCopyLost)));
}

#[test]
fn a_codec_that_loops_is_stopped_and_starts_afresh() {
    let source = CodecSource::of_bytes("toy", fixture("toy.wasm").bytes.to_vec());
    let codec = Codec::load(&source, &empty_library().with_time_limit(SHORT_LIMIT)).unwrap();
    let expected = format!("the toy codec failed: {OUT_OF_TIME}");

    let decoding = codec.decode(br#"{"on": "ask", "misbehave": "loop"}"#, None, None);
    let failure = decoding.err().unwrap();
    assert!(matches!(failure, DecodeFailure::Crashed(_)));
    assert_eq!([error_chain(&failure), failure.summary()], [expected.as_str(); 2]);

    let encoding = codec.encode("ask", "loop", &Verdict::notice(""), None);
    assert_eq!(error_chain(&encoding.err().unwrap()), expected);

    assert_eq!(codec.decode(br#"{"on": "ask"}"#, None, None).unwrap().event.native, "ask");
    let rejected = codec.decode(br#"{"on": "novel"}"#, None, None).err().unwrap();
    assert_eq!(rejected.to_string(), "the payload cannot be read: unknown event");
    assert_eq!(rejected.summary(), "the payload cannot be read");
}
