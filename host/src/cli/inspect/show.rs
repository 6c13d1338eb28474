//! `style show`.

use serde_json::{Map, Value, json};
use style_install::{ActiveRules, Workspace};
use style_package::yaml_writer::YamlStyle;
use style_package::{Override, Package, Rule};
use style_store::mutes::Mutes;
use style_store::{InstalledPackage, Place, user_exceptions};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::suggest;

use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::install::describe_override;
use crate::cli::table::{DIM, PLAIN, paint};

/// The keys that come first, in this order. The text comes last.
const LEADING_KEYS: [&str; 7] = ["id", "target", "tool", "event", "paths", "access", "action"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, or one of its rules
    #[arg(value_name = "PACKAGE[/RULE]")]
    name: String,
}

/// A rule in force, and all that has been done to it.
struct ShownRule {
    name: String,
    scope: &'static str,
    source: String,
    overrides: Vec<String>,
    mute: Option<String>,
    keys: Map<String, Value>,
}

pub(super) fn run(
    Args { name }: &Args,
    workspace: &Workspace,
    console: &mut Console,
) -> CommandResult {
    let mut places = vec![workspace.place(), Place::USER];
    places.dedup();
    let (mut shown, mut known) = (Vec::new(), Vec::new());
    for place in &places {
        let active = ActiveRules::at(&workspace.home, place, &workspace.registry, false)?;
        let (current, packages) = (active.current(), active.packages(&workspace.registry)?);
        for package in &packages {
            let package_name = &package.header.name;
            let Some(installed) =
                current.package(package_name).or(active.installation.lock.package(package_name))
            else {
                continue;
            };
            known.push(package_name.clone());
            for rule in &package.rules {
                known.push(format!("{package_name}/{}", rule.id));
                if name == package_name || known.last() == Some(name) {
                    shown.push(ShownRule::of(rule, package, installed, place, workspace));
                }
            }
        }
    }
    if !known.contains(name) {
        let help = suggest(name, &Vec::from_iter(known.iter().map(String::as_str)));
        return Err(Diagnostic::error(
            Code::UnknownRule,
            format!("no installed rule or package is called `{name}`"),
        )
        .help(help));
    }
    console.say(Vec::from_iter(shown.iter().map(ShownRule::render)).join("\n\n"));
    console.result = json!({"rules": shown.iter().map(ShownRule::to_json).collect::<Value>()});
    Ok(Ending::Done)
}

impl ShownRule {
    fn of(
        rule: &Rule,
        package: &Package,
        installed: &InstalledPackage,
        place: &Place,
        workspace: &Workspace,
    ) -> Self {
        let name = format!("{}/{}", package.header.name, rule.id);
        let own = [Override::ALL_RULES, &rule.id]
            .into_iter()
            .filter_map(|id| installed.overrides.get(id));
        let mut overrides = Vec::from_iter(own.map(describe_override));
        if let Some(root) = workspace.root().filter(|_| place.root.is_none()) {
            for (about, Override { except, .. }) in user_exceptions::in_force(&workspace.home, root)
            {
                if user_exceptions::is_about(&about, &name) {
                    overrides.push(
                        describe_override(&Override { except, ..Override::default() })
                            + ", in this project",
                    );
                }
            }
        }
        let mut keys = rule.keys.clone();
        keys.insert("id".into(), rule.id.clone().into());
        Self {
            scope: if place.root.is_some() { "project" } else { "user" },
            source: format!(
                "{} {}, {}:{}",
                installed.name, package.header.version, rule.span.file.path, rule.span.line
            ),
            overrides,
            mute: Mutes::of(&workspace.home, place)
                .list()
                .iter()
                .find(|mute| mute.covers(&name))
                .map(|mute| mute.extent()),
            keys,
            name,
        }
    }

    fn render(&self) -> String {
        let mut comments = vec![
            format!("{}, in {} scope", self.name, self.scope),
            format!("Source: {}", self.source),
        ];
        comments.extend(self.overrides.iter().map(|changes| format!("Overridden: {changes}")));
        comments.extend(self.mute.iter().map(|extent| format!("Muted {extent}")));
        let mut members = Vec::from_iter(&self.keys);
        members.sort_by_key(|(key, _)| {
            (
                *key == "text",
                LEADING_KEYS
                    .iter()
                    .position(|leading| leading == key)
                    .unwrap_or(LEADING_KEYS.len()),
            )
        });
        let yaml =
            members.into_iter().flat_map(|(key, value)| YamlStyle::Compact.member(key, value, 0));
        let lines = comments
            .iter()
            .map(|comment| paint(DIM, format!("# {comment}")))
            .chain(yaml.map(|line| paint(PLAIN, line)));
        Vec::from_iter(lines).join("\n")
    }

    fn to_json(&self) -> Value {
        let Self { name, scope, source, overrides, mute, keys } = self;
        json!({"name": name, "scope": scope, "source": source, "overrides": overrides, "muted": mute, "rule": keys})
    }
}
