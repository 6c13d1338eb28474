//! Finds random strings, and tells secrets from the public ones by what stands before them.

use crate::randomness::{is_hex, is_random};

/// Words that introduce a random string which is no secret.
const PUBLIC: &str = "sha1 sha224 sha256 sha384 sha512 md5 blake h1: hash integrity checksum \
    digest fingerprint etag nonce public pubkey ssh- ;base64,";
const SECRET: &str = "secret token passw apikey api_key api-key _key -key auth bearer credential";
/// How far back a label is looked for.
const LABEL_BYTES: usize = 32;

pub fn secrets(text: &str, min_length: usize) -> impl Iterator<Item = &str> {
    let lines = without_public_blocks(text);
    lines.flat_map(move |line| {
        let candidates = runs(line).filter(move |(_, run)| run.len() >= min_length);
        let is_wanted = |&(at, run): &(usize, &str)| {
            let (before, after) = (&line[..at], &line[at + run.len()..]);
            !is_name_in_code(before, after) && is_secret(before, run)
        };
        candidates.filter(is_wanted).map(|(_, run)| run)
    })
}

/// Certificates, public keys and signatures are armoured as private keys are.
fn without_public_blocks(text: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    text.lines().filter(move |line| {
        let opens = line.contains("-----BEGIN ") && !line.contains("PRIVATE");
        let is_public = is_inside || opens;
        is_inside = is_public && !line.contains("-----END ");
        !is_public
    })
}

/// The runs of base64 characters, with their offsets. The `n` of `\n` starts none.
fn runs(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_outside = |c: char| !c.is_ascii_alphanumeric() && !"+/_-".contains(c);
    line.split(is_outside).map(move |run| {
        let at = run.as_ptr().addr() - line.as_ptr().addr();
        let escaped = usize::from(line[..at].ends_with('\\') && run.starts_with(['n', 'r', 't']));
        (at + escaped, &run[escaped..])
    })
}

fn is_name_in_code(before: &str, after: &str) -> bool {
    before.ends_with("::") || ["(", ": ", "::", " = "].iter().any(|next| after.starts_with(next))
}

fn is_secret(before: &str, run: &str) -> bool {
    if is_uuid(run) || !is_random(run) {
        return false;
    }
    let near = before[before.floor_char_boundary(before.len().saturating_sub(LABEL_BYTES))..]
        .to_ascii_lowercase();
    let last_of = |labels: &str| labels.split(' ').filter_map(|label| near.rfind(label)).max();
    let names_its_digest = ["sha1-", "sha256-", "sha384-", "sha512-"].map(|s| run.starts_with(s));
    if names_its_digest.contains(&true) || last_of(PUBLIC) > last_of(SECRET) {
        return false;
    }
    let is_assigned = near.ends_with(['=', ':', ' ', '\t', '"', '\'', '`']);
    let is_labelled = is_assigned && last_of(SECRET).is_some();
    // Nothing in a hex string tells a key from a commit or a checksum.
    is_labelled || !(is_hex(run) || is_path(before, run))
}

fn is_uuid(run: &str) -> bool {
    run.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && is_hex(run)
}

/// Also the path of a URL, though not its query or password.
fn is_path(before: &str, run: &str) -> bool {
    let is_host_and_path = before.ends_with('.') && run.contains('/');
    run.starts_with('/') || is_host_and_path
}
