//! Whether a string was drawn at random. At a key's length, entropy alone cannot say: a long
//! identifier has as much. So the string must also not read as words, nor count up or down.

/// Names break at a separator more often than this.
const SHORTEST_PIECE: usize = 12;
const MIN_BITS: f32 = 3.5;
const MIN_HEX_BITS: f32 = 3.0;
const MAX_SHARE_IN_WORDS: f32 = 0.42;
const MIN_SHARE_OF_SWITCHES: f32 = 0.2;
const MAX_SHARE_IN_SEQUENCE: f32 = 0.4;

pub fn is_random(run: &str) -> bool {
    let piece = longest_piece(run);
    if piece.len() < SHORTEST_PIECE || share_in_sequence(run) > MAX_SHARE_IN_SEQUENCE {
        return false;
    }
    if is_hex(piece) {
        return share_of_switches(piece) > 0.0 && bits_per_character(piece) >= MIN_HEX_BITS;
    }
    let has = |is_kind: fn(&u8) -> bool| piece.as_bytes().iter().any(is_kind);
    // With one case, nothing marks where words would start, so the digits must tell.
    let is_jumbled = match has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase) {
        true => share_in_words(run) < MAX_SHARE_IN_WORDS,
        false => share_of_switches(piece) >= MIN_SHARE_OF_SWITCHES,
    };
    is_jumbled && bits_per_character(run) >= MIN_BITS
}

/// Whether the part of it that could be random is hexadecimal.
pub fn is_hex(run: &str) -> bool {
    let piece = longest_piece(run);
    // One letter may lead, as in the output of `git describe`.
    piece.starts_with("0x") || piece.bytes().skip(1).all(|byte| byte.is_ascii_hexdigit())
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

/// Between a letter and a digit.
fn share_of_switches(piece: &str) -> f32 {
    let parts = piece.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    (parts.count() - 1) as f32 / piece.len() as f32
}

/// As in an alphabet, or a placeholder such as `xxxx1234`.
fn share_in_sequence(text: &str) -> f32 {
    let steps = text.as_bytes().windows(2).filter(|pair| pair[0].abs_diff(pair[1]) <= 1);
    steps.count() as f32 / text.len() as f32
}

fn share_in_words(run: &str) -> f32 {
    let continues = |a: &u8, b: &u8| a.is_ascii_alphabetic() && b.is_ascii_lowercase();
    let parts = run.as_bytes().chunk_by(continues);
    let in_words: usize = parts.filter(|part| is_word(part)).map(<[u8]>::len).sum();
    in_words as f32 / run.len() as f32
}

/// Three or more letters that could be pronounced.
fn is_word(letters: &[u8]) -> bool {
    let is_vowel = |letter: &u8| b"aeiouy".contains(&letter.to_ascii_lowercase());
    let is_rare = |letter: &&u8| b"jqxz".contains(&letter.to_ascii_lowercase());
    letters.len() >= 3
        && letters.iter().filter(|letter| is_vowel(letter)).count() * 6 >= letters.len()
        && letters.iter().filter(is_rare).count() * 4 <= letters.len()
}
