//! Where Gemini CLI keeps its configuration, and what can be asked about it.

use hook_dialect::checkout;
use hook_dialect::inquiry::{Inquiry, search_transcript};
use style_sdk::codec::{
    Access, Answer, Entry, Harness, Hook, HookFile, Layout, Manifest, Question, Setting, Site,
    Step, words,
};
use style_sdk::{Payload, json};

use crate::{GeminiCli, events, health, tools};

/// What Gemini CLI shows in place of our commands, and what `/hooks disable` takes.
pub const HOOK_NAME: &str = "style";

impl Harness for GeminiCli {
    fn describe() -> Manifest {
        let categories = tools::NAMES.iter().map(|(category, _)| *category);
        let names = tools::NAMES.iter().flat_map(|(_, names)| words(names));
        let config =
            "~/.gemini $GEMINI_CLI_HOME/.gemini $GEMINI_CLI_TRUSTED_FOLDERS_PATH ./.gemini";
        let access = Access::new(config).running(hook_dialect::version_run());
        let access = Access { reads: health::reads(), ..access };
        let mut variables = words("GEMINI_CLI_HOME GEMINI_CLI_TRUSTED_FOLDERS_PATH");
        variables.extend(health::VARIABLES.map(String::from));
        Manifest {
            aliases: words("gemini"),
            variables,
            start_dir_variable: Some("GEMINI_PROJECT_DIR".into()),
            tool_categories: categories.chain(["mcp", "skill"]).map(Into::into).collect(),
            tool_names: names.collect(),
            // A tool's output shares about 40,000 characters with the context from both its sides.
            context_cap: 10_000,
            // It reads only `GEMINI.md`, which is the user's.
            has_instructions: false,
            remembers: true,
            extensions: vec![
                ("hook-shell".into(), "bash".into()),
                ("compaction".into(), "transcript".into()),
                ("credentials".into(), "~/.gemini/oauth_creds.json".into()),
            ],
            ..Manifest::new("gemini-cli", "Gemini CLI", "gemini", events::all(), access)
        }
    }

    fn locate(site: Site) -> Layout {
        let settings = HookFile {
            tolerates: words("comments"),
            ..HookFile::new(project_settings(&site).unwrap_or_else(|| user_settings(&site)))
        };
        let trust = |root: &String| {
            Setting::new(trusted_folders(&site), vec![root.clone()], &json!("TRUST_FOLDER"))
        };
        Layout {
            trust: site.project.iter().map(trust).collect(),
            other_config: vec![user_settings(&site), trusted_folders(&site)],
            ..Layout::new(user_dir(&site), vec![settings])
        }
    }

    fn spell(hook: Hook) -> Entry {
        let handler = format!(
            r#"{{"name":"{HOOK_NAME}","type":"command","command":{},"timeout":{}}}"#,
            json!(hook.command),
            u64::from(hook.timeout_seconds) * 1000
        );
        let json = match hook.matcher {
            Some(matcher) => format!(r#"{{"matcher":{},"hooks":[{handler}]}}"#, json!(matcher)),
            None => format!(r#"{{"hooks":[{handler}]}}"#),
        };
        let list_path = vec!["hooks".into(), hook.native];
        Entry { list_path, json }
    }

    fn inquire(question: Question, answers: Vec<Answer>) -> Step {
        match question.topic.as_str() {
            "version" => hook_dialect::version(&answers),
            "model" => search_transcript(&question, &answers, model),
            "reply" => reply(&question, &answers),
            "compaction" => compaction(&question, &answers),
            "reach" if question.site.project.is_some() => {
                Step::Done(vec![checkout::root_only("Gemini CLI", false)])
            }
            "health" | "trust" => {
                Inquiry::run(&answers, |inquiry| health::check(&question, inquiry))
            }
            _ => Step::value(None),
        }
    }
}

/// The model of the transcript's last reply.
fn model(tail: &str) -> Option<String> {
    tail.lines().rev().flat_map(Payload::parse).find_map(|record| record.name("model"))
}

/// The id of the last reply, if the call is one of its own.
fn reply(question: &Question, answers: &[Answer]) -> Step {
    let tool = hook_dialect::extension(&question.extensions, "tool-name").unwrap_or_default();
    let tail = answers.last().and_then(|answer| answer.as_deref().ok()).unwrap_or_default();
    let mut records = tail.lines().rev().flat_map(Payload::skim);
    let Some(last) = records.find(|record| record.word("type") == "gemini") else {
        return search_transcript(question, answers, |_| None);
    };
    let calls = last.objects("toolCalls");
    let has = |name| calls.iter().any(|call| call.word("name") == name);
    // A subagent's calls look like its parent's, whose reply lasts until the subagent is done.
    Step::value(last.name("id").as_deref().filter(|_| has(tool) && !has("invoke_agent")))
}

/// A compressed history starts with the summary, and an answer to it that no model wrote.
fn compaction(question: &Question, answers: &[Answer]) -> Step {
    const ANSWER: &str = "Got it. Thanks for the additional context!";
    let offset = hook_dialect::extension(&question.extensions, "offset").map(str::parse);
    match (answers.first(), &question.transcript_path, offset) {
        (None, Some(path), Some(Ok(offset))) => Step::read(path, offset, 1 << 24),
        (Some(Ok(text)), ..) => {
            let mut records =
                text.lines().filter(|line| line.contains(ANSWER)).flat_map(Payload::skim);
            let is_it =
                |record: &Payload| record.word("type") == "gemini" && record.raw("model").is_none();
            Step::value(records.find(is_it).map(|record| record.word("id")))
        }
        _ => Step::value(None),
    }
}

pub fn user_dir(site: &Site) -> String {
    let home = site.variable("GEMINI_CLI_HOME").unwrap_or(&site.home);
    format!("{home}/.gemini")
}

pub fn user_settings(site: &Site) -> String {
    format!("{}/settings.json", user_dir(site))
}

fn project_settings(site: &Site) -> Option<String> {
    Some(format!("{}/.gemini/settings.json", site.project.as_ref()?))
}

pub fn trusted_folders(site: &Site) -> String {
    let moved = site.variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH");
    moved.map_or_else(|| format!("{}/trustedFolders.json", user_dir(site)), String::from)
}
