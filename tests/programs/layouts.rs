// A struct with a known layout. The loop's fields lie far apart.
#![allow(dead_code)]

const COUNT: usize = 512;
const TURNS: usize = 20_000_000;

// A test puts the proposed declaration in place of the one between these marks.
// BEGIN TYPES
#[repr(C)]
struct Particle {
    mass: f64,
    label: String,
    trail: Vec<(f32, f32)>,
    parent: Option<Box<Particle>>,
    history: [u32; 30],
    alive: bool,
    notes: [u8; 70],
    charge: i32,
}
// END TYPES

struct Link {
    value: u64,
    next: Option<Box<Link>>,
}

#[inline(never)]
fn walk(list: &Option<Box<Link>>) -> u64 {
    // Or else the argument would become the pointer itself, which DWARF then does not describe.
    let mut at = std::hint::black_box(list);
    let mut total = 0;
    while let Some(link) = at {
        total += link.value;
        at = &link.next;
    }
    total
}

#[inline(never)]
fn sum(all: &[Particle]) -> f64 {
    let mut total = 0;
    for i in 0..TURNS {
        // The index waits for the last loads, or some CPUs would hide them from the timer.
        let it = &all[(i * 4 + total as usize) % COUNT];
        total += it.mass as i64 + it.alive as i64 + it.charge as i64;
    }
    total as f64
}

fn main() {
    let new = |_| Particle {
        mass: 1.0,
        label: String::new(),
        trail: Vec::new(),
        parent: None,
        history: [0; 30],
        alive: true,
        notes: [0; 70],
        charge: 1,
    };
    let all: Vec<Particle> = (0..COUNT).map(new).collect();
    println!("{}", sum(std::hint::black_box(&all)));
    let list = (0..COUNT).fold(None, |next, _| Some(Box::new(Link { value: 1, next })));
    for _ in 0..TURNS / COUNT {
        std::hint::black_box(walk(&list));
    }
}
