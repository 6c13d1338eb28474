//! The first `loop.yaml` of a project, with targets guessed from its manifests.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use style_sys::disk;
use style_text::decode_text;

use crate::config::DEFAULT_LISTS;

const HEAD: &str = "\
# The gated loop's settings. `style loop start` takes a copy, so an edit counts from the next task.
format: 1

# What a step can name under `verification`; `all` runs each. They run in the project's root, as
# you, outside the agent's sandbox.
";

pub fn first_config(root: &Path) -> String {
    let project = Project(root);
    let stacks = [
        ("cargo", project.cargo()),
        ("npm", project.npm()),
        ("python", project.python()),
        ("go", project.go()),
    ];
    let mut taken = BTreeSet::new();
    let mut targets = String::new();
    for (stack, Commands { unit, lint, typecheck }) in stacks {
        for (name, command) in [("unit", unit), ("lint", lint), ("typecheck", typecheck)] {
            let Some(command) = command else { continue };
            let suffix = if taken.insert(name) { String::new() } else { format!("-{stack}") };
            targets += &format!("\n  {name}{suffix}: {command}");
        }
    }
    if targets.is_empty() {
        targets += " {}  # such as {unit: make test}";
    }
    format!("{HEAD}verify:{targets}\n\n{DEFAULT_LISTS}")
}

/// What one language's tools offer.
#[derive(Default)]
struct Commands {
    unit: Option<String>,
    lint: Option<String>,
    typecheck: Option<String>,
}

struct Project<'a>(&'a Path);

impl Project<'_> {
    fn has(&self, name: &str) -> bool {
        self.0.join(name).is_file()
    }

    fn text(&self, name: &str) -> String {
        let bytes = disk::read_if_present(&self.0.join(name)).ok().flatten().unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        decode_text(text.as_bytes()).unwrap_or_default()
    }

    fn usual(&self, manifest: &str, commands: [&str; 3]) -> Commands {
        if !self.has(manifest) {
            return Commands::default();
        }
        let [unit, lint, typecheck] = commands.map(|command| Some(command.into()));
        Commands { unit, lint, typecheck }
    }

    fn cargo(&self) -> Commands {
        self.usual("Cargo.toml", ["cargo test -q", "cargo clippy -q", "cargo check -q"])
    }

    fn go(&self) -> Commands {
        self.usual("go.mod", ["go test ./...", "go vet ./...", "go build -o /dev/null ./..."])
    }

    /// The first of these tools whose lock file the project has.
    fn tool_by_lock(&self, tools: &[(&'static str, &str)]) -> Option<&'static str> {
        tools.iter().find(|(_, lock)| self.has(lock)).map(|(tool, _)| *tool)
    }

    fn npm(&self) -> Commands {
        if !self.has("package.json") {
            return Commands::default();
        }
        let manifest: Value = serde_json::from_str(&self.text("package.json")).unwrap_or_default();
        let managers = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock"), ("bun", "bun.lock")];
        let manager = self.tool_by_lock(&managers).unwrap_or("npm");
        // `bun test` is Bun's own runner, not the script.
        let unit = if manager == "bun" { "bun run test".into() } else { format!("{manager} test") };
        let mut typecheck = npm_script(manager, &manifest, &["typecheck", "type-check"]);
        if typecheck.is_none() && self.has("tsconfig.json") {
            typecheck = Some("npx --no -- tsc --noEmit".into());
        }
        Commands { unit: Some(unit), lint: npm_script(manager, &manifest, &["lint"]), typecheck }
    }

    fn python(&self) -> Commands {
        let manifests =
            ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini"];
        let runner = self
            .tool_by_lock(&[("uv run ", "uv.lock"), ("poetry run ", "poetry.lock")])
            .unwrap_or_default();
        let mut commands = Commands::default();
        if manifests.iter().any(|name| self.has(name)) {
            commands.unit = Some(format!("{runner}pytest -q"));
        }
        if self.uses_python_tool("ruff", "ruff.toml") {
            commands.lint = Some(format!("{runner}ruff check"));
        }
        if self.uses_python_tool("mypy", "mypy.ini") {
            commands.typecheck = Some(format!("{runner}mypy ."));
        } else if self.uses_python_tool("pyright", "pyrightconfig.json") {
            commands.typecheck = Some(format!("{runner}pyright"));
        }
        commands
    }

    fn uses_python_tool(&self, name: &str, config_file: &str) -> bool {
        self.text("pyproject.toml").contains(&format!("[tool.{name}")) || self.has(config_file)
    }
}

/// Runs the first of these scripts that the manifest has.
fn npm_script(manager: &str, manifest: &Value, names: &[&str]) -> Option<String> {
    let name = names.iter().find(|name| manifest["scripts"][**name].is_string())?;
    Some(format!("{manager} run {name}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::LoopConfig;

    #[test]
    fn the_targets_are_guessed_from_the_manifests() {
        let scripts = "\u{feff}{\"scripts\": {\"test\": \"jest\", \"lint\": \"eslint .\"}}";
        let cases: [(&[(&str, &str)], Value); 5] = [
            (&[], json!({})),
            (
                &[("package.json", scripts), ("pnpm-lock.yaml", "")],
                json!({"unit": "pnpm test", "lint": "pnpm run lint"}),
            ),
            (
                &[("package.json", "{}"), ("bun.lock", ""), ("tsconfig.json", "")],
                json!({"unit": "bun run test", "typecheck": "npx --no -- tsc --noEmit"}),
            ),
            (
                &[("pyproject.toml", "[tool.ruff.lint]"), ("uv.lock", "")],
                json!({"unit": "uv run pytest -q", "lint": "uv run ruff check"}),
            ),
            (
                &[("go.mod", ""), ("package.json", "{")],
                json!({"unit": "npm test", "unit-go": "go test ./...", "lint": "go vet ./...", "typecheck": "go build -o /dev/null ./..."}),
            ),
        ];
        for (files, expected) in cases {
            let dir = tempfile::tempdir().unwrap();
            for (name, text) in files {
                std::fs::write(dir.path().join(name), text).unwrap();
            }
            let config = LoopConfig::of_task(&first_config(dir.path())).unwrap();
            let targets = config.targets.into_iter().map(|target| (target.name, target.command));
            assert_eq!(Value::from_iter(targets), expected);
        }
    }
}
