// Sharing inside functions that are handed a reference. It runs until it is killed.
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, RwLock};

#[derive(Default)]
#[repr(align(64))]
struct Stats {
    hits: AtomicU64,
    misses: AtomicU64,
}

#[derive(Default)]
struct Entry {
    uses: AtomicU64,
}

#[inline(never)]
fn add(counter: &AtomicU64) {
    counter.fetch_add(1, Relaxed);
}

fn repeat_both(first: impl Fn(), second: impl Fn() + Send) {
    std::thread::scope(|scope| {
        scope.spawn(move || loop {
            second()
        });
        loop {
            first()
        }
    })
}

fn main() {
    match &*std::env::args().nth(1).unwrap() {
        "members" => {
            let stats = Arc::new(Stats::default());
            repeat_both(|| add(&stats.hits), || add(&stats.misses))
        }
        "lock" => {
            let limit = Arc::new(RwLock::new(1u64));
            let read = || assert!(*limit.read().unwrap() > 0);
            repeat_both(read, read)
        }
        _ => {
            let map: BTreeMap<usize, Entry> = (0..3).map(|key| (key, Entry::default())).collect();
            let line = |key| &map[&key] as *const Entry as usize / 64;
            let low = usize::from(line(0) != line(1));
            let count = |key| {
                map[&key].uses.fetch_add(1, Relaxed);
            };
            repeat_both(|| count(low), || count(low + 1))
        }
    }
}
