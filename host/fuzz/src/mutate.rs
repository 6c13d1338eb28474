//! Makes new inputs from known ones.

use super::Random;

const MAX_BYTES: usize = 8192;

/// What parsers trip over, between spaces.
const TRAPS: &str = "\0 \r\n \n \t \\ \" ' ` $ $( ${ $(( ( ) { } {{ }} [ ] [[ < << <<- > | & ; # * ? ! \
    - -- --- : , . .. / ~ = @ % ^ + \u{feff} é 世 \u{1f600} \u{202e} 0 -1 255 4294967296 \
    18446744073709551615 99999999999999999999 1e999 \\u \\x \\c";

pub fn one_of(corpus: &[Vec<u8>], random: &mut Random) -> Vec<u8> {
    let mut input = random.pick(corpus).clone();
    for _ in 0..=random.below(3) {
        let range = range_in(&input, random);
        let kept = &input[range.clone()];
        let replacement = match random.below(8) {
            0 => Vec::new(),
            1 => kept.repeat(*random.pick(&[2, 3, 70])),
            2 => vec![random.below(256) as u8],
            3 => {
                input.truncate(range.start);
                continue;
            }
            4 | 5 => {
                let trap = random.pick(&Vec::from_iter(TRAPS.split(' '))).as_bytes();
                [trap, &kept[..random.below(2) * kept.len()]].concat()
            }
            _ => {
                let other = random.pick(corpus);
                other[range_in(other, random)].to_vec()
            }
        };
        input.splice(range, replacement);
    }
    input.truncate(MAX_BYTES);
    input
}

fn range_in(bytes: &[u8], random: &mut Random) -> std::ops::Range<usize> {
    let start = random.below(bytes.len() + 1);
    let longest = *random.pick(&[2, 8, 64]);
    start..(start + random.below(longest)).min(bytes.len())
}
