//! What a `sed -i` script puts into a file.

mod parse;
mod pattern;

pub(crate) use parse::leading_substitutions;
use parse::{Action, Address, Instruction};
use pattern::Pattern;

use crate::limits::MAX_DERIVED_BYTES;
use crate::word::Word;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SedScript {
    text: String,
    /// The text alone decides the result: nothing is unresolved, and no option changes its meaning.
    is_whole: bool,
}

impl SedScript {
    pub(super) fn new(text: &Word, is_whole: bool) -> Self {
        Self { text: text.text().into(), is_whole: is_whole && text.is_literal() }
    }

    /// The text of each `s`, `a`, `i` and `c` command, ending in LF. What `&` and `\1` would
    /// repeat is left out.
    pub fn added_text(&self) -> String {
        let (instructions, _) = parse::script(&self.text);
        let texts = instructions.into_iter().filter_map(|instruction| match instruction.action {
            Action::Substitute { replacement, .. } => Some(replacement.concat()),
            Action::Append(text) | Action::Insert(text) | Action::Change(text) => Some(text),
            Action::Delete => None,
        });
        let lines = texts.filter(|text| !text.is_empty());
        lines.map(|text| text + "\n").collect()
    }

    /// The file after the edit, if the script is simple enough to be sure: `s`, `a`, `i`, `c` and
    /// `d`, on every line or at one address, with no more regex than `^`, `$`, `.` and an outer `.*`.
    pub fn apply(&self, old: &str) -> Option<String> {
        let (instructions, understood) = parse::script(&self.text);
        let compiled = instructions.iter().map(CompiledInstruction::compile);
        let compiled = compiled.collect::<Option<Vec<_>>>()?;
        if !understood || !self.is_whole {
            return None;
        }
        let mut new = String::new();
        let mut fuel = MAX_DERIVED_BYTES;
        let mut lines = (1..).zip(old.split_terminator('\n')).peekable();
        while let Some((number, line)) = lines.next() {
            let is_last = lines.peek().is_none();
            let ending = if is_last && !old.ends_with('\n') { "" } else { "\n" };
            let mut cycle = Cycle { line: Some(line.into()), ..Cycle::default() };
            for instruction in &compiled {
                cycle.run(instruction, number, is_last, &mut fuel)?;
            }
            cycle.print(ending, &mut new);
        }
        Some(new)
    }
}

struct CompiledInstruction<'a> {
    instruction: &'a Instruction,
    address: Option<Pattern>,
    search: Option<Pattern>,
}

impl<'a> CompiledInstruction<'a> {
    fn compile(instruction: &'a Instruction) -> Option<Self> {
        let address = match &instruction.address {
            Address::Matching(pattern) => Some(Pattern::compile(pattern)?),
            _ => None,
        };
        let search = match &instruction.action {
            Action::Substitute { pattern, .. } => Some(Pattern::compile(pattern)?),
            _ => None,
        };
        Some(Self { instruction, address, search })
    }
}

/// The work on one line.
#[derive(Default)]
struct Cycle {
    before: String,
    /// Nothing once it is deleted.
    line: Option<String>,
    after: String,
}

impl Cycle {
    /// Fails when `fuel` runs out.
    fn run(
        &mut self,
        compiled: &CompiledInstruction<'_>,
        number: usize,
        last: bool,
        fuel: &mut usize,
    ) -> Option<()> {
        *fuel = fuel.checked_sub(1 + self.line.as_deref().unwrap_or("").len())?;
        let Some(line) = &self.line else {
            return Some(());
        };
        let selected = match compiled.instruction.address {
            Address::Every => true,
            Address::Line(wanted) => number == wanted,
            Address::Last => last,
            Address::Matching(_) => compiled.address.as_ref()?.find(line, 0).is_some(),
        };
        match &compiled.instruction.action {
            _ if !selected => {}
            Action::Delete => self.line = None,
            Action::Append(text) => push_line(&mut self.after, text, fuel)?,
            Action::Insert(text) => push_line(&mut self.before, text, fuel)?,
            Action::Change(text) => {
                push_line(&mut self.before, text, fuel)?;
                self.line = None;
            }
            Action::Substitute { replacement, global, .. } => {
                let search = compiled.search.as_ref()?;
                self.line = Some(search.replace(line, replacement, *global, fuel)?);
            }
        }
        Some(())
    }

    fn print(self, ending: &str, output: &mut String) {
        output.push_str(&self.before);
        if let Some(line) = self.line {
            output.push_str(&line);
            output.push_str(if self.after.is_empty() { ending } else { "\n" });
        }
        output.push_str(&self.after);
    }
}

fn push_line(output: &mut String, text: &str, fuel: &mut usize) -> Option<()> {
    *fuel = fuel.checked_sub(text.len())?;
    output.extend([text, "\n"]);
    Some(())
}
