// Data inside enums and the standard library's holders. See hammer.h.
#![allow(stable_features, dead_code)]
#![feature(bench_black_box, once_cell)]
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

mod hammer;
use hammer::{batches, ROUNDS};

#[derive(Default)]
struct Stats {
    hits: AtomicU64,
    misses: AtomicU64,
}

enum State {
    Idle,
    Running { done: AtomicU64, left: AtomicU64 },
}

struct App {
    stats: Option<Stats>,
    state: State,
    late: OnceLock<Box<Stats>>,
    shards: Arc<[Stats]>,
}

#[inline(never)]
fn serve(app: &App) {
    for () in batches() {
        for _ in 0..ROUNDS {
            if let Some(stats) = &app.stats {
                stats.misses.fetch_add(1, Relaxed); /* (App).stats.misses in [heap] */
            }
        }
    }
    for () in batches() {
        for _ in 0..ROUNDS {
            if let State::Running { left, .. } = &app.state {
                left.fetch_add(1, Relaxed); /* (App).state.Running.left in [heap] */
            }
        }
    }
    for () in batches() {
        for _ in 0..ROUNDS {
            app.late.get().unwrap().hits.fetch_add(1, Relaxed); /* (Stats).hits in [heap] */
        }
    }
    for () in batches() {
        for _ in 0..ROUNDS {
            app.shards[black_box(1)].misses.fetch_add(1, Relaxed); /* (Stats).misses in [heap] */
        }
    }
}

fn main() {
    let app = Box::new(App {
        stats: Some(Stats::default()),
        state: State::Running { done: 0.into(), left: 0.into() },
        late: OnceLock::new(),
        shards: Arc::from(vec![Stats::default(), Stats::default()]),
    });
    app.late.get_or_init(Box::default);
    serve(black_box(&app));
}
