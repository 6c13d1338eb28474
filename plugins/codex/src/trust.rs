//! Codex skips a hook, without a word, until the user has trusted it. How it hashes a hook is
//! its own business, so both the question and the grant go through its app server.

use hook_dialect::checkout::{self, Checkout, PARTIAL};
use style_sdk::codec::{Answer, Finding, Question, Site, Step};
use style_sdk::serde_json::Map;
use style_sdk::{Payload, Value, json};

use crate::config;

const UNTRUSTED: &str = "hooks-untrusted";
const TRUST_BY_HAND: &str = "start Codex and trust them in its startup dialog or with /hooks";

pub fn health(question: &Question, answers: &[Answer]) -> Step {
    let site = &question.site;
    let mut files =
        vec![config::user_file(site), format!("{}/config.toml", config::scope_dir(site))];
    files.dedup();
    let Some((configs, answers)) = answers.split_at_checked(files.len()) else {
        return Step::read(&files[answers.len()], 0, 1 << 22);
    };
    // The project's file overrides the user's.
    let switch = files.iter().zip(configs).rev().find_map(|(file, toml)| {
        Some((file, config::value(toml.as_ref().ok()?, "features.hooks")?))
    });
    if let Some((file, "false")) = switch {
        let message = "Codex runs no hooks, so no rule is enforced".into();
        let fix = format!("remove `features.hooks = false` from {file}");
        return Step::Done(vec![Finding::new("hooks-disabled", message).with_fix(fix)]);
    }
    let toml = configs[0].as_deref().unwrap_or_default();
    // Starting Codex is slow and leaves files behind; with no trust on record the answer is known.
    let hooks = match answers.first() {
        _ if !toml.contains("trusted_hash") => Ok(Vec::new()),
        None => return list_hooks(question),
        Some(listing) => our_hooks(question, listing),
    };
    let (code, problem) = match hooks {
        Ok(hooks) if !hooks.is_empty() && all_run(question, &hooks) => {
            return Step::Done(Vec::new());
        }
        Ok(hooks) if hooks.iter().any(|hook| hook.get("enabled") == Some(false)) => {
            let message = "some of style's hooks are switched off in Codex".into();
            let fix = format!(
                "switch them on with /hooks, or remove `enabled = false` from `hooks.state` in {}",
                files[0]
            );
            return Step::Done(vec![Finding::new("hooks-disabled", message).with_fix(fix)]);
        }
        Ok(_) => {
            (UNTRUSTED, "Codex has not trusted these hooks, and skips them until it has".into())
        }
        Err(why) => (
            "hooks-unverified",
            format!("Codex skips hooks that it has not trusted, and could not be asked ({why})"),
        ),
    };
    let fix = format!("{TRUST_BY_HAND}, or run `style sync --trust`");
    Step::Done(vec![Finding::new(code, problem).with_fix(fix)])
}

pub fn reach(site: &Site, answers: &[Answer]) -> Step {
    checkout::reach(site, answers, |checkout| match checkout {
        Checkout::Main => None,
        Checkout::None => Some(checkout::root_only("Codex", true)),
        Checkout::Worktree => {
            let message = "in a git worktree Codex uses the main checkout's hooks and trust, and ignores this one's";
            let fix = "run `style sync --trust` in the main checkout";
            Some(Finding::new(PARTIAL, message.into()).with_fix(fix.into()))
        }
    })
}

pub fn grant(question: &Question, answers: &[Answer]) -> Step {
    try_grant(question, answers).unwrap_or_else(|why| {
        let message = format!("could not record Codex's trust in these hooks ({why})");
        Step::Done(vec![Finding::new(UNTRUSTED, message).with_fix(TRUST_BY_HAND.into())])
    })
}

fn try_grant(question: &Question, mut answers: &[Answer]) -> Result<Step, String> {
    // Codex lists a project's hooks only once the project itself is trusted.
    if let Some(root) = &question.site.project {
        let Some((toml, rest)) = answers.split_first() else {
            return Ok(config::read_user_file(&question.site));
        };
        let toml = toml.as_deref().unwrap_or_default();
        let levels = [json!(root).to_string(), format!("'{root}'")]
            .map(|key| format!("projects.{key}.trust_level"));
        if levels.iter().any(|level| config::value(toml, level) == Some("untrusted")) {
            return Err("you have marked this project as untrusted there".into());
        }
        let Some((written, rest)) = rest.split_first() else {
            return Ok(upsert("projects", json!({root: {"trust_level": "trusted"}})));
        };
        result(written)?;
        answers = rest;
    }
    let Some(listing) = answers.first() else {
        return Ok(list_hooks(question));
    };
    let hooks = our_hooks(question, listing)?;
    match answers {
        _ if all_run(question, &hooks) => Ok(Step::Done(Vec::new())),
        [_] => Ok(upsert("hooks.state", hashes(&hooks))),
        [_, written] => result(written).map(|_| list_hooks(question)),
        [.., listing] if all_run(question, &our_hooks(question, listing)?) => {
            Ok(Step::Done(Vec::new()))
        }
        _ => Err("Codex does not list them all as trusted and enabled".into()),
    }
}

fn hashes(hooks: &[Payload]) -> Value {
    let state = hooks.iter().filter_map(|hook| {
        let hash = json!({"trusted_hash": hook.text("currentHash")?});
        Some((hook.text("key")?, hash))
    });
    state.collect::<Map<_, _>>().into()
}

/// Only hooks that we wrote: the user's own still need the user's review.
fn our_hooks<'a>(question: &Question, listing: &'a Answer) -> Result<Vec<Payload<'a>>, String> {
    let folders = result(listing)?.objects("data");
    let hooks = folders.iter().flat_map(|folder| folder.objects("hooks"));
    let is_ours = |hook: &Payload| {
        (hook.text("command")).is_some_and(|command| question.commands.contains(&command))
    };
    Ok(hooks.filter(is_ours).collect())
}

fn all_run(question: &Question, hooks: &[Payload]) -> bool {
    question.commands.iter().all(|command| {
        hooks.iter().any(|hook| {
            hook.text("command").as_ref() == Some(command)
                && hook.text("trustStatus").as_deref() == Some("trusted")
                && hook.flag("enabled")
        })
    })
}

fn list_hooks(question: &Question) -> Step {
    let folder = question.site.project.as_ref().unwrap_or(&question.site.home);
    call("hooks/list", json!({"cwds": [folder]}))
}

fn upsert(key: &str, value: Value) -> Step {
    let edit = json!({"keyPath": key, "value": value, "mergeStrategy": "upsert"});
    call("config/batchWrite", json!({"edits": [edit]}))
}

const CALL_ID: &str = r#""id":"style-call""#;

fn call(method: &str, params: Value) -> Step {
    let client = json!({"clientInfo": {"name": "style", "version": "1"}});
    let stdin = format!(
        "{}\n{}\n{}\n",
        json!({"id": 1, "method": "initialize", "params": client}),
        json!({"method": "initialized"}),
        json!({"id": "style-call", "method": method, "params": params}),
    );
    Step::run("app-server", stdin, Some(CALL_ID))
}

fn result(answer: &Answer) -> Result<Payload<'_>, String> {
    let line = answer.as_ref()?.lines().find(|line| line.contains(CALL_ID));
    let response = Payload::parse(line.ok_or("its app server did not answer")?)?;
    match response.object("error").text("message") {
        Some(message) => Err(message),
        None => Ok(response.object("result")),
    }
}
