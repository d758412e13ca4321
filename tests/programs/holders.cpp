// Data inside the standard library's holders. See hammer.h.
#include "hammer.h"

#include <memory>
#include <optional>
#include <variant>

struct Stats {
    long hits, misses;
};

struct Limits {
    long low, high, step;
};

struct Server {
    std::optional<Stats> stats = Stats{};
    std::variant<Stats, Limits> state = Limits{};
    std::optional<std::unique_ptr<Limits>> late = std::make_unique<Limits>();
    std::unique_ptr<long[]> slots = std::make_unique<long[]>(2);
    volatile int slot = 1;

    APART void serve()
    {
        HAMMER(stats->misses);                /* (Server).stats.misses in [heap] */
        HAMMER(std::get<Limits>(state).step); /* (Server).state.step in [heap] */
        HAMMER(std::get<Limits>(state).high); /* (Server).state in [heap] */
        HAMMER((*late)->high);                /* (Limits).high in [heap] */
        HAMMER(slots[slot]);                  /* (Server).slots[*] in [heap] */
    }
};

int main()
{
    std::make_unique<Server>()->serve();
}
