// Two threads meet in a channel.
fn main() {
    let (sender, receiver) = std::sync::mpsc::sync_channel(1024);
    std::thread::spawn(move || (0..30_000_000_000u64).try_for_each(|n| sender.send(n)));
    println!("{}", receiver.iter().fold(0, u64::wrapping_add));
}
