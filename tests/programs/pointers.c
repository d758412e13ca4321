/* Data behind pointers that are in no variable's register. A comment gives each line's name. */
#include "hammer.h"

#include <stdlib.h>

struct order {
    long id, price, quantity, spare[2];
};

struct book {
    long size;
    struct order *orders;
    long *volumes;
    struct order *cancelled;
};

struct header {
    long length, kind;
};

struct ring {
    long size, cells[];
};

struct ring *ring;
struct book *current;
long *totals;
volatile long slot = 2;

APART void through_members(struct book *book)
{
    HAMMER(book->orders[slot].price); /* (struct order).price in [heap] */
    HAMMER(book->volumes[slot]);      /* (struct book).volumes[*] in [heap] */
}

/* The compiler chooses between the places of the two pointers, and then loads one. */
APART void through_either_member(struct book *book)
{
    HAMMER((*(slot ? &book->orders : &book->cancelled))->id); /* (struct order).id in [heap] */
}

APART void through_globals(void)
{
    HAMMER(current->size);     /* (struct book).size in [heap] */
    HAMMER(totals[slot]);      /* totals[*] in [heap] */
    HAMMER(ring->cells[slot]); /* (struct ring).cells[*] in [heap] */
}

APART void through_parameter(long *cells)
{
    HAMMER(cells[slot]); /* cells[*] in [heap] */
}

/* What follows the header is no header, and has no name. */
APART void behind_header(struct header **header)
{
    HAMMER(((long *)(*header + 1))[1]);
    HAMMER(((long(*)[2])(*header + 1))[slot][1]);
}

APART long on_own_stack(void)
{
    struct order draft = {0};
    __asm__ volatile("" : : "r"(&draft) : "memory");
    HAMMER(draft.quantity); /* draft.quantity in [stack of names-TID] */
    return draft.quantity;
}

/* clang -O2 splits this into one symbol for each member that is used. */
static struct {
    _Atomic long received, unused, sent;
} stats;

APART void in_pieces(void)
{
    REPEAT stats.received = stats.received + 1; /* stats.received */
    REPEAT stats.sent = stats.sent + 1;         /* stats.sent */
}

struct header *message;

int main(void)
{
    current = calloc(1, sizeof(*current));
    current->orders = calloc(4, sizeof(*current->orders));
    current->volumes = calloc(4, sizeof(long));
    totals = calloc(4, sizeof(long));
    ring = calloc(4, sizeof(*ring));
    message = calloc(4, sizeof(*message));
    through_members(current);
    through_either_member(current);
    through_globals();
    through_parameter(totals);
    behind_header(&message);
    in_pieces();
    return !on_own_stack();
}
