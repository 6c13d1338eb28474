//! Where Codex keeps its configuration, and what can be asked about it.

use hook_dialect::checkout;
use hook_dialect::inquiry::Inquiry;
use style_sdk::codec::{
    Access, Answer, DeclaredRun, Entry, Harness, Hook, HookFile, Layout, Manifest, Question,
    ReplacementSlot, Site, Step, words,
};

use crate::{Codex, config, events, facts, health, trust};

impl Harness for Codex {
    fn describe() -> Manifest {
        let mut efforts = hook_dialect::plain_efforts("none minimal low medium high xhigh max");
        efforts.push(("ultra".into(), "max".into()));
        let ask = "to ask whether it trusts style's hooks";
        let grant =
            "to record, in your config.toml, that you trust style's hooks and their project";
        let reads = checkout::READS.into_iter().chain(health::READS).map(String::from).collect();
        let access = Access { reads, ..Access::new("~/.codex $CODEX_HOME ./.codex") }
            .running(hook_dialect::version_run())
            .running(DeclaredRun::new("app-server", "health", ask).with_input())
            .running(DeclaredRun::new("app-server", "trust", grant).with_input());
        Manifest {
            variables: words("CODEX_HOME"),
            tool_categories: words("shell file.write file.edit task mcp other message skill"),
            tool_names: words("Bash PowerShell apply_patch spawn_agent collaborationspawn_agent"),
            input_keys: ["file.write", "file.edit"]
                .map(|category| (category.into(), words("command")))
                .into(),
            efforts,
            // Each of Codex's instruction files hides or replaces something of the user's.
            has_instructions: false,
            has_replacement: true,
            extensions: vec![
                ("hook-shell".into(), "user".into()),
                ("named-skills".into(), "prompt".into()),
                ("credentials".into(), "~/.codex/auth.json".into()),
            ],
            ..Manifest::new("codex", "Codex", "codex", events::all(), access)
        }
    }

    fn locate(site: Site) -> Layout {
        let dir = config::scope_dir(&site);
        let hooks = HookFile {
            only_keys: Some(words("hooks description")),
            // Trust is tied to a group's index, so the groups after ours must not move.
            placeholder: Some(r#"{"hooks":[]}"#.into()),
            ..HookFile::new(config::hooks_file(&site))
        };
        let mut other_config = vec![config::user_file(&site), format!("{dir}/config.toml")];
        other_config.dedup();
        Layout {
            replacement: Some(ReplacementSlot {
                path: format!("{dir}/style-managed.md"),
                config: format!("{dir}/config.toml"),
                key: "model_instructions_file".into(),
            }),
            other_config,
            ..Layout::new(config::user_dir(&site), vec![hooks])
        }
    }

    fn spell(mut hook: Hook) -> Entry {
        if let Some(longest) = events::longest_timeout(&hook.native) {
            hook.timeout_seconds = hook.timeout_seconds.min(longest);
        }
        hook_dialect::spell(hook)
    }

    fn inquire(question: Question, answers: Vec<Answer>) -> Step {
        match question.topic.as_str() {
            "version" => hook_dialect::version(&answers),
            "provider" => facts::provider(&question, &answers),
            "thinking_effort" => facts::effort(&question, &answers),
            "reply" => facts::reply(&question, &answers),
            "exit_code" => facts::exit_code(&question, &answers),
            "health" => Inquiry::run(&answers, |inquiry| trust::health(&question, inquiry)),
            "reach" => trust::reach(&question.site, &answers),
            "trust" => Inquiry::run(&answers, |inquiry| trust::grant(&question, inquiry)),
            _ => Step::value(None),
        }
    }
}
