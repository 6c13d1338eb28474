//! Runs a child process under a time limit, with bounded output.

use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Access, OFlags};
use rustix::process::{Pid, Signal, kill_process_group};

/// The end of each output stream is kept, up to this size.
const MAX_OUTPUT_BYTES: usize = 8 << 20;
const MAX_WAIT_AFTER_KILL: Duration = Duration::from_secs(2);

pub struct Job<'a> {
    pub stdin: &'a [u8],
    pub timeout: Duration,
    /// Interleaves stderr with stdout.
    pub merge_output: bool,
    /// Keeps stdin open until a whole line of stdout contains this.
    pub until: Option<&'a str>,
}

pub struct Finished {
    /// `None` if the time ran out, and its whole process group was ended.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(script);
    command
}

/// Where `PATH` finds a program.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let is_program =
        |path: &Path| path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok();
    let dirs = std::env::var_os("PATH")?;
    std::env::split_paths(&dirs)
        .map(|dir| dir.join(name))
        .find(|path| path.is_absolute() && is_program(path))
}

/// Returns once the child has exited, even if something that it started still holds its pipes.
pub fn run(mut command: Command, job: &Job) -> io::Result<Finished> {
    let (stdout, stdout_end) = io::pipe()?;
    let (stderr, stderr_end) = io::pipe()?;
    let stderr_end = if job.merge_output { stdout_end.try_clone()? } else { stderr_end };
    command.stdin(Stdio::piped()).stdout(stdout_end).stderr(stderr_end).process_group(0);
    let watch = Watch::begin();
    let mut child = command.spawn()?;
    drop(command);
    watch.set_group(child.id().cast_signed());
    let mut stdin = child.stdin.take();
    let mut streams = [Stream::new(stdout)?, Stream::new(stderr)?];
    stdin.iter().try_for_each(set_nonblocking)?;

    let mut deadline = Instant::now() + job.timeout;
    let mut unwritten = job.stdin;
    let status = loop {
        if let Some(pipe) = &mut stdin {
            match pipe.write(unwritten) {
                Ok(count) => unwritten = &unwritten[count..],
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                // The child need not read its input.
                Err(_) => unwritten = &[],
            }
        }
        let status = child.try_wait()?;
        streams.iter_mut().for_each(Stream::drain);
        if stdin.is_some()
            && unwritten.is_empty()
            && job.until.is_none_or(|marker| streams[0].has_line_with(marker))
        {
            stdin = None;
            if job.until.is_some() {
                deadline = deadline.min(Instant::now() + Duration::from_secs(2));
            }
        }
        if status.is_some() {
            break status;
        }
        if Instant::now() >= deadline {
            end(&mut child)?;
            break None;
        }
        let readable = streams
            .iter()
            .filter_map(|stream| stream.pipe.as_ref())
            .map(|pipe| PollFd::new(pipe, PollFlags::IN));
        let writable = stdin
            .iter()
            .filter(|_| !unwritten.is_empty())
            .map(|pipe| PollFd::new(pipe, PollFlags::OUT));
        let mut pipes: Vec<_> = readable.chain(writable).collect();
        let millis = if pipes.is_empty() { 1 } else { 20 };
        poll(&mut pipes, Some(&Timespec { tv_sec: 0, tv_nsec: millis * 1_000_000 })).ok();
    };
    let [stdout, stderr] = streams.map(|stream| stream.bytes);
    Ok(Finished { status, stdout, stderr })
}

/// Waits only briefly: one that is stuck in the kernel, or has become another user's, outlives this.
fn end(child: &mut Child) -> io::Result<()> {
    kill_process_group(Pid::from_child(child), Signal::KILL).ok();
    // It may have left its group.
    child.kill().ok();
    let deadline = Instant::now() + MAX_WAIT_AFTER_KILL;
    while child.try_wait()?.is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

/// While it lives, a signal that ends us ends the child's process group too. Nobody else would:
/// the group is not ours, and only we keep its time.
struct Watch;

static WATCHED_GROUP: AtomicI32 = AtomicI32::new(0);
/// The group while the child is being started. A signal that comes then is put off.
const STARTING: i32 = -1;
static PUT_OFF_SIGNAL: AtomicI32 = AtomicI32::new(0);

#[expect(unsafe_code, reason = "the standard library cannot handle signals")]
impl Watch {
    fn begin() -> Self {
        WATCHED_GROUP.store(STARTING, Ordering::SeqCst);
        let handler = Self::end_both as extern "C" fn(libc::c_int) as libc::sighandler_t;
        for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
            // SAFETY: the handler is a plain function that does only async-signal-safe work.
            unsafe { libc::signal(signal, handler) };
        }
        Self
    }

    fn set_group(&self, group: i32) {
        WATCHED_GROUP.store(group, Ordering::SeqCst);
        match PUT_OFF_SIGNAL.swap(0, Ordering::SeqCst) {
            0 => {}
            signal => Self::end_both(signal),
        }
    }

    extern "C" fn end_both(signal: libc::c_int) {
        let group = WATCHED_GROUP.load(Ordering::SeqCst);
        if group == STARTING {
            return PUT_OFF_SIGNAL.store(signal, Ordering::SeqCst);
        }
        // SAFETY: these three calls are async-signal-safe, and take no pointers.
        unsafe {
            if group != 0 {
                libc::kill(-group, libc::SIGKILL);
            }
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.set_group(0);
    }
}

fn set_nonblocking(pipe: &impl AsFd) -> io::Result<()> {
    Ok(rustix::fs::fcntl_setfl(pipe, OFlags::NONBLOCK)?)
}

struct Stream {
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

impl Stream {
    fn new(pipe: PipeReader) -> io::Result<Self> {
        set_nonblocking(&pipe)?;
        Ok(Self { pipe: Some(pipe), bytes: Vec::new() })
    }

    /// Reads what is there, but never so much that a chatty child could outlast its time.
    fn drain(&mut self) {
        let Some(pipe) = &mut self.pipe else { return };
        if pipe.take(1 << 20).read_to_end(&mut self.bytes).is_ok_and(|count| count < 1 << 20) {
            self.pipe = None;
        }
        if self.bytes.len() > 2 * MAX_OUTPUT_BYTES {
            self.bytes.drain(..self.bytes.len() - MAX_OUTPUT_BYTES);
        }
    }

    fn has_line_with(&self, marker: &str) -> bool {
        memchr::memmem::find(&self.bytes, marker.as_bytes())
            .is_some_and(|at| self.bytes[at..].contains(&b'\n'))
    }
}
