//! Fallbacks that take a poorer harness than any real one.

use style_engine::harness::{Catalog, HarnessSettings, Manifest, NativeEvent};
use style_engine::{Cap, Capabilities, Kind, Unit};

use super::{Plan, Setup, Status, plan};
use crate::{Files, Settings};

struct Only(Manifest);

impl Catalog for Only {
    fn ids(&self) -> Vec<&str> {
        vec![&self.0.id]
    }

    fn find(&self, name: &str) -> Option<&Manifest> {
        (name == self.0.id).then_some(&self.0)
    }
}

/// On a harness that has standing instructions, and shows calls without listening to the reply.
fn plan_of(rule: &str) -> Plan {
    let manifest = Manifest {
        id: "mute".into(),
        title: "Mute".into(),
        aliases: Vec::new(),
        program: "mute".into(),
        events: vec![NativeEvent {
            name: "call".into(),
            kind: Kind::ToolPre,
            capabilities: Capabilities::default(),
            facts: Vec::new(),
            takes_matcher: false,
        }],
        tool_categories: vec!["shell".into()],
        tool_names: Vec::new(),
        input_keys: Vec::new(),
        has_instructions: true,
        has_replacement: false,
        hook_shell: None,
        max_stop_blocks: None,
        names_skills_in_prompts: false,
        compacts_unannounced: false,
        settings: HarnessSettings {
            variables: Vec::new(),
            start_dir_variable: None,
            efforts: Vec::new(),
            cap: Cap { limit: 1000, unit: Unit::Bytes },
            remembers: false,
        },
    };
    let dir = tempfile::tempdir().unwrap();
    let header = "spec: style/v0.3\nname: p\nversion: 1.0.0\ndescription: d";
    std::fs::write(dir.path().join("STYLE.yaml"), format!("{header}\nrules: [{{id: r, {rule}}}]"))
        .unwrap();
    let package =
        crate::load(Files::open(dir.path()).unwrap(), &Settings::new(), &Only(manifest.clone()))
            .0
            .unwrap();
    let catalog = Only(manifest.clone());
    let setup = Setup { manifest: &manifest, catalog: &catalog, version: None, may_replace: &[] };
    plan(&[&package], &setup)
}

#[test]
fn constant_guidance_with_no_event_becomes_a_standing_instruction() {
    for action in ["inject", "warn", "block"] {
        let plan =
            plan_of(&format!("target: tool, tool: shell, action: {action}, text: Quote paths."));
        assert_eq!(plan.rows[0].status, Status::Degraded);
        assert_eq!(plan.instructions[0].text, "When using the tool shell: Quote paths.");
    }
}

#[test]
fn a_rule_that_needs_an_event_cannot_become_an_instruction() {
    for (rule, status) in [
        ("target: tool, tool: shell, text: 'In {{harness.cwd}}.'", Status::Skipped),
        ("target: system, text: 'In {{harness.cwd}}.'", Status::InstallError),
        ("target: system, fallback: skip, text: 'In {{harness.cwd}}.'", Status::Skipped),
    ] {
        let plan = plan_of(rule);
        assert_eq!(plan.rows[0].status, status, "{rule}");
        assert!(plan.instructions.is_empty() && plan.entries.is_empty());
    }
}
