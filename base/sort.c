#include "base/sort.h"

#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INSERTED = 32, MOST_DIGIT_BITS = 12 };

/* Whole numbers in the order of the keys. */
static uint64_t rank_of(double key)
{
    uint64_t bits;
    key += 0.0; /* -0 becomes 0 */
    memcpy(&bits, &key, sizeof bits);
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

static void sort_by_insertion(struct sort_item *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct sort_item item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* A radix sort whose digit is the leading one of each rank's distance from the least, so that no
 * round goes to bits that all share. It leaves short stretches unsorted. */
static void sort_roughly(struct sort_item *items, struct sort_item *spare, size_t count)
{
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t rank = rank_of(items[i].key);
        least = rank < least ? rank : least;
        most = rank > most ? rank : most;
    }
    if (least == most)
        return;
    int bits = 64 - __builtin_clzll(count); /* so that few items share a digit */
    bits = bits < MOST_DIGIT_BITS ? bits : MOST_DIGIT_BITS;
    int shift = 64 - __builtin_clzll(most - least) - bits;
    shift = shift < 0 ? 0 : shift;
    size_t digits = (size_t)1 << bits, *places = memory_zeroed(digits + 1, sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[((rank_of(items[i].key) - least) >> shift) + 1]++;
    for (size_t digit = 1; digit < digits; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        spare[places[(rank_of(items[i].key) - least) >> shift]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    for (size_t digit = 0, start = 0; digit < digits; start = places[digit++])
        if (places[digit] - start > MOST_INSERTED)
            sort_roughly(items + start, spare, places[digit] - start);
    free(places);
}

void sort_items(struct sort_item *items, size_t count)
{
    if (count > MOST_INSERTED) {
        struct sort_item *spare = memory_resize(NULL, count, sizeof *spare);
        sort_roughly(items, spare, count);
        free(spare);
    }
    sort_by_insertion(items, count);
}
