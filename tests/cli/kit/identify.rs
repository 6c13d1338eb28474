//! What a file is, and what it is not.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{GEMINI, TOY, component, patched};
use crate::support::{Sandbox, repo};

const BRANCH: &str = "plugins/prebuilt/branch.wasm";

#[test]
fn each_unusable_file_gets_an_error_that_says_which_it_is() {
    let (sandbox, toy) = (Sandbox::cold(), component(TOY));
    for (bytes, code, words) in [
        (Vec::new(), "plugin-not-wasm", "empty"),
        (b"#!/bin/sh\n".into(), "plugin-not-wasm", "not WebAssembly"),
        (b"version https://git-lfs.github.com/spec/v1\n".into(), "plugin-not-wasm", "git lfs pull"),
        (b"\0asm\x01\0\0\0".into(), "plugin-core-module", "core WebAssembly module"),
        (toy[..3].into(), "plugin-truncated", "after 3 bytes"),
        (toy[..toy.len() / 2].into(), "plugin-truncated", "cut off"),
        (toy[..toy.len() - 1].into(), "plugin-truncated", "cut off"),
        (b"\0asm\x0d\0\x01\0\x0b\x02\x01\x7f".into(), "plugin-damaged", "at byte"),
        (toy[..8].into(), "plugin-wrong-world", "exports nothing"),
        (
            patched(TOY, "style:plugin/wire", "other:plugin/wire"),
            "plugin-wrong-world",
            "other:plugin/wire",
        ),
        (
            patched(TOY, "@1.0.0", "@1.1.0"),
            "plugin-interface-version",
            "newer interface, style:plugin@1.1.0",
        ),
        (patched(TOY, "@1.0.0", "@0.9.0"), "plugin-interface-version", "unsupported"),
        (
            patched(BRANCH, "style:plugin/files", "other:plugin/files"),
            "plugin-import",
            "other:plugin/files",
        ),
    ] {
        sandbox.write("x.wasm", bytes);
        for command in ["inspect", "add"] {
            let run = sandbox.style(&["plugin", command, "x.wasm"]).exits(1);
            let start = format!("style plugin {command}: {code}: `x.wasm`: ");
            assert!(run.stderr.starts_with(&start) && run.stderr.contains(words), "{run:?}");
        }
        let tested = sandbox.style(&["plugin", "test", "x.wasm", "--json"]).exits(1).json();
        assert_eq!(tested["result"]["failed_at"], "L0");
    }
    assert!(!sandbox.style_home.exists());
}

#[test]
fn only_a_codec_can_be_added_and_only_a_file_of_a_bounded_size_is_read() {
    let sandbox = Sandbox::cold();
    let huge = std::fs::File::create(sandbox.project.join("huge.wasm")).unwrap();
    huge.set_len((64 << 20) + 1).unwrap();
    let branch = repo(BRANCH);
    for (file, code) in [
        (branch.to_str().unwrap(), "plugin-wrong-world"),
        ("huge.wasm", "file-too-large"),
        ("absent.wasm", "file-not-found"),
        (".", "file-not-found"),
    ] {
        assert_eq!(
            sandbox.style(&["plugin", "add", file, "--yes", "--json"]).exits(1).codes(),
            [code]
        );
    }
}

#[test]
fn inspect_tells_the_kind_the_version_the_digest_and_what_is_asked_for() {
    let sandbox = Sandbox::new();
    let inspect = |path: &str| {
        let run = sandbox.style(&["plugin", "inspect", repo(path).to_str().unwrap(), "--json"]);
        let result = run.ok().json()["result"].take();
        assert_eq!(result["sha256"], format!("{:x}", Sha256::digest(component(path))));
        assert_eq!(result["interface"], "1.0.0");
        result
    };
    let branch = inspect(BRANCH);
    assert_eq!(
        (&branch["kind"], &branch["imports"]),
        (&json!("predicate"), &json!(["log", "files"]))
    );
    assert_eq!(inspect("fixtures/components/rogue-hook.wasm")["kind"], "hook");
    let codec = inspect(GEMINI);
    assert_eq!((&codec["kind"], &codec["id"]), (&json!("codec"), &json!("gemini-cli")));
    assert!(codec["optional"].as_array().unwrap().contains(&json!("cases")));
    assert_eq!(codec["access"]["runs"][0]["args"], json!(["--version"]));
}
