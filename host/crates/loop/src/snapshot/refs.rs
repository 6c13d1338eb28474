//! The archive's refs, which say what is kept. Whoever writes one holds the task's lock.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::{Repository, SnapshotId};

impl Repository {
    /// Keeps a tree for as long as its task is the latest.
    pub fn keep(&self, tree: &SnapshotId) -> Result<()> {
        self.point(&format!("task/{tree}"), tree)
    }

    /// Lets go of the trees of earlier tasks.
    pub fn keep_only(&self, trees: &BTreeSet<&SnapshotId>) -> Result<()> {
        let kept = self.list("task")?;
        let unwanted = kept.iter().filter(|(_, tree)| !trees.contains(tree));
        let namespace = &self.namespace;
        let orders: Vec<_> =
            unwanted.map(|(name, _)| format!("delete {namespace}/task/{name}\n")).collect();
        if !orders.is_empty() {
            self.run(&["update-ref", "--stdin"], orders.concat().as_bytes())?;
            // What is newer may be a snapshot that another checkout is about to keep.
            self.run(&["-c", "gc.packRefs=false", "gc", "--quiet", "--prune=1.day.ago"], b"")?;
        }
        Ok(())
    }

    pub fn label(&self, label: &str, tree: &SnapshotId) -> Result<()> {
        self.point(&format!("labels/{}", escape(label)), tree)
    }

    pub fn labels(&self) -> Result<BTreeMap<String, SnapshotId>> {
        Ok(self.list("labels")?.into_iter().map(|(name, tree)| (unescape(&name), tree)).collect())
    }

    /// `STEM-N`, after the highest that there is.
    pub fn fresh_label(&self, stem: &str) -> Result<String> {
        let number = |label: String| label.strip_prefix(stem)?.strip_prefix('-')?.parse().ok();
        let highest: Option<u32> = self.labels()?.into_keys().filter_map(number).max();
        Ok(format!("{stem}-{}", highest.map_or(1, |highest| u64::from(highest) + 1)))
    }

    fn point(&self, name: &str, tree: &SnapshotId) -> Result<()> {
        let name = format!("{}/{name}", self.namespace);
        // Nobody else writes these refs, so a lock on one was left by a git that was killed.
        std::fs::remove_file(self.archive.dir.join(format!("{name}.lock"))).ok();
        self.run(&["update-ref", &name, &tree.0], b"").map(drop).context("cannot keep a snapshot")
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
    let spell = |c: char| match c.is_ascii() && !c.is_ascii_alphanumeric() && !"-_".contains(c) {
        true => format!("%{:02X}", u32::from(c)),
        false => c.into(),
    };
    label.chars().map(spell).collect()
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
