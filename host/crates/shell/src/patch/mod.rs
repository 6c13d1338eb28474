//! Reads the `apply_patch` envelope, and unified diffs.
//!
//! The reader accepts more than the tool does: a patch that fails halfway may already have changed
//! files, so a guard wants every file that can be made out.

#[cfg(test)]
mod tests;
mod unified;

pub use unified::Unified;

/// Each file and chunk costs far more memory than its line of text.
pub const MAX_PARTS: usize = 100_000;

/// The files that a patch changes, in its own order. A path may recur.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Patch {
    pub files: Vec<FilePatch>,
    /// Some of the text was not a well-formed patch, so `files` may not be the whole story.
    pub unreadable: bool,
    /// Reading stopped at [`MAX_PARTS`].
    pub is_cut: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FilePatch {
    pub operation: Operation,
    /// As written; for a move, the source.
    pub path: String,
    /// An added file has at most one chunk, a deleted file none.
    pub chunks: Vec<Chunk>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Operation {
    /// Creates the file, or silently overwrites it.
    Add,
    Update,
    Delete,
    /// Updates the file and renames it, overwriting the destination.
    Move {
        to: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Chunk {
    /// The source line named after `@@`.
    pub anchor: Option<String>,
    /// Each line with its prefix and a line feed.
    body: String,
    /// Pinned by `*** End of File`.
    pub at_end_of_file: bool,
}

/// One line of a chunk, without its prefix or line end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Line<'a> {
    Added(&'a str),
    Removed(&'a str),
    Context(&'a str),
}

impl Chunk {
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.body.split_terminator('\n').map(|line| match line.split_at_checked(1) {
            Some(("+", text)) => Line::Added(text),
            Some(("-", text)) => Line::Removed(text),
            Some((_, text)) => Line::Context(text),
            None => Line::Context(""),
        })
    }
}

impl FilePatch {
    /// The `+` lines, each ending in LF.
    pub fn added_text(&self) -> String {
        self.text_after('+')
    }

    /// The `-` lines, each ending in LF.
    pub fn removed_text(&self) -> String {
        self.text_after('-')
    }

    fn text_after(&self, prefix: char) -> String {
        let lines = self.chunks.iter().flat_map(|chunk| chunk.body.split_inclusive('\n'));
        lines.filter_map(|line| line.strip_prefix(prefix)).collect()
    }

    fn is_update(&self) -> bool {
        matches!(self.operation, Operation::Update | Operation::Move { .. })
    }

    /// Takes one line of the body, and says whether it belongs there.
    fn read(&mut self, line: &str) -> bool {
        if self.is_update() && self.read_marker(line.trim_end()) {
            return true;
        }
        let belongs = match line.bytes().next() {
            Some(b'+') => self.operation != Operation::Delete,
            Some(b'-' | b' ') | None => self.is_update(),
            _ => false,
        };
        if !belongs {
            return false;
        }
        match self.chunks.last_mut() {
            Some(chunk) if chunk.at_end_of_file && line.is_empty() => {}
            Some(chunk) => chunk.body.extend([line, "\n"]),
            None => self.chunks = vec![Chunk { body: format!("{line}\n"), ..Chunk::default() }],
        }
        true
    }

    fn read_marker(&mut self, line: &str) -> bool {
        if let Some(to) = line.strip_prefix("*** Move to: ")
            && self.operation == Operation::Update
        {
            self.operation = Operation::Move { to: to.into() };
        } else if line == "@@" || line.starts_with("@@ ") {
            self.chunks.push(Chunk {
                anchor: line.strip_prefix("@@ ").map(String::from),
                ..Chunk::default()
            });
        } else if line == "*** End of File"
            && let Some(chunk) = self.chunks.last_mut()
        {
            chunk.at_end_of_file = true;
        } else {
            return false;
        }
        true
    }
}

/// Reads as much of `text` as is a patch.
pub fn parse(text: &str) -> Patch {
    let mut lines = without_heredoc(text.trim()).lines().peekable();
    let begun = lines.next_if(|line| line.trim() == "*** Begin Patch");
    lines.next_if(|line| line.trim().starts_with("*** Environment ID: "));

    let mut files: Vec<FilePatch> = Vec::new();
    let mut well_formed = begun.is_some();
    let mut ended = false;
    let mut parts = 0;
    while let Some(line) = lines.next() {
        // In an update, a leading space makes a line context, whatever follows it.
        let in_update = !ended && files.last().is_some_and(FilePatch::is_update);
        let marker =
            if in_update && lines.peek().is_some() { line.trim_end() } else { line.trim() };
        well_formed &= !ended;
        let file = header(marker);
        parts += usize::from(file.is_some() || line.starts_with("@@"));
        if parts > MAX_PARTS {
            return Patch { files, unreadable: true, is_cut: true };
        }
        if marker == "*** End Patch" {
            ended = true;
        } else if let Some(file) = file {
            files.push(file);
            ended = false;
        } else {
            well_formed &= !ended && files.last_mut().is_some_and(|file| file.read(line));
        }
    }
    let unreadable = !well_formed || !ended || files.is_empty();
    Patch { files, unreadable, is_cut: false }
}

/// The `+` lines of a patch of any size, each ending in LF.
pub fn added_text(text: &str) -> String {
    text.lines().filter_map(|line| line.strip_prefix('+')).flat_map(|line| [line, "\n"]).collect()
}

fn header(line: &str) -> Option<FilePatch> {
    let (verb, path) = line.strip_prefix("*** ")?.split_once(" File: ")?;
    let operation = match verb {
        "Add" => Operation::Add,
        "Update" => Operation::Update,
        "Delete" => Operation::Delete,
        _ => return None,
    };
    Some(FilePatch { operation, path: path.into(), chunks: Vec::new() })
}

/// Models sometimes wrap the argument in heredoc syntax that no shell will see.
fn without_heredoc(text: &str) -> &str {
    if let Some((first, rest)) = text.split_once('\n')
        && matches!(first.trim_end(), "<<EOF" | "<<'EOF'" | "<<\"EOF\"")
        && let Some((body, last)) = rest.rsplit_once('\n')
        && last.ends_with("EOF")
    {
        return body.trim();
    }
    text
}
