//! What the examples need to hand a target to libFuzzer.

use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use libfuzzer_sys::Corpus;
use rustix::time::{ClockId, clock_gettime};

use crate::Target;

/// An input that spends a whole budget of the analyser costs a thousand ordinary ones. If the corpus
/// kept such inputs, their descendants would take nearly all of a run.
const MAX_KEPT_CPU_TIME: Duration = Duration::from_millis(30);

impl Target {
    /// Writes the seeds of all its checks to the directory that `FUZZ_CORPUS` names, if it is set.
    pub fn write_seeds(&self) {
        let Some(corpus) = env::var_os("FUZZ_CORPUS") else { return };
        fs::create_dir_all(&corpus).unwrap();
        for (selector, check) in (0..=u8::MAX).zip(self.checks) {
            for (number, seed) in (check.seeds)().into_iter().enumerate() {
                let path = Path::new(&corpus).join(format!("seed-{selector}-{number}"));
                fs::write(path, [vec![selector], seed].concat()).unwrap();
            }
        }
    }

    /// Runs the input, and says whether it is cheap enough to be changed further.
    pub fn fuzz(&self, input: &[u8]) -> Corpus {
        let start = cpu_time();
        self.run(input);
        if cpu_time() - start > MAX_KEPT_CPU_TIME { Corpus::Reject } else { Corpus::Keep }
    }
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap()
}
