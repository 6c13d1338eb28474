//! LLVM's edge counters. In a build without them, nothing ever counts as new.

#![expect(unsafe_code, reason = "the compiler hands its counters to a C function")]

use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

static START: AtomicPtr<u8> = AtomicPtr::new(std::ptr::null_mut());
static LENGTH: AtomicUsize = AtomicUsize::new(0);

#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_8bit_counters_init(start: *mut u8, end: *mut u8) {
    START.store(start, Relaxed);
    LENGTH.store(end.addr() - start.addr(), Relaxed);
}

/// For each edge, the powers of two that its count has reached.
#[derive(Default)]
pub struct Coverage {
    seen: Vec<u8>,
    latest: Vec<u8>,
}

impl Coverage {
    /// Whether anything new has happened since the last call.
    pub fn has_grown(&mut self) -> bool {
        const BLOCK: [u8; 256] = [0; 256];
        let (start, length) = (START.load(Relaxed), LENGTH.load(Relaxed));
        if length == 0 {
            return false;
        }
        self.seen.resize(length, 0);
        self.latest.resize(length, 0);
        // SAFETY: the counters are `length` static bytes, and `scripts/fuzz` runs one test at a time.
        unsafe { start.copy_to_nonoverlapping(self.latest.as_mut_ptr(), length) };
        let mut has_grown = false;
        let blocks = self.latest.chunks(BLOCK.len()).zip(self.seen.chunks_mut(BLOCK.len()));
        for (counts, seen) in blocks.filter(|(counts, _)| *counts != BLOCK) {
            for (count, seen) in counts.iter().zip(seen).filter(|(count, _)| **count > 0) {
                has_grown |= *seen & 1 << count.ilog2() == 0;
                *seen |= 1 << count.ilog2();
            }
        }
        // SAFETY: as above.
        unsafe { start.write_bytes(0, length) };
        has_grown
    }
}
