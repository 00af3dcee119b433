#include "renderer/encode/mask.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>

struct column_run {
    uint16_t x, top, bottom;
};

static_assert(sizeof(struct column_run) == MASK_RUN_BYTES, "limits count them");

void mask_count_run(struct mask *mask, int x, int top, int bottom)
{
    mask->pixels += bottom - top;
    mask->box = rect_union(mask->box, (struct rect){x, top, x + 1, bottom});
}

void mask_add_run(struct mask *mask, int x, int top, int bottom)
{
    mask_count_run(mask, x, top, bottom);
    if (mask->run_count == mask->run_capacity)
        mask->runs = memory_reserve(mask->runs, &mask->run_capacity, mask->run_count + 1,
                                    sizeof *mask->runs);
    mask->runs[mask->run_count++] = (struct column_run){x, top, bottom};
}

static int compare_tops(const void *a, const void *b)
{
    return ((const struct column_run *)a)->top - ((const struct column_run *)b)->top;
}

/* The caller frees the result. */
static struct column_run *sort_by_column(const struct mask *mask)
{
    int columns = mask->box.right - mask->box.left;
    size_t *starts = memory_zeroed(columns + 1, sizeof *starts);
    for (size_t i = 0; i < mask->run_count; i++)
        starts[mask->runs[i].x - mask->box.left + 1]++;
    for (int x = 0; x < columns; x++)
        starts[x + 1] += starts[x];
    struct column_run *sorted = memory_zeroed(mask->run_count, sizeof *sorted);
    for (size_t i = 0; i < mask->run_count; i++)
        sorted[starts[mask->runs[i].x - mask->box.left]++] = mask->runs[i];
    /* They come from the top, except where a lens's part is drawn in bands. */
    for (size_t i = 1; i < mask->run_count; i++) {
        int x = sorted[i].x - mask->box.left;
        size_t start = x ? starts[x - 1] : 0;
        if (i > start && sorted[i].top < sorted[i - 1].top)
            qsort(sorted + start, starts[x] - start, sizeof *sorted, compare_tops);
    }
    free(starts);
    return sorted;
}

/* Runs of unset and set pixels take turns, column after column. */
struct printing {
    struct buffer *json;
    int64_t place, lengths[2]; /* where the last run ended; the last of each kind */
    size_t count;
};

/* From the fourth on, a length is given by how it differs from the last of its kind. A letter has
 * five bits, lowest first, and a sixth that says more follow. */
static void print_run_until(struct printing *printing, int64_t end)
{
    int64_t *last = &printing->lengths[printing->count % 2], length = end - printing->place;
    int64_t rest = printing->count++ > 2 ? length - *last : length;
    *last = length;
    printing->place = end;
    char letters[32];
    size_t size = 0;
    for (bool more = true; more;) {
        int bits = (int)(rest & 31);
        rest = (rest - bits) / 32;
        more = rest != (bits & 16 ? -1 : 0);
        letters[size++] = (char)('0' + bits + 32 * more);
        if (letters[size - 1] == '\\')
            letters[size++] = '\\';
    }
    buffer_append(printing->json, letters, size);
}

void mask_print(const struct mask *mask, int width, int height, struct buffer *json)
{
    buffer_printf(json, "{\"size\":[%d,%d],\"counts\":\"", height, width);
    struct column_run *runs = sort_by_column(mask);
    struct printing printing = {.json = json};
    int64_t end = -1;
    for (size_t i = 0; i < mask->run_count; i++) {
        int64_t column = (int64_t)runs[i].x * height;
        if (column + runs[i].top != end) {
            if (i)
                print_run_until(&printing, end);
            print_run_until(&printing, column + runs[i].top);
        }
        end = column + runs[i].bottom;
    }
    if (mask->run_count)
        print_run_until(&printing, end);
    if (end != (int64_t)width * height)
        print_run_until(&printing, (int64_t)width * height);
    buffer_append(json, "\"}", 2);
    free(runs);
}

void mask_release(struct mask *mask)
{
    free(mask->runs);
    *mask = (struct mask){0};
}
