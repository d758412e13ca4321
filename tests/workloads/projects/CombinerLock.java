// False sharing between a spin lock and the head of a list: a pool's combiner keeps taking
// the lock, while a monitor only walks the list. The fix moves the lock word away.
// After Stormpot, https://github.com/chrisvest/stormpot/issues/12
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

public class CombinerLock {
    static final int WORK = 22_000_000;
    static final int THREADS = 2;
    static final AtomicIntegerFieldUpdater<CombinerLock> LOCK =
        AtomicIntegerFieldUpdater.newUpdater(CombinerLock.class, "lock");

    record Request(int deadline, Request next) {}

    int unused; // so that the next two share eight bytes, wherever the object lies
    volatile int lock;
    volatile Request published;

    long combine() {
        long slot = 1;
        for (int pass = 0; pass < WORK; pass++) {
            while (!LOCK.compareAndSet(this, 0, 1))
                Thread.onSpinWait();
            for (int i = 0; i < 4; i++)
                slot = (slot ^ slot >>> 17) * 0x2545f4914f6cdd1dL;
            lock = 0;
        }
        return slot;
    }

    long countOverdue() {
        long overdue = 0;
        for (int now = 0; now < 3 * WORK; now++)
            for (Request request = published; request != null; request = request.next())
                if (request.deadline() < (now & 1023))
                    overdue++;
        return overdue;
    }

    public static void main(String[] args) throws Exception {
        boolean fixed = args.length > 0 && args[0].equals("fixed");
        // With the fix, the lock is that of a holder in the middle of objects that nobody uses.
        CombinerLock[] holders = new CombinerLock[64];
        for (int i = 0; i < holders.length; i++)
            holders[i] = new CombinerLock();
        CombinerLock list = holders[16], lock = fixed ? holders[48] : list;
        for (int i = 0; i < 6; i++)
            list.published = new Request(i * 150, list.published);
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        List<Future<Long>> results = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int id = i;
            results.add(pool.submit(() -> id == 0 ? lock.combine() : list.countOverdue()));
        }
        long total = 0;
        for (Future<Long> result : results)
            total += result.get();
        pool.shutdown();
        System.out.println(total);
    }
}
