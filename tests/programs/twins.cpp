// Functions with identical code and different types. It runs until it is killed.
#include <atomic>
#include <string>
#include <thread>

struct alignas(64) Disk {
    std::atomic<long> reads, writes;
};

// It is the larger, and would win if nothing but size counted.
struct alignas(64) Net {
    std::atomic<long> sent, received;
    char buffer[100];
};

#define COUNT(name, Type, member)                                                                  \
    static __attribute__((noinline)) void name(Type *data)                                         \
    {                                                                                              \
        for (int i = 0; i < 1000; i++)                                                             \
            data->member++;                                                                        \
    }

COUNT(disk_read, Disk, reads)
COUNT(disk_write, Disk, writes)
COUNT(net_send, Net, sent)
COUNT(net_receive, Net, received)

int main(int, char **argv)
{
    Disk *disk = new Disk{};
    Net *net = new Net{};
    bool uses_disk = argv[1] == std::string("disk");
    std::thread other([=] {
        while (uses_disk)
            disk_read(disk);
        for (;;)
            net_send(net);
    });
    while (uses_disk)
        disk_write(disk);
    for (;;)
        net_receive(net);
}
