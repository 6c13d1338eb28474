//! Whether our reply will be all that the harness reads from the hook's stdout.

use std::fs;

/// More shells than this never stand between a harness and its hook.
const MAX_SHELLS: usize = 8;

/// True only if it is known that nothing has been printed, as a shell's start-up file might.
///
/// The harness has read any such bytes already. But Linux counts what each process and its ended
/// children have written, so we ask that of every process above us that shares our stdout.
pub(super) fn is_untouched() -> bool {
    has_no_writer().unwrap_or(false)
}

fn has_no_writer() -> Option<bool> {
    let stdout = fs::read_link("/proc/self/fd/1").ok()?;
    let mut process = std::os::unix::process::parent_id().to_string();
    for depth in 0..MAX_SHELLS {
        // A harness may hide its descriptors. A shell does not.
        if fs::read_link(format!("/proc/{process}/fd/1")).ok().as_ref() != Some(&stdout) {
            // A shell that made way for us has left its count mixed up with our own.
            return Some(depth > 0);
        }
        if proc_field(&process, "io", "wchar:")? != "0" {
            return Some(false);
        }
        process = proc_field(&process, "status", "PPid:")?;
    }
    None
}

fn proc_field(process: &str, file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(format!("/proc/{process}/{file}")).ok()?;
    let value = text.lines().find_map(|line| line.strip_prefix(name))?;
    Some(value.trim().into())
}
