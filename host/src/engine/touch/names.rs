//! Many names in one text, so that finding those which a rule could match is one fast search.

#[derive(Default)]
pub struct Names {
    /// Each name, and a zero.
    text: String,
    starts: Vec<usize>,
}

impl Names {
    pub fn push(&mut self, name: &str) {
        self.starts.push(self.text.len());
        self.text.extend([name, "\0"]);
    }

    pub fn get(&self, at: usize) -> &str {
        let end = self.starts.get(at + 1).copied().unwrap_or(self.text.len());
        &self.text[self.starts[at]..end - 1]
    }

    /// The positions of the names that contain one of the needles, in order.
    pub fn containing<'a>(&self, needles: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
        let mut found = Vec::new();
        for needle in needles {
            let offsets = memchr::memmem::find_iter(self.text.as_bytes(), needle);
            found.extend(
                offsets.map(|offset| self.starts.partition_point(|start| *start <= offset) - 1),
            );
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
