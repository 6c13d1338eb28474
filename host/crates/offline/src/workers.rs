//! The threads among which a scan or a replay shares its files.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// How many workers are of use for so many jobs.
pub(crate) fn count_for(jobs: usize) -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(jobs)
}

/// Gives each worker a thread, on which it takes the next job until none is left. Returns the
/// workers with what they have gathered, or the panic of one.
pub(crate) fn run<Worker: Send, Job: Sync>(
    workers: Vec<Worker>,
    jobs: &[Job],
    work: &(dyn Fn(&mut Worker, &Job) + Sync),
) -> thread::Result<Vec<Worker>> {
    tracing::debug!(workers = workers.len(), jobs = jobs.len(), "starting workers");
    let next_job = &AtomicUsize::new(0);
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for mut worker in workers {
            threads.push(scope.spawn(move || {
                while let Some(job) = jobs.get(next_job.fetch_add(1, Ordering::Relaxed)) {
                    work(&mut worker, job);
                }
                worker
            }));
        }
        // All are joined first: the scope would itself panic for a failed thread that was not.
        let endings: Vec<_> = threads.into_iter().map(|thread| thread.join()).collect();
        endings.into_iter().collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_job_is_done_once() {
        let jobs = Vec::from_iter(0..1000);
        let workers = run(vec![Vec::new(); 3], &jobs, &|done, job| done.push(*job)).unwrap();
        let mut done = workers.concat();
        done.sort_unstable();
        assert_eq!(done, jobs);
    }

    #[test]
    fn a_panic_is_returned_even_if_every_worker_has_one() {
        assert!(run(vec![(); 2], &[1, 2], &|(), _| panic!("as intended")).is_err());
    }

    #[test]
    fn there_are_no_more_workers_than_jobs() {
        assert_eq!([count_for(0), count_for(1)], [0, 1]);
    }
}
