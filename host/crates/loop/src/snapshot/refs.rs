//! The archive's refs, which say what is kept. Whoever writes one holds the task's lock.

use std::collections::{BTreeMap, BTreeSet};

use super::{Repository, Result, SnapshotError, SnapshotId};

impl Repository {
    /// Keeps a snapshot for as long as its task is the latest.
    pub(crate) fn keep(&self, snapshot: &SnapshotId) -> Result<()> {
        self.set_ref(&format!("task/{snapshot}"), snapshot)
    }

    /// Lets go of the snapshots of earlier tasks.
    pub(crate) fn keep_only(&self, snapshots: &BTreeSet<&SnapshotId>) -> Result<()> {
        let kept = self.list("task")?;
        let unwanted = kept.iter().filter(|(_, snapshot)| !snapshots.contains(snapshot));
        let namespace = &self.namespace;
        let deletions: Vec<_> =
            unwanted.map(|(name, _)| format!("delete {namespace}/task/{name}\n")).collect();
        if !deletions.is_empty() {
            self.run(&["update-ref", "--stdin"], deletions.concat().as_bytes())?;
            // What is newer may be a snapshot that another checkout is about to keep.
            self.run(&["-c", "gc.packRefs=false", "gc", "--quiet", "--prune=1.day.ago"], b"")?;
        }
        Ok(())
    }

    pub(crate) fn label(&self, label: &str, snapshot: &SnapshotId) -> Result<()> {
        self.set_ref(&format!("labels/{}", escape(label)), snapshot)
    }

    pub(crate) fn labels(&self) -> Result<BTreeMap<String, SnapshotId>> {
        Ok(self
            .list("labels")?
            .into_iter()
            .map(|(name, snapshot)| (unescape(&name), snapshot))
            .collect())
    }

    /// `STEM-N`, after the highest that there is.
    pub(crate) fn fresh_label(&self, stem: &str) -> Result<String> {
        let mut highest = 0;
        for label in self.labels()?.into_keys() {
            if let Some(number) = label.strip_prefix(&format!("{stem}-"))
                && let Ok(number) = number.parse::<u32>()
            {
                highest = highest.max(u64::from(number));
            }
        }
        Ok(format!("{stem}-{}", highest + 1))
    }

    fn set_ref(&self, name: &str, snapshot: &SnapshotId) -> Result<()> {
        let name = format!("{}/{name}", self.namespace);
        // Nobody else writes these refs, so a lock on one was left by a git that was killed.
        std::fs::remove_file(self.archive.dir.join(format!("{name}.lock"))).ok();
        self.run(&["update-ref", &name, &snapshot.0], b"")
            .map_err(|error| SnapshotError::Keep(error.into()))?;
        Ok(())
    }

    fn list(&self, group: &str) -> Result<BTreeMap<String, SnapshotId>> {
        let format = "--format=%(refname:lstrip=-1) %(objectname)";
        let output =
            self.run(&["for-each-ref", format, &format!("{}/{group}/", self.namespace)], b"")?;
        let output = String::from_utf8_lossy(&output);
        let pairs = output.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.map(|(name, id)| (name.into(), SnapshotId(id.into()))).collect())
    }
}

/// Any text as one part of a ref's name.
fn escape(label: &str) -> String {
    let mut name = String::new();
    for c in label.chars() {
        if c.is_ascii() && !c.is_ascii_alphanumeric() && !"-_".contains(c) {
            name += &format!("%{:02X}", u32::from(c));
        } else {
            name.push(c);
        }
    }
    name
}

fn unescape(name: &str) -> String {
    let mut parts = name.split('%');
    let mut label = String::from(parts.next().unwrap_or_default());
    for (code, rest) in parts.filter_map(|part| part.split_at_checked(2)) {
        label.extend(u8::from_str_radix(code, 16).map(char::from));
        label.push_str(rest);
    }
    label
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_label_is_one_part_of_a_refs_name() {
        for (label, name) in
            [("undo-1", "undo-1"), ("../a b%", "%2E%2E%2Fa%20b%25"), ("é.lock", "é%2Elock")]
        {
            assert_eq!(escape(label), name);
            assert_eq!(unescape(name), label);
        }
    }
}
