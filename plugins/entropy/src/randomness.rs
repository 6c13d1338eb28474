//! Whether a string was drawn at random. At a key's length, entropy alone cannot say: a long
//! identifier has as much. So the string must also not read as words, nor count upwards.

/// Names break at a separator more often than this.
const SHORTEST_PIECE: usize = 14;
const MIN_BITS: f32 = 3.5;
const MIN_HEX_BITS: f32 = 3.0;
const MAX_SHARE_IN_WORDS: f32 = 0.45;
const MAX_SHARE_IN_SEQUENCE: f32 = 0.3;

pub fn is_random(run: &str) -> bool {
    let piece = longest_piece(run);
    if piece.len() < SHORTEST_PIECE || share_in_sequence(run) > MAX_SHARE_IN_SEQUENCE {
        return false;
    }
    if is_hex(piece) {
        return bits_per_character(piece) >= MIN_HEX_BITS;
    }
    bits_per_character(run) >= MIN_BITS
        && kinds_of_character(piece) > 1
        && share_in_words(piece) < MAX_SHARE_IN_WORDS
}

/// Whether the part of it that could be random is hexadecimal.
pub fn is_hex(run: &str) -> bool {
    let digits = longest_piece(run).trim_start_matches("0x");
    // One letter may lead, as in the output of `git describe`.
    digits.bytes().skip(1).all(|byte| byte.is_ascii_hexdigit())
}

fn longest_piece(run: &str) -> &str {
    run.split(['+', '/', '_', '-']).max_by_key(|piece| piece.len()).unwrap_or_default()
}

/// Shannon entropy.
fn bits_per_character(text: &str) -> f32 {
    let mut counts = [0_u32; 256];
    text.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
    let shares = counts.iter().filter(|&&count| count > 0).map(|&n| n as f32 / text.len() as f32);
    shares.map(|share| -share * share.log2()).sum()
}

fn kinds_of_character(text: &str) -> usize {
    let kinds = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    kinds.iter().filter(|is_kind| text.as_bytes().iter().any(is_kind)).count()
}

/// As in an alphabet, or a placeholder such as `xxxx1234`.
fn share_in_sequence(text: &str) -> f32 {
    let steps = text.as_bytes().windows(2).filter(|pair| pair[1].wrapping_sub(pair[0]) <= 1);
    steps.count() as f32 / text.len() as f32
}

fn share_in_words(piece: &str) -> f32 {
    let continues = |a: &u8, b: &u8| a.is_ascii_alphabetic() && b.is_ascii_lowercase();
    let parts = piece.as_bytes().chunk_by(continues);
    let in_words: usize = parts.filter(|part| is_word(part)).map(<[u8]>::len).sum();
    in_words as f32 / piece.len() as f32
}

/// Three or more letters that could be pronounced.
fn is_word(letters: &[u8]) -> bool {
    let is_vowel = |letter: &u8| b"aeiouy".contains(&letter.to_ascii_lowercase());
    let is_rare = |letter: &&u8| b"jqxz".contains(&letter.to_ascii_lowercase());
    letters.len() >= 3
        && letters.iter().filter(|letter| is_vowel(letter)).count() * 6 >= letters.len()
        && letters.iter().filter(is_rare).count() * 4 <= letters.len()
}
