// Two threads meet in a channel. Neither sleeps, or they might only take turns.
fn main() {
    let (sender, receiver) = std::sync::mpsc::sync_channel(1024);
    std::thread::spawn(move || loop {
        let _ = sender.try_send(1u64);
    });
    let mut sum = 0;
    while sum < 30_000_000_000 {
        sum += receiver.try_recv().unwrap_or(0);
    }
}
