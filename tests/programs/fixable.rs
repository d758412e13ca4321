// Layouts that each need a different fix. The tests make up samples at these variables.
#![allow(stable_features)]
#![feature(bench_black_box)]
#![allow(non_upper_case_globals)]
use std::hint::black_box;
use std::sync::atomic::AtomicU64;
use std::sync::Mutex;

#[repr(C)]
pub struct Stats {
    a: AtomicU64,
    b: AtomicU64,
}

const ZERO: Stats = Stats { a: AtomicU64::new(0), b: AtomicU64::new(0) };

#[no_mangle]
pub static slots: [Stats; 16] = [ZERO; 16];

#[repr(align(64))]
pub struct Guarded(Mutex<Stats>);

#[no_mangle]
pub static guarded: Guarded = Guarded(Mutex::new(ZERO));

fn main() {
    black_box(&guarded.0);
    black_box(&slots);
}
