//! Reads the user database without `getpwuid`, which loads NSS modules and so can crash a
//! statically linked program.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use crate::process::{self, Job};

/// A directory service may be out of reach.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(10);

/// The current user's login shell, whatever `$SHELL` says.
pub fn login_shell() -> Option<PathBuf> {
    let uid = rustix::process::getuid().as_raw().to_string();
    let local_users = fs::read("/etc/passwd").unwrap_or_default();
    shell_in(&local_users, &uid).or_else(|| shell_in(&entry_from_directory(&uid)?, &uid))
}

/// For a user whom LDAP, systemd or Open Directory keeps.
fn entry_from_directory(uid: &str) -> Option<Vec<u8>> {
    let job = Job { stdin: &[], timeout: LOOKUP_TIMEOUT, merge_output: false, until: None };
    Some(process::run(lookup_command(uid), &job).ok()?.stdout)
}

fn lookup_command(uid: &str) -> Command {
    if cfg!(target_os = "macos") {
        let mut id = Command::new("/usr/bin/id");
        id.arg("-P");
        return id;
    }
    let program = process::find_program("getent").unwrap_or_else(|| "/usr/bin/getent".into());
    let mut getent = Command::new(program);
    getent.args(["passwd", uid]);
    getent
}

/// An entry has seven fields, or ten on macOS. In both the id is third and the shell last.
fn shell_in(entries: &[u8], uid: &str) -> Option<PathBuf> {
    for entry in entries.split(|byte| *byte == b'\n') {
        // A comment, or a line that pulls in or leaves out users of NIS.
        if matches!(entry.first(), Some(b'#' | b'+' | b'-')) {
            continue;
        }
        let fields: Vec<&[u8]> = entry.split(|byte| *byte == b':').collect();
        if let [_name, _password, id, _, _, _, .., shell] = fields[..]
            && id == uid.as_bytes()
        {
            return Some(OsStr::from_bytes(shell).into());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shell_is_that_of_the_first_entry_with_the_id() {
        for (entries, shell) in [
            ("root:x:0:0::/root:/bin/sh\nada:x:501:20:Ada:/home/ada:/bin/zsh\n", Some("/bin/zsh")),
            ("ada:x:501:20::/:/bin/zsh\nbob:x:501:20::/:/bin/sh", Some("/bin/zsh")),
            ("ada:********:501:20::0:0:Ada:/Users/ada:/bin/zsh\n", Some("/bin/zsh")),
            ("ada:x:501:20::/home/ada:\n", Some("")),
            ("ada:x:5010:501::/home/ada:/bin/zsh\n", None),
            ("#ada:x:501:20::/:/bin/zsh\n+bob:x:501:20:::\n", None),
            ("ada:x:501\n", None),
            ("", None),
        ] {
            assert_eq!(shell_in(entries.as_bytes(), "501"), shell.map(PathBuf::from), "{entries}");
        }
    }
}
