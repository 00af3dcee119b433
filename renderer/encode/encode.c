#include "renderer/encode/encode.h"

#include "base/memory.h"
#include "renderer/encode/encoder.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum {
    FAST_STRIP_BYTES = 128 << 10, /* stays in a core's own cache from filter to checksum */
    SMALL_STRIP_BYTES = 1 << 20,  /* each strip starts without history, which costs size */
};

static const struct encoder *const encoders[FORMAT_COUNT] = {
#define X(id, name, ...) [FORMAT_##id] = &name##_encoder,
    FORMATS(X)
#undef X
};

struct encoding {
    const struct encoder *encoder;
    struct encode_request request;
    char *name;
    struct task_pool *pool;
    struct task_batch measuring, writing;
    bool left_to_waiter;
    struct draft draft;
    int strip_rows;
    struct value_span *spans; /* of each strip, if the picture is ranged */
    atomic_size_t strips_done;
    atomic_bool too_large;
    struct timespec start;

    /* Complete once the last strip is done. */
    char *warning;
    double milliseconds;
};

static int strip_start(const struct encoding *encoding, size_t strip)
{
    size_t row = strip * encoding->strip_rows;
    return row < (size_t)encoding->request.height ? (int)row : encoding->request.height;
}

static void measure_strip(void *context, size_t strip)
{
    struct encoding *encoding = context;
    int first = strip_start(encoding, strip);
    encoding->spans[strip] =
        samples_measure(&encoding->request, first, strip_start(encoding, strip + 1) - first);
}

static struct levels wait_for_levels(struct encoding *encoding)
{
    struct value_span span = {0};
    if (encoding->spans) {
        tasks_wait(encoding->pool, &encoding->measuring);
        span = encoding->spans[0];
        for (size_t i = 1; i < encoding->draft.strip_count; i++)
            span = value_span_union(span, encoding->spans[i]);
    }
    return samples_levels(&encoding->request, span);
}

static void finish(struct encoding *encoding)
{
    if (encoding->encoder->finish)
        encoding->encoder->finish(&encoding->draft);
    if (encoding->too_large) {
        encoding->warning =
            memory_printf("output \"%s\": %s ends at %g m, so what is "
                          "farther is stored as 65535; use a larger \"unit\", or npy",
                          encoding->name, format_names[encoding->request.output.format],
                          65535 * encoding->request.output.unit);
    }
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    encoding->milliseconds = (double)(end.tv_sec - encoding->start.tv_sec) * 1e3 +
                             (double)(end.tv_nsec - encoding->start.tv_nsec) / 1e6;
}

static void write_strip(void *context, size_t index)
{
    struct encoding *encoding = context;
    int first = strip_start(encoding, index), end = strip_start(encoding, index + 1);
    struct strip strip = {index, first, end - first, wait_for_levels(encoding)};
    if (!encoding->encoder->write_strip(&encoding->draft, &strip))
        encoding->too_large = true;
    if (++encoding->strips_done == encoding->draft.strip_count)
        finish(encoding);
}

static void divide_into_strips(struct encoding *encoding)
{
    const struct encode_request *request = &encoding->request;
    size_t height = request->height;
    size_t goal = request->compression == COMPRESSION_FAST ? FAST_STRIP_BYTES : SMALL_STRIP_BYTES;
    size_t count =
        encoding->encoder->undivided ? 1 : (height * samples_row_bytes(request) + goal - 1) / goal;
    encoding->strip_rows = (int)((height + count - 1) / count);
    encoding->draft.strip_count = (height + encoding->strip_rows - 1) / encoding->strip_rows;
}

struct encoding *encoding_start(struct task_pool *pool, const struct encode_request *request)
{
    struct encoding *encoding = memory_zeroed(1, sizeof *encoding);
    clock_gettime(CLOCK_MONOTONIC, &encoding->start);
    encoding->pool = pool;
    encoding->request = *request;
    encoding->name = memory_printf("%s", request->output.name ? request->output.name : "");
    encoding->request.output.name = encoding->name;
    encoding->encoder = encoders[request->output.format];
    encoding->draft.request = &encoding->request;
    divide_into_strips(encoding);
    if (encoding->encoder->begin)
        encoding->encoder->begin(&encoding->draft);

    size_t count = encoding->draft.strip_count;
    if (samples_need_span(request)) {
        encoding->spans = memory_zeroed(count, sizeof *encoding->spans);
        tasks_start(pool, &encoding->measuring, measure_strip, encoding, count);
    }
    /* To copy one strip takes less time than to wake the pool. */
    encoding->left_to_waiter = count == 1 && request->output.format == FORMAT_NPY;
    if (!encoding->left_to_waiter)
        tasks_start(pool, &encoding->writing, write_strip, encoding, count);
    return encoding;
}

struct encoded encoding_wait(struct encoding *encoding)
{
    if (encoding->left_to_waiter) {
        encoding->left_to_waiter = false;
        clock_gettime(CLOCK_MONOTONIC, &encoding->start);
        write_strip(encoding, 0);
    }
    tasks_wait(encoding->pool, &encoding->writing);
    return (struct encoded){buffer_view(&encoding->draft.file), encoding->warning,
                            encoding->milliseconds};
}

void encoding_destroy(struct encoding *encoding)
{
    if (!encoding)
        return;
    encoding_wait(encoding);
    buffer_release(&encoding->draft.file);
    free(encoding->warning);
    free(encoding->draft.state);
    free(encoding->spans);
    free(encoding->name);
    free(encoding);
}
