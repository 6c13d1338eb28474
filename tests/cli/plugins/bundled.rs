//! The predicates that come with the binary.

use std::fs;

use serde_json::json;

use super::rogue::{self, Told, case, run_in};
use crate::support::{Run, Sandbox};

fn package(builtin: &str, withs: &[&str]) -> String {
    format!("plugins: [{{id: rogue, builtin: {builtin}}}]\n{}", rogue::rules(withs, ""))
}

#[test]
fn branch_matches_names_and_wildcards() {
    let sandbox = Sandbox::new();
    sandbox.link(&package("branch", &["is: main", "is: [trunk, 'release/*', 'v?']"]));
    assert_eq!(case(&sandbox, 0), Told::default(), "outside a repository");
    for (head, holds) in [
        ("ref: refs/heads/main\n", [true, false]),
        ("ref: refs/heads/main\r\n", [true, false]),
        ("ref: refs/heads/maintenance\n", [false, false]),
        ("ref: refs/heads/fix/main\n", [false, false]),
        ("ref: refs/heads/release/2/é\n", [false, true]),
        ("ref: refs/heads/vé\n", [false, true]),
        ("ref: refs/heads/v10\n", [false, false]),
        ("0123456789abcdef0123456789abcdef01234567\n", [false, false]),
    ] {
        sandbox.write(".git/HEAD", head);
        assert_eq!([0, 1].map(|at| !case(&sandbox, at).refusal.is_empty()), holds, "{head}");
    }
}

#[test]
fn branch_sees_the_branch_of_a_linked_worktree() {
    let sandbox = Sandbox::new();
    sandbox.link(&package("branch", &["is: '*'"]));
    for args in [
        "init -q -b main",
        "-c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a",
        "worktree add -q -b topic ../tree",
    ] {
        Run::of(sandbox.command("git").args(args.split(' ')), "").ok();
    }
    assert_eq!(case(&sandbox, 0).message(), "main");
    let inside = sandbox.root.join("tree/src");
    fs::create_dir(&inside).unwrap();
    let mut call = rogue::shell_call(&sandbox, "other", "case-0");
    call["cwd"] = json!(inside);
    assert_eq!(Told::by(&sandbox.hook("claude-code", &call)).message(), "topic");
}

#[test]
fn branch_reads_a_reftable() {
    let sandbox = Sandbox::new();
    sandbox.link(&package("branch", &["is: '*'"]));
    let git = |args: &str| {
        let settings = "-c user.name=a -c user.email=a@example.com -c reftable.blockSize=200";
        Run::of(sandbox.command("git").args(settings.split(' ').chain(args.split(' '))), "")
    };
    for hash in ["sha1", "sha256"] {
        if git(&format!("init -b main --ref-format=reftable --object-format={hash}")).code != 0 {
            return println!("this git has no reftables");
        }
        assert_eq!(case(&sandbox, 0).message(), "main");
        git("commit --allow-empty -m a").ok();
        git("checkout -b release/é").ok();
        for name in "ABCDEFG".chars() {
            git(&format!("update-ref {name}_COMES_FIRST_HEAD HEAD")).ok();
        }
        assert_eq!(case(&sandbox, 0).message(), "release/é");
        git("pack-refs --all").ok();
        assert_eq!(case(&sandbox, 0).message(), "release/é");

        git(&format!("worktree add -b topic ../{hash}")).ok();
        let mut call = rogue::shell_call(&sandbox, "other", "case-0");
        call["cwd"] = json!(sandbox.root.join(hash));
        assert_eq!(Told::by(&sandbox.hook("claude-code", &call)).message(), "topic");
        git("checkout --detach").ok();
        assert_eq!(case(&sandbox, 0), Told::default());
        fs::remove_dir_all(sandbox.project.join(".git")).unwrap();
    }
}

#[test]
fn a_with_that_makes_no_sense_is_refused() {
    let sandbox = Sandbox::new();
    for (builtin, withs) in [
        ("branch", ["", "is: []", "is: 'main master'", "is: 1", "iss: main"].as_slice()),
        ("entropy", &["min_length: 4", "ignore: ['']", "length: 30"]),
    ] {
        sandbox.package(&package(builtin, withs));
        let run = sandbox.style(&["validate", "demo", "--json"]).exits(1);
        assert_eq!(run.codes(), vec!["plugin-with"; withs.len()], "{run:#?}");
    }
}

/// Made up at random; they open nothing.
const BASE62: &str = "q7ZpL2vXn9RkT4wYb8HcJ3mFd6GsK1uN";
const HEX: &str = "9f2c4e81b7d05a36c8e1f49b2d7a60c35e8f1b94";

#[test]
fn entropy_finds_secrets_and_is_quiet_on_what_only_looks_like_one() {
    let secrets = [
        "const key = \"BASE62\";",
        "token: svc_live_BASE62",
        "url = postgres://app:BASE62@db/app",
        "GET https://example.com/v1/items?k=BASE62",
        "curl -H \"Authorization: Bearer HEX\"",
        "API_SECRET=HEX",
        "-----BEGIN PRIVATE KEY-----\nBASE62+BASE62",
        "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\nBASE62",
    ];
    let harmless = [
        "\"integrity\": \"sha512-BASE62+BASE62==\"",
        "checksum = \"HEX\"",
        "example.com/token v1.2.0 h1:BASE62=",
        "resolved \"https://example.com/js-tokens/-/js-tokens-4.0.0.tgz#HEX\"",
        "uses: actions/checkout@HEX",
        "token = \"7c9e6679-7425-40de-944b-e07fc1f90ae7\"",
        "cd /var/folders/BASE62/T",
        "see https://example.com/document/d/BASE62/edit",
        "import src/components/UserProfile2FA/useOAuth2TokenRefresh",
        "class AbstractSingletonProxyFactoryBean2Impl",
        "alphabet = \"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789\"",
        "secret = \"xxxxxxxxxxxxxxxxxxxxxxxx12345678\"",
        "<img src=\"data:image/png;base64,BASE62\">",
        "-----BEGIN CERTIFICATE-----\nBASE62+BASE62\n-----END CERTIFICATE-----",
        "key = \"BASE62EXAMPLE\"",
    ];
    let sandbox = Sandbox::new();
    sandbox.link(
        "plugins: [{id: entropy, builtin: entropy}]
rules:
  - {id: a, target: file, paths: '*', action: block, text: '{{predicate.message}}',
     when: {conditions: [{predicate: entropy, with: {ignore: [EXAMPLE]}}]}}",
    );
    for text in [secrets.as_slice(), &harmless].concat() {
        let filled = text.replace("BASE62", BASE62).replace("HEX", HEX);
        let told = run_in(&sandbox, "session", &format!("cat > file <<'END'\n{filled}\nEND"));
        assert_eq!(told != Told::default(), secrets.contains(&text), "{text}: {told:#?}");
        assert!(!told.refusal.contains(&BASE62[..5]) && !told.refusal.contains(&HEX[..5]));
    }
}

#[test]
fn entropy_judges_a_command_and_heeds_min_length() {
    let sandbox = Sandbox::new();
    sandbox.link(&package("entropy", &["", "min_length: 33"]));
    let run = |at| run_in(&sandbox, "session", &format!("case-{at} --password {BASE62}"));
    assert_eq!(run(0).message(), "q7Zp… (32 characters)");
    assert_eq!(run(1), Told::default());
}
