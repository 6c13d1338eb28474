//! Does the I/O that a codec has asked for, once it has been permitted.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use style_sys::disk;
use style_sys::process::{self, Job};

use crate::bindings::harness::{ReadRequest, RunRequest};

const MAX_LISTED_NAMES: usize = 1000;
const MAX_READ_BYTES: u32 = 16 << 20;
const RUN_TIMEOUT: Duration = Duration::from_secs(30);

/// The codec is told this in place of an answer, and goes on.
#[derive(Debug, thiserror::Error)]
pub(super) enum RequestError {
    #[error("this host does not know that request")]
    Unknown,
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("nothing is run during an event")]
    DuringEvent,
    #[error("`{0}` is not on PATH")]
    NotOnPath(String),
    #[error("cannot run `{program}`")]
    Start { program: String, source: io::Error },
    #[error("`{program}` failed with {status}")]
    Failed { program: String, status: ExitStatus },
    #[error("`{0}` did not finish in time")]
    TimedOut(String),
}

/// The names in a folder, in order, one a line.
pub(super) fn list(folder: &str) -> Result<String, RequestError> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)?.take(MAX_LISTED_NAMES) {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| !name.contains('\n'));
    names.sort();
    Ok(names.join("\n"))
}

/// A negative offset counts from the end of the file.
pub(super) fn read(request: &ReadRequest) -> Result<String, RequestError> {
    let mut file = disk::open_regular(Path::new(&request.path))?;
    let start = match u64::try_from(request.offset) {
        Ok(start) => start,
        Err(_) => file.metadata()?.len().saturating_sub(request.offset.unsigned_abs()),
    };
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(request.max_bytes.min(MAX_READ_BYTES).into()).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// What the harness's program prints.
pub(super) fn run(request: &RunRequest, program: Option<&str>) -> Result<String, RequestError> {
    let program = program.ok_or(RequestError::DuringEvent)?.to_owned();
    let Some(path) = process::find_program(&program) else {
        return Err(RequestError::NotOnPath(program));
    };
    let mut command = Command::new(path);
    command.args(&request.args);
    let job = Job {
        stdin: request.stdin.as_bytes(),
        timeout: RUN_TIMEOUT,
        merge_output: false,
        until: request.until.as_deref(),
    };
    let finished = match process::run(command, &job) {
        Ok(finished) => finished,
        Err(source) => return Err(RequestError::Start { program, source }),
    };
    // With a marker the program is a server, and how it ends says nothing.
    if job.until.is_none() {
        match finished.status {
            Some(status) if status.success() => {}
            Some(status) => return Err(RequestError::Failed { program, status }),
            None => return Err(RequestError::TimedOut(program)),
        }
    }
    Ok(String::from_utf8_lossy(&finished.stdout).into())
}
