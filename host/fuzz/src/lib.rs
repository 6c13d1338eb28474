//! A mutation fuzzer for the parsers that we wrote.
//!
//! Under `cargo test` it is seeded and quick. `scripts/fuzz` builds it with coverage counters and
//! gives it time; it then keeps each input that reaches new code, and mutates that further.

mod calls;
mod coverage;
mod imports;
mod mutate;
mod packages;
mod random;
mod stored;

use std::panic::{self, AssertUnwindSafe};
use std::thread;
use std::time::{Duration, Instant};

use coverage::Coverage;
pub use random::Random;

const MAIN_STACK_BYTES: usize = 8 << 20;
/// In a long run, a small input that takes this long has found a cost that explodes.
const TOO_SLOW: Duration = Duration::from_secs(10);

/// Fails with the input, if `target` panics on one of `quick_runs` mutations of the seeds.
fn fuzz(seeds: Vec<impl Into<Vec<u8>>>, quick_runs: usize, target: impl Fn(&[u8]) + Send) {
    let corpus = seeds.into_iter().map(Into::into).collect();
    thread::scope(|scope| {
        let main_like = thread::Builder::new().stack_size(MAIN_STACK_BYTES);
        main_like.spawn_scoped(scope, || run(corpus, quick_runs, target)).unwrap();
    });
}

fn run(mut corpus: Vec<Vec<u8>>, quick_runs: usize, target: impl Fn(&[u8])) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let end = number("FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let mut random = Random(number("FUZZ_SEED").unwrap_or(1));
    let mut coverage = Coverage::default();
    let mut runs = 0;
    while end.map_or(runs < quick_runs, |end| Instant::now() < end) {
        let input = mutate::one_of(&corpus, &mut random);
        let start = Instant::now();
        let is_sound = panic::catch_unwind(AssertUnwindSafe(|| target(&input))).is_ok();
        assert!(is_sound, "the input was \"{}\"", input.escape_ascii());
        assert!(end.is_none() || start.elapsed() < TOO_SLOW, "slow: \"{}\"", input.escape_ascii());
        if coverage.has_grown() {
            corpus.push(input);
        }
        runs += 1;
    }
    println!("{runs} inputs, of which {} were kept", corpus.len());
}
