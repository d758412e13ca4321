// Layouts that each need a different fix. The tests make up samples at these variables.
#include <atomic>
#include <bitset>
#include <tuple>

struct Stats {
    std::atomic<long> a;
    std::atomic<long> b;
};

struct Schema {
    std::atomic<int> refs_;
};

alignas(64) Schema schema;
alignas(64) Stats stats;
alignas(64) Stats slots[4];
using Pair = std::tuple<long, long>;
alignas(64) Pair pairs[4];
alignas(64) std::atomic<long> counts[8];
alignas(64) std::bitset<512> seen;

int main()
{
}
