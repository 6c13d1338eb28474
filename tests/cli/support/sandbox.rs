//! Temporary homes and a cleared environment.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};
use serde_json::Value;
use tempfile::TempDir;

use super::{BUNDLED, Run, STYLE, manifest, repo};

/// The only programs on a sandbox's `PATH`, so that no real harness can ever be started.
const TOOLS: &str = "sh bash cat cp env git grep ln mkdir mv printf sleep touch true false";

/// Every directory's path holds a space.
pub(crate) struct Sandbox {
    _dir: TempDir,
    pub root: PathBuf,
    /// The working directory of every command.
    pub project: PathBuf,
    pub home: PathBuf,
    pub style_home: PathBuf,
    pub claude_dir: PathBuf,
    pub codex_dir: PathBuf,
    /// The whole `PATH`.
    pub bin: PathBuf,
}

/// Compiling a codec takes far longer than a test, so it is done once.
static COMPILED: LazyLock<BTreeMap<PathBuf, Vec<u8>>> = LazyLock::new(|| {
    let sandbox = Sandbox::cold();
    sandbox.package("rules: [{id: a, target: system, text: A.}]");
    sandbox.style(&["link", "demo", "--harness", &BUNDLED.join(","), "--yes"]).ok();
    sandbox.files_under(&sandbox.style_home.join("state/compiled"))
});

impl Sandbox {
    /// With the bundled codecs already compiled in its STYLE home.
    pub(crate) fn new() -> Self {
        let sandbox = Self::cold();
        for (path, bytes) in COMPILED.iter() {
            sandbox.write(sandbox.style_home.join("state/compiled").join(path), bytes);
        }
        sandbox
    }

    /// With no STYLE home at all.
    pub(crate) fn cold() -> Self {
        Self::cold_in(&std::env::temp_dir())
    }

    pub(crate) fn cold_in(parent: &Path) -> Self {
        let dir = tempfile::tempdir_in(parent).unwrap();
        let root = dir.path().canonicalize().unwrap();
        let made = |name| {
            fs::create_dir(root.join(name)).unwrap();
            root.join(name)
        };
        let sandbox = Self {
            project: made("my project"),
            home: made("user home"),
            style_home: root.join("style home"),
            claude_dir: made("claude dir"),
            codex_dir: made("codex dir"),
            bin: made("the bin"),
            root,
            _dir: dir,
        };
        let path = std::env::var_os("PATH").unwrap();
        for tool in TOOLS.split(' ') {
            let mut places = std::env::split_paths(&path).map(|dir| dir.join(tool));
            if let Some(real) = places.find(|place| place.is_file()) {
                std::os::unix::fs::symlink(real, sandbox.bin.join(tool)).unwrap();
            }
        }
        sandbox
    }

    /// Adds the codec of the made-up harness `toy`.
    pub(crate) fn with_toy(self) -> Self {
        let component = fs::read(repo("fixtures/components/toy.wasm")).unwrap();
        self.write(self.style_home.join("codecs/toy.wasm"), component);
        self
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", &self.bin)
            .env("HOME", &self.home)
            .env("STYLE_HOME", &self.style_home)
            .env("CLAUDE_CONFIG_DIR", &self.claude_dir)
            .env("CODEX_HOME", &self.codex_dir)
            .current_dir(&self.project);
        command
    }

    pub(crate) fn style(&self, args: &[&str]) -> Run {
        self.style_with_input(args, "")
    }

    pub(crate) fn style_with_input(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
        Run::of(self.command(STYLE).args(args), stdin)
    }

    /// Runs the command on a terminal of 80 columns. All that it shows is in `stdout`, without colours.
    pub(crate) fn on_terminal(&self, command: &mut Command) -> Run {
        let screen = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&screen, rustix::io::FdFlags::CLOEXEC).unwrap();
        pty::grantpt(&screen).and_then(|()| pty::unlockpt(&screen)).unwrap();
        let name = pty::ptsname(&screen, Vec::new()).unwrap();
        let flags =
            rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
        let terminal = rustix::fs::open(name, flags, rustix::fs::Mode::empty()).unwrap();
        tcsetwinsize(&terminal, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })
            .unwrap();
        command.env("NO_COLOR", "1").stdin(Stdio::null());
        let mut child =
            command.stdout(terminal.try_clone().unwrap()).stderr(terminal).spawn().unwrap();
        // The output ends only once nothing else holds the terminal.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let mut bytes = Vec::new();
        fs::File::from(screen).read_to_end(&mut bytes).ok();
        let stdout = String::from_utf8(bytes).unwrap().replace("\r\n", "\n");
        Run { code: child.wait().unwrap().code().unwrap(), stdout, stderr: String::new() }
    }

    /// Writes a file; a relative path is taken against the project.
    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes the package `demo`, with these keys after its header, to the project's `demo/`.
    pub(crate) fn package(&self, rest: &str) {
        self.write("demo/STYLE.yaml", manifest("demo", rest));
    }

    /// Writes the package `demo` and links it for both harnesses in user scope.
    #[track_caller]
    pub(crate) fn link(&self, rest: &str) -> Run {
        self.package(rest);
        self.style(&["link", "demo", "--harness", "claude,codex", "--yes"]).ok()
    }

    /// Calls the user scope's hook, which must exit 0.
    #[track_caller]
    pub(crate) fn hook(&self, harness: &str, payload: &Value) -> Run {
        self.style_with_input(&["hook", "--harness", harness], payload.to_string()).ok()
    }

    /// The content of every file below `dir`, by relative path.
    pub(crate) fn files_under(&self, dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = BTreeMap::new();
        let mut pending = vec![dir.to_owned()];
        while let Some(path) = pending.pop() {
            if let Ok(entries) = fs::read_dir(&path) {
                let paths = entries.map(|entry| entry.unwrap().path());
                pending.extend(paths.filter(|path| *path != self.bin));
            } else if let Ok(bytes) = fs::read(&path) {
                files.insert(path.strip_prefix(dir).unwrap().into(), bytes);
            }
        }
        files
    }
}
