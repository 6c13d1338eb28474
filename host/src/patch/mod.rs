//! Reads the `apply_patch` envelope.
//!
//! The reader accepts more than the tool does: a patch that fails halfway may already have changed
//! files, so a guard wants every file that can be made out.

#[cfg(test)]
mod tests;

/// The files that a patch changes, in its own order. A path may recur.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Patch {
    pub files: Vec<FilePatch>,
    /// Some of the text was not a well-formed patch, so `files` may not be the whole story.
    pub unreadable: bool,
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
    pub lines: Vec<Line>,
    /// Pinned by `*** End of File`.
    pub at_end_of_file: bool,
}

/// One line of a chunk, without its prefix or line end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Line {
    Added(String),
    Removed(String),
    Context(String),
}

impl Patch {
    /// The `+` lines of every file, each ending in LF.
    pub fn added_text(&self) -> String {
        self.files.iter().map(FilePatch::added_text).collect()
    }
}

impl FilePatch {
    /// The `+` lines, each ending in LF.
    pub fn added_text(&self) -> String {
        self.text_of(|line| match line {
            Line::Added(text) => Some(text),
            _ => None,
        })
    }

    /// The `-` lines, each ending in LF.
    pub fn removed_text(&self) -> String {
        self.text_of(|line| match line {
            Line::Removed(text) => Some(text),
            _ => None,
        })
    }

    fn text_of(&self, select: fn(&Line) -> Option<&String>) -> String {
        let lines = self.chunks.iter().flat_map(|chunk| &chunk.lines);
        let selected = lines.filter_map(select);
        selected.flat_map(|text| [text, "\n"]).collect()
    }

    fn is_update(&self) -> bool {
        matches!(self.operation, Operation::Update | Operation::Move { .. })
    }

    /// Takes one line of the body, and says whether it belongs there.
    fn read(&mut self, line: &str) -> bool {
        if self.is_update() && self.read_marker(line.trim_end()) {
            return true;
        }
        let change = match line.split_at_checked(1) {
            Some(("+", text)) if self.operation != Operation::Delete => Line::Added(text.into()),
            _ if !self.is_update() => return false,
            Some(("-", text)) => Line::Removed(text.into()),
            Some((" ", text)) => Line::Context(text.into()),
            _ if line.is_empty() => Line::Context(String::new()),
            _ => return false,
        };
        match self.chunks.last_mut() {
            Some(chunk) if chunk.at_end_of_file && line.is_empty() => {}
            Some(chunk) => chunk.lines.push(change),
            None => self.chunks.push(Chunk { lines: vec![change], ..Chunk::default() }),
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
    while let Some(line) = lines.next() {
        // In an update, a leading space makes a line context, whatever follows it.
        let in_update = !ended && files.last().is_some_and(FilePatch::is_update);
        let marker =
            if in_update && lines.peek().is_some() { line.trim_end() } else { line.trim() };
        well_formed &= !ended;
        if marker == "*** End Patch" {
            ended = true;
        } else if let Some(file) = header(marker) {
            files.push(file);
            ended = false;
        } else {
            well_formed &= !ended && files.last_mut().is_some_and(|file| file.read(line));
        }
    }
    let unreadable = !well_formed || !ended || files.is_empty();
    Patch { files, unreadable }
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
