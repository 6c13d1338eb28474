//! Runs generated scripts in real bash and zsh, where the only program besides a few wrappers is a stub
//! that logs its arguments, and checks that the analysis saw every call. `STYLE_TEST_SEED`
//! picks other scripts.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use fastrand::Rng;
use style_text::single_quoted;

use super::decode;
use crate::{Word, analyze};

const SCRIPTS: usize = 150;
const DEPTH: usize = 3;

pub(super) struct Generator {
    shell: &'static str,
    random: Rng,
    shapes: Vec<String>,
    serial: usize,
}

impl Generator {
    pub(super) fn new(shell: &'static str, own_shapes: &str, random: Rng) -> Self {
        let lines = include_str!("differential.txt").lines().chain(own_shapes.lines());
        let shapes = lines.filter(|line| !line.starts_with("## ")).map(decode).collect();
        Self { shell, random, shapes, serial: 0 }
    }

    fn call(&mut self) -> String {
        let names = ["stub", "'stub'", r"\stub", "st\\\nub", r"$'\x73tub'"];
        let arguments = r#"-f|'a b'|"c;d"|e\ f|''|g#h|"\$(i)"|$'j\'k'|l{m,n}|"'"|\\|done|é"#;
        let arguments = Vec::from_iter(arguments.split('|'));
        self.serial += 1;
        let mut call = format!("{} {}", self.random.choice(&names).unwrap(), self.serial);
        for _ in 0..self.random.usize(..3) {
            call = format!("{call} {}", self.random.choice(&arguments).unwrap());
        }
        call
    }

    /// Bash 5.2 can lose the first `;` after a heredoc inside `$( )`.
    fn without_heredoc(&mut self, depth: usize) -> String {
        loop {
            let script = self.script(depth);
            if !["<<A", "<<'", "<<-"].iter().any(|start| script.contains(start)) {
                return script;
            }
        }
    }

    pub(super) fn script(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.call();
        }
        self.serial += 1;
        let number = self.serial;
        let shape = self.random.choice(&self.shapes).unwrap().clone();
        let mut script = String::new();
        for (index, piece) in shape.split(['‹', '›']).enumerate() {
            script += &match piece {
                _ if index % 2 == 0 => piece.into(),
                "c" => self.call(),
                "shell" => self.shell.into(),
                "n" => number.to_string(),
                "s" if shape.contains("$(") || shape.contains("<(") => {
                    self.without_heredoc(depth - 1)
                }
                "s" => self.script(depth - 1),
                "q" => single_quoted(&self.script(depth - 1)),
                "d" => format!("\"{}\"", escaped(&self.script(depth - 1), "\\$`\"")),
                _ => escaped(&self.script(depth - 1), "\\$`"),
            };
        }
        script
    }
}

fn escaped(text: &str, special: &str) -> String {
    let escape = |c| special.contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}

pub(super) fn install_programs(shell: &str, directory: &Path) {
    let path = env::var_os("PATH").unwrap();
    for name in [shell, "cat", "env", "find", "nice", "xargs"] {
        let mut places = env::split_paths(&path).map(|place| place.join(name));
        let program = places.find(|place| place.is_file()).expect(name);
        symlink(program, directory.join(name)).unwrap();
    }
    let stub = directory.join("stub");
    let source = "#!/bin/sh\nIFS='|'\nprintf '%s\\n' \"stub|$*\" >> \"$LOG\"\n";
    fs::write(&stub, source).unwrap();
    fs::set_permissions(stub, fs::Permissions::from_mode(0o755)).unwrap();
}

pub(super) fn real_calls(shell: &str, script: &str, directory: &Path) -> String {
    let log = directory.join("log");
    fs::write(&log, "").unwrap();
    // Reading the output to its end also waits for background processes.
    Command::new(directory.join(shell))
        .args(["-c", script])
        .current_dir(directory)
        .env_clear()
        .envs([("PATH", directory), ("HOME", directory), ("LOG", &log)])
        .stdin(Stdio::null())
        .output()
        .unwrap();
    fs::read_to_string(log).unwrap()
}

#[test]
fn nothing_that_bash_runs_is_missed() {
    assert_nothing_is_missed("bash", include_str!("differential-bash.txt"));
}

#[test]
#[ignore = "needs zsh"]
fn nothing_that_zsh_runs_is_missed() {
    assert_nothing_is_missed("zsh", include_str!("differential-zsh.txt"));
}

fn assert_nothing_is_missed(shell: &'static str, own_shapes: &str) {
    let directory = tempfile::tempdir().unwrap();
    install_programs(shell, directory.path());
    let seed = env::var("STYLE_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator = Generator::new(shell, own_shapes, Rng::with_seed(seed));
    let mut total = 0;
    for _ in 0..SCRIPTS {
        let script = generator.script(DEPTH);
        let analysis = analyze(&script);
        assert_eq!(analysis.incomplete, None, "in:\n{script}");
        let seen: Vec<_> = analysis
            .commands
            .iter()
            .filter(|command| !command.superseded)
            .map(|command| Vec::from_iter(command.words().iter().map(Word::text)).join("|"))
            .collect();
        for call in real_calls(shell, &script, directory.path()).lines() {
            assert!(seen.iter().any(|command| command == call), "missed {call} in:\n{script}");
            total += 1;
        }
    }
    assert!(total > SCRIPTS, "{shell} made only {total} calls");
}
