#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use style_fuzz::POSIX as TARGET;

fuzz_target!(init: TARGET.write_seeds(), |input: &[u8]| -> Corpus { TARGET.fuzz(input) });
