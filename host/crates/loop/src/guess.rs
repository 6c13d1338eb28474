//! The first `loop.yaml` of a project, with targets guessed from its manifests.

use std::path::Path;

use style_sys::disk;
use style_text::decode_text;

use super::config::DEFAULT_LISTS;

const HEAD: &str = "\
# The gated loop's settings. `style loop start` takes a copy, so an edit counts from the next task.
format: 1

# What a step can name under `verification`; `all` runs each. They run in the project's root, as
# you, outside the agent's sandbox.
";

/// A target's name and command.
type Guess = (&'static str, String);

pub fn first_config(root: &Path) -> String {
    let project = Project(root);
    let stacks = [
        ("cargo", project.cargo()),
        ("npm", project.npm()),
        ("python", project.python()),
        ("go", project.go()),
    ];
    let mut targets: Vec<(String, String)> = Vec::new();
    for (stack, guesses) in stacks {
        for (name, command) in guesses {
            let is_taken = targets.iter().any(|(taken, _)| taken == name);
            targets.push((if is_taken { format!("{name}-{stack}") } else { name.into() }, command));
        }
    }
    let lines = targets.iter().map(|(name, command)| format!("\n  {name}: {command}"));
    let verify = match targets.is_empty() {
        true => " {}  # such as {unit: make test}".into(),
        false => lines.collect::<Vec<_>>().concat(),
    };
    format!("{HEAD}verify:{verify}\n\n{DEFAULT_LISTS}")
}

struct Project<'a>(&'a Path);

impl Project<'_> {
    fn has(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.0.join(name).is_file())
    }

    fn text(&self, name: &str) -> String {
        let bytes = disk::read_if_present(&self.0.join(name)).ok().flatten().unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        decode_text(text.as_bytes()).unwrap_or_default()
    }

    fn usual(&self, manifest: &str, commands: [&str; 3]) -> Vec<Guess> {
        let guesses = ["unit", "lint", "typecheck"].into_iter().zip(commands.map(String::from));
        guesses.filter(|_| self.has(&[manifest])).collect()
    }

    fn cargo(&self) -> Vec<Guess> {
        self.usual("Cargo.toml", ["cargo test -q", "cargo clippy -q", "cargo check -q"])
    }

    fn go(&self) -> Vec<Guess> {
        self.usual("go.mod", ["go test ./...", "go vet ./...", "go build -o /dev/null ./..."])
    }

    fn npm(&self) -> Vec<Guess> {
        if !self.has(&["package.json"]) {
            return Vec::new();
        }
        let manifest: serde_json::Value =
            serde_json::from_str(&self.text("package.json")).unwrap_or_default();
        let locks = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock"), ("bun", "bun.lock")];
        let manager = locks.iter().find(|(_, lock)| self.has(&[lock])).map_or("npm", |it| it.0);
        let script = |names: &[&str]| {
            let name = names.iter().find(|name| manifest["scripts"][**name].is_string())?;
            Some(format!("{manager} run {name}"))
        };
        // `bun test` is Bun's own runner, not the script.
        let unit = if manager == "bun" { "bun run test".into() } else { format!("{manager} test") };
        let compiler = || self.has(&["tsconfig.json"]).then(|| "npx --no -- tsc --noEmit".into());
        present([
            ("unit", Some(unit)),
            ("lint", script(&["lint"])),
            ("typecheck", script(&["typecheck", "type-check"]).or_else(compiler)),
        ])
    }

    fn python(&self) -> Vec<Guess> {
        let step_snapshots =
            ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini"];
        let locks = [("uv run ", "uv.lock"), ("poetry run ", "poetry.lock")];
        let runner = locks.iter().find(|(_, lock)| self.has(&[lock])).map_or("", |it| it.0);
        let manifest = self.text("pyproject.toml");
        let tool = |name: &str, config: &str, arguments: &str| {
            let is_used = manifest.contains(&format!("[tool.{name}")) || self.has(&[config]);
            is_used.then(|| format!("{runner}{name}{arguments}"))
        };
        let typecheck =
            tool("mypy", "mypy.ini", " .").or_else(|| tool("pyright", "pyrightconfig.json", ""));
        present([
            ("unit", self.has(&step_snapshots).then(|| format!("{runner}pytest -q"))),
            ("lint", tool("ruff", "ruff.toml", " check")),
            ("typecheck", typecheck),
        ])
    }
}

fn present(guesses: [(&'static str, Option<String>); 3]) -> Vec<Guess> {
    guesses.into_iter().filter_map(|(name, command)| Some((name, command?))).collect()
}
