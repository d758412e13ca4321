// False sharing in several layouts, of which the argument picks one.
use std::sync::atomic::{AtomicU64, Ordering};

#[repr(C, align(64))]
struct Stats {
    hits: AtomicU64,
    misses: AtomicU64,
}

struct Worker {
    done: AtomicU64,
}

static STATS: Stats = Stats { hits: AtomicU64::new(0), misses: AtomicU64::new(0) };

fn count(counter: &AtomicU64) {
    // Far more than a test waits for.
    for _ in 0..30_000_000_000u64 {
        counter.fetch_add(1, Ordering::Relaxed);
    }
}

#[inline(never)]
fn work(worker: &Worker) {
    count(&worker.done);
}

fn race<T: Sync>(job: fn(&T), first: &T, second: &T) {
    std::thread::scope(|scope| {
        scope.spawn(|| job(first));
        job(second);
    });
}

fn main() {
    if std::env::args().any(|word| word == "members") {
        return race(count, &STATS.hits, &STATS.misses);
    }
    let workers: Vec<_> = (0..2).map(|_| Worker { done: AtomicU64::new(0) }).collect();
    race(work, &workers[0], &workers[1]);
}
