// Two threads meet in a std::map's nodes or, with an argument, in the locale that streams copy.
#include <atomic>
#include <locale>
#include <map>
#include <sstream>
#include <thread>

int main(int argc, char **)
{
    std::locale::global(std::locale(std::locale(), new std::numpunct<char>));
    std::map<int, std::atomic<long>> counts;
    for (int key = 0; key < 3; key++)
        counts[key] = 0;
    auto work = [&](int key) {
        for (long i = 0; i < 30000000000; i++)
            argc > 1 ? (void)(std::ostringstream() << i) : (void)counts.find(key)->second++;
    };
    std::thread other(work, 0);
    work(1);
    other.join();
}
