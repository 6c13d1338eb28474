//! Codex skips a hook, without a word, until the user has trusted it. How it hashes a hook is
//! its own business, so both the question and the grant go through its app server.

use hook_dialect::checkout::{self, Checkout, PARTIAL};
use hook_dialect::inquiry::Inquiry;
use style_sdk::codec::{Answer, Finding, Question, Site, Step};
use style_sdk::serde_json::Map;
use style_sdk::{Payload, Value, json};

use crate::{config, health};

const UNTRUSTED: &str = "hooks-untrusted";
const UNVERIFIED: &str = "hooks-unverified";
const TRUST_BY_HAND: &str = "start Codex and trust them in its startup dialog or with /hooks";

pub fn health(question: &Question, inquiry: &mut Inquiry) -> Result<Vec<Finding>, Step> {
    let (user_file, hooks_file) =
        (config::user_file(&question.site), config::hooks_file(&question.site));
    let toml = inquiry.read(&user_file)?.unwrap_or_default();
    if let Some(finding) = health::off_switch(question, toml, inquiry)? {
        return Ok(vec![finding]);
    }
    let flaw = inquiry.read(&hooks_file)?.and_then(health::flaw);
    // Starting Codex is slow and leaves files behind; with no trust on record the answer is known.
    let mut hooks = Ok(Vec::new());
    if flaw.is_some() || toml.contains("trusted_hash") {
        let listing = inquiry.ask(list_hooks(question))?;
        hooks = our_hooks(question, listing);
        // Codex has the last word, as a later version may accept more.
        if !hooks.as_ref().is_ok_and(|hooks| !hooks.is_empty()) {
            let finding = flaw.map(|why| health::dropped(&hooks_file, &why));
            if let Some(finding) = finding.or_else(|| complaint(listing, &hooks_file)) {
                return Ok(vec![finding]);
            }
        }
    }
    let (code, problem) = match hooks {
        Ok(hooks) if !hooks.is_empty() && all_run(question, &hooks) => {
            return Ok(Vec::new());
        }
        Ok(hooks) if hooks.iter().any(|hook| hook.get("enabled") == Some(false)) => {
            let message = "some of style's hooks are switched off in Codex".into();
            let fix = format!(
                "switch them on with /hooks, or remove `enabled = false` from `hooks.state` in {user_file}"
            );
            return Ok(vec![Finding::new(health::DISABLED, message).with_fix(fix)]);
        }
        Ok(_) => {
            (UNTRUSTED, "Codex has not trusted these hooks, and skips them until it has".into())
        }
        Err(why) => (
            UNVERIFIED,
            format!("Codex skips hooks that it has not trusted, and could not be asked ({why})"),
        ),
    };
    let fix = format!("{TRUST_BY_HAND}, or run `style sync --trust`");
    Ok(vec![Finding::new(code, problem).with_fix(fix)])
}

/// Why Codex says that it has not loaded this file.
fn complaint(listing: &Answer, hooks_file: &str) -> Option<Finding> {
    let folder = result(listing).ok()?.objects("data").pop()?;
    if let Some(why) = folder.objects("errors").first().and_then(|error| error.text("message")) {
        let message = format!("Codex cannot load its configuration, and so no hooks: {why}");
        return Some(Finding::new(health::DROPPED, message).with_fix("correct that".into()));
    }
    let start = format!("failed to parse hooks config {hooks_file}: ");
    let warnings: Vec<String> = folder.get("warnings")?;
    let why = warnings.iter().find_map(|warning| warning.strip_prefix(&start))?;
    Some(health::dropped(hooks_file, why))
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

/// Trust cannot be recorded in hooks that Codex does not load, so that cause is named instead.
pub fn grant(question: &Question, inquiry: &mut Inquiry) -> Result<Vec<Finding>, Step> {
    let outcome = try_grant(question, inquiry)?;
    let mut findings = health(question, inquiry)?;
    if let Err(why) = outcome
        && findings.iter().all(|finding| [UNTRUSTED, UNVERIFIED].contains(&&*finding.code))
    {
        let message = format!("could not record Codex's trust in these hooks ({why})");
        findings = vec![Finding::new(UNTRUSTED, message).with_fix(TRUST_BY_HAND.into())];
    }
    Ok(findings)
}

fn try_grant(question: &Question, inquiry: &mut Inquiry) -> Result<Result<(), String>, Step> {
    // Codex lists a project's hooks only once the project itself is trusted.
    if let Some(root) = &question.site.project {
        let toml = inquiry.read(&config::user_file(&question.site))?.unwrap_or_default();
        if config::trust_level(toml, root) == Some("untrusted") {
            return Ok(Err("you have marked this project as untrusted there".into()));
        }
        let trusted = upsert("projects", json!({root: {"trust_level": "trusted"}}));
        if let Err(why) = result(inquiry.ask(trusted)?) {
            return Ok(Err(why));
        }
    }
    Ok(match our_hooks(question, inquiry.ask(list_hooks(question))?) {
        Err(why) => Err(why),
        Ok(hooks) if all_run(question, &hooks) => Ok(()),
        Ok(hooks) if hooks.is_empty() => Err("Codex does not list them".into()),
        Ok(hooks) => result(inquiry.ask(upsert("hooks.state", hashes(&hooks)))?).map(drop),
    })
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
