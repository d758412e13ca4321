// Two threads fight for the lock of one object until they are killed.
public class Locked {
  long balance;

  synchronized void add() {
    balance++;
  }

  public static void main(String[] args) {
    Locked account = new Locked();
    Runnable work = () -> {
      while (true) account.add();
    };
    new Thread(work).start();
    work.run();
  }
}
