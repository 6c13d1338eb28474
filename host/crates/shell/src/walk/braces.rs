//! Brace expansion: `a{b,c}` and `{1..3}`.

use std::borrow::Cow;
use std::rc::Rc;

use super::fields::{Evaluated, Piece, Substitution};
use crate::NumberRange;
use crate::limits::{Budget, MAX_SPELLED_NUMBERS, MAX_UNEVEN_NUMBERS, Work};
use crate::word::FORGOTTEN;

/// What the limits count for a piece, on top of its text.
const PIECE_OVERHEAD: usize = 8;

/// Appends the words that `word` stands for, and says whether the budget covered them all. What it
/// did not cover is appended unexpanded. The word is gone through `rounds` times.
pub(super) fn expand<'a>(
    word: Evaluated<'a>,
    rounds: usize,
    budget: &mut Budget,
    into: &mut Vec<Evaluated<'a>>,
) -> bool {
    if !word.splits || !word.pieces.iter().any(has_brace) {
        into.push(word);
        return true;
    }
    if !budget.spend(Work::Replay, size(&word.pieces)) {
        into.push(word);
        return false;
    }
    let mut complete = true;
    let mut pending = vec![(separate_punctuation(&word.pieces), rounds.max(1))];
    while let Some((pieces, times)) = pending.pop() {
        if complete && let Some(group) = first_group(&pieces, MAX_SPELLED_NUMBERS / times) {
            let (before, after) = (&pieces[..group.open], &pieces[group.close + 1..]);
            let around = size(before) + size(after);
            let costs = group.alternatives.iter().map(|middle| around + size(middle));
            complete = budget.spend(Work::Replay, costs.sum::<usize>() + pieces.len());
            if complete {
                let alternatives = group.alternatives.iter().rev();
                let times = times.saturating_mul(group.alternatives.len());
                pending
                    .extend(alternatives.map(|middle| ([before, middle, after].concat(), times)));
                continue;
            }
        }
        into.push(Evaluated { pieces, splits: true });
    }
    complete
}

fn has_brace(piece: &Piece<'_>) -> bool {
    matches!(piece, Piece::Bare(text) if text.contains('{'))
}

fn size(pieces: &[Piece<'_>]) -> usize {
    let sizes = pieces.iter().map(|piece| match piece {
        Piece::Bare(text) => text.len(),
        Piece::Quoted(text) => text.len(),
        Piece::Substituted(substitution) => substitution.source.len() + substitution.value_size(),
    });
    sizes.map(|size| size + PIECE_OVERHEAD).sum()
}

/// Gives each bare `{`, `,` and `}` a piece of its own.
fn separate_punctuation<'a>(pieces: &[Piece<'a>]) -> Vec<Piece<'a>> {
    const PUNCTUATION: [char; 3] = ['{', ',', '}'];
    let mut separated = Vec::new();
    for piece in pieces {
        let Piece::Bare(Cow::Borrowed(text)) = piece else {
            separated.push(piece.clone());
            continue;
        };
        for stretch in text.split_inclusive(PUNCTUATION) {
            let (plain, mark) = stretch.split_at(stretch.trim_end_matches(PUNCTUATION).len());
            let texts = [plain, mark].into_iter().filter(|text| !text.is_empty());
            separated.extend(texts.map(|text| Piece::Bare(text.into())));
        }
    }
    separated
}

struct Group<'a> {
    open: usize,
    close: usize,
    alternatives: Vec<Vec<Piece<'a>>>,
}

/// The leftmost pair of braces that holds a list or a sequence. More than `room` numbers stay a range.
fn first_group<'a>(pieces: &[Piece<'a>], room: usize) -> Option<Group<'a>> {
    // For each open brace, its index and those of its commas.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut leftmost: Option<Vec<usize>> = None;
    for (index, piece) in pieces.iter().enumerate() {
        let Piece::Bare(text) = piece else { continue };
        match (&**text, open.last_mut()) {
            ("{", _) => open.push(vec![index]),
            (",", Some(marks)) => marks.push(index),
            ("}", Some(_)) => {
                let mut marks = open.pop()?;
                let is_leftmost = leftmost.as_ref().is_none_or(|other| marks[0] < other[0]);
                if is_leftmost
                    && (marks.len() > 1 || sequence(&pieces[marks[0] + 1..index], 0).is_some())
                {
                    marks.push(index);
                    leftmost = Some(marks);
                }
            }
            _ => {}
        }
    }
    let marks = leftmost?;
    let alternatives = match marks[..] {
        [open, close] => sequence(&pieces[open + 1..close], room)?,
        _ => marks.windows(2).map(|pair| pieces[pair[0] + 1..pair[1]].to_vec()).collect(),
    };
    Some(Group { open: *marks.first()?, close: *marks.last()?, alternatives })
}

fn sequence<'a>(inside: &[Piece<'a>], room: usize) -> Option<Vec<Vec<Piece<'a>>>> {
    let [Piece::Bare(Cow::Borrowed(text))] = inside else {
        return None;
    };
    let (first, rest) = text.split_once("..")?;
    let (last, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = step.parse::<i32>().ok()?.unsigned_abs().max(1);
    if let (&[from], &[to]) = (first.as_bytes(), last.as_bytes())
        && from.is_ascii_alphabetic()
        && to.is_ascii_alphabetic()
    {
        let codes = steps(from.into(), to.into(), step).flat_map(u8::try_from);
        return Some(codes.map(|code| bare(char::from(code).into())).collect());
    }
    numbers(first, last, step, room)
}

fn numbers<'a>(first: &str, last: &str, step: u32, room: usize) -> Option<Vec<Vec<Piece<'a>>>> {
    let (from, to) = (first.parse::<i32>().ok()?, last.parse::<i32>().ok()?);
    let padded = [first, last].into_iter().filter(|end| end.starts_with('0'));
    let width = padded.map(str::len).max().unwrap_or(0).min(20);
    let count = (from.abs_diff(to) / step) as usize + 1;
    let (low, high) = (u32::try_from(from.min(to)), u32::try_from(from.max(to)));
    let limit = if step == 1 && low.is_ok() { room.max(1) } else { MAX_UNEVEN_NUMBERS };
    if count <= limit {
        let numbers = steps(from.into(), to.into(), step);
        return Some(numbers.map(|number| bare(format!("{number:0width$}"))).collect());
    }
    Some(vec![match (low, high) {
        (Ok(first), Ok(last)) => bare(NumberRange { first, last, width }.to_string()),
        _ => forgotten_sequence(),
    }])
}

fn bare<'a>(text: String) -> Vec<Piece<'a>> {
    vec![Piece::Bare(text.into())]
}

fn steps(from: i64, to: i64, step: u32) -> impl Iterator<Item = i64> {
    let step = i64::from(step);
    (0..=(to - from).abs() / step).map(move |count| from + count * step * (to - from).signum())
}

fn forgotten_sequence<'a>() -> Vec<Piece<'a>> {
    vec![Piece::Substituted(Rc::new(Substitution { source: FORGOTTEN, ..Substitution::default() }))]
}
