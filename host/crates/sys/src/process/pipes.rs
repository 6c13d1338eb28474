//! A child's standard streams, served from one thread without ever blocking on one of them.

use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::process::ChildStdin;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;

/// The end of each output stream is kept, up to this size.
const MAX_OUTPUT_BYTES: usize = 8 << 20;
/// So that a child that never stops printing cannot outlast its time.
const MAX_BYTES_AT_ONCE: usize = 1 << 20;

pub(super) struct Pipes<'a> {
    stdin: Option<ChildStdin>,
    unwritten: &'a [u8],
    stdout: OutputPipe,
    stderr: OutputPipe,
}

impl<'a> Pipes<'a> {
    pub(super) fn new(
        stdin: Option<ChildStdin>,
        input: &'a [u8],
        stdout: PipeReader,
        stderr: PipeReader,
    ) -> io::Result<Self> {
        let (stdout, stderr) = (OutputPipe::new(stdout)?, OutputPipe::new(stderr)?);
        if let Some(pipe) = &stdin {
            set_nonblocking(pipe)?;
        }
        Ok(Self { stdin, unwritten: input, stdout, stderr })
    }

    pub(super) fn write_input(&mut self) {
        let Some(pipe) = &mut self.stdin else { return };
        match pipe.write(self.unwritten) {
            Ok(count) => self.unwritten = &self.unwritten[count..],
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            // The child need not read its input.
            Err(_) => self.unwritten = &[],
        }
    }

    pub(super) fn is_open_with_nothing_to_write(&self) -> bool {
        self.stdin.is_some() && self.unwritten.is_empty()
    }

    pub(super) fn close_input(&mut self) {
        self.stdin = None;
    }

    pub(super) fn read_output(&mut self) {
        self.stdout.read_available();
        self.stderr.read_available();
    }

    pub(super) fn has_stdout_line_with(&self, marker: &str) -> bool {
        let stdout = &self.stdout.bytes;
        memchr::memmem::find(stdout, marker.as_bytes())
            .is_some_and(|at| stdout[at..].contains(&b'\n'))
    }

    /// Sleeps until a pipe can be served, but not for long, since the child's exit wakes nobody.
    pub(super) fn wait_until_ready(&self) {
        let mut watched = Vec::new();
        for pipe in [&self.stdout.pipe, &self.stderr.pipe].into_iter().flatten() {
            watched.push(PollFd::new(pipe, PollFlags::IN));
        }
        if let Some(pipe) = &self.stdin
            && !self.unwritten.is_empty()
        {
            watched.push(PollFd::new(pipe, PollFlags::OUT));
        }
        let millis = if watched.is_empty() { 1 } else { 20 };
        poll(&mut watched, Some(&Timespec { tv_sec: 0, tv_nsec: millis * 1_000_000 })).ok();
    }

    /// What came on stdout, and on stderr.
    pub(super) fn into_output(self) -> (Vec<u8>, Vec<u8>) {
        (self.stdout.bytes, self.stderr.bytes)
    }
}

struct OutputPipe {
    /// `None` once it has ended.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

impl OutputPipe {
    fn new(pipe: PipeReader) -> io::Result<Self> {
        set_nonblocking(&pipe)?;
        Ok(Self { pipe: Some(pipe), bytes: Vec::new() })
    }

    fn read_available(&mut self) {
        let Some(pipe) = &mut self.pipe else { return };
        // A pipe that is open but empty gives an error, so a short read is the pipe's end.
        if let Ok(count) = pipe.take(MAX_BYTES_AT_ONCE as u64).read_to_end(&mut self.bytes)
            && count < MAX_BYTES_AT_ONCE
        {
            self.pipe = None;
        }
        if self.bytes.len() > 2 * MAX_OUTPUT_BYTES {
            self.bytes.drain(..self.bytes.len() - MAX_OUTPUT_BYTES);
        }
    }
}

fn set_nonblocking(pipe: &impl AsFd) -> io::Result<()> {
    Ok(rustix::fs::fcntl_setfl(pipe, OFlags::NONBLOCK)?)
}
