//! Which commands read the output of which.

/// Each pipe of a script, by the number that its commands know it by.
#[derive(Debug, Clone, Default)]
pub(crate) struct Pipes(Vec<Pipe>);

#[derive(Debug, Clone)]
struct Pipe {
    readers: Vec<usize>,
    /// Where their own output goes.
    next: Option<usize>,
}

impl Pipes {
    /// Opens `count` pipes in a row, of which the last leads on to `end`, and returns the first.
    pub(crate) fn open(&mut self, count: usize, end: Option<usize>) -> usize {
        let first = self.0.len();
        for next in (first + 1..).take(count) {
            let next = if next < first + count { Some(next) } else { end };
            self.0.push(Pipe { readers: Vec::new(), next });
        }
        first
    }

    pub(crate) fn add_reader(&mut self, pipe: usize, command: usize) {
        self.0[pipe].readers.push(command);
    }

    /// The commands that what is written to this pipe can reach.
    pub(crate) fn readers(&self, pipe: usize) -> impl Iterator<Item = usize> {
        let pipes = std::iter::successors(self.0.get(pipe), |pipe| self.0.get(pipe.next?));
        pipes.flat_map(|pipe| pipe.readers.iter().copied())
    }
}
