// Functions with identical code and different types. It runs until it is killed.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Default)]
#[repr(C, align(64))]
struct Disk {
    reads: AtomicU64,
    writes: AtomicU64,
}

#[derive(Default)]
#[repr(C, align(64))]
struct Net {
    sent: AtomicU64,
    received: AtomicU64,
}

macro_rules! count {
    ($name:ident, $type:ty, $member:ident) => {
        #[inline(never)]
        fn $name(data: &$type) {
            for _ in 0..1000 {
                data.$member.fetch_add(1, Relaxed);
            }
        }
    };
}

count!(disk_read, Disk, reads);
count!(disk_write, Disk, writes);
count!(net_send, Net, sent);
count!(net_receive, Net, received);

fn main() {
    let disk: &Disk = Box::leak(Box::default());
    let net: &Net = Box::leak(Box::default());
    let uses_disk = std::env::args().any(|word| word == "disk");
    std::thread::spawn(move || {
        while uses_disk {
            disk_read(disk);
        }
        loop {
            net_send(net);
        }
    });
    while uses_disk {
        disk_write(disk);
    }
    loop {
        net_receive(net);
    }
}
