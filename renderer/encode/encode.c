#include "renderer/encode/encode.h"

#include "base/memory.h"
#include "renderer/encode/png_strips.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    FAST_STRIP_BYTES = 128 << 10, /* stays in a core's own cache from filter to checksum */
    SMALL_STRIP_BYTES = 1 << 20,  /* each strip starts without history, which costs size */
    NPY_HEADER_BYTES = 128,       /* a multiple of 64, as NumPy aligns its data */
};

struct encoding {
    struct encode_request request;
    char *name;
    struct task_pool *pool;
    struct task_batch measuring, writing;
    size_t row_bytes, strip_count;
    int strip_rows;
    struct value_span *spans; /* of each strip, if the picture is ranged */
    struct png_strip *strips; /* unless the format is npy */
    atomic_size_t strips_done;
    atomic_bool too_large;
    struct timespec start;

    /* Complete once the last strip is done. */
    struct buffer file;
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
        for (size_t i = 1; i < encoding->strip_count; i++)
            span = value_span_union(span, encoding->spans[i]);
    }
    return samples_levels(&encoding->request, span);
}

static void finish(struct encoding *encoding)
{
    if (encoding->strips)
        png_strips_join(&encoding->file, &encoding->request, encoding->strips,
                        encoding->strip_count);
    if (encoding->too_large) {
        encoding->warning = memory_printf("output \"%s\": png16 ends at 65.535 m, so what is "
                                          "farther is stored as 65535; npy has no such limit",
                                          encoding->name);
    }
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    encoding->milliseconds = (double)(end.tv_sec - encoding->start.tv_sec) * 1e3 +
                             (double)(end.tv_nsec - encoding->start.tv_nsec) / 1e6;
}

static void write_strip(void *context, size_t strip)
{
    struct encoding *encoding = context;
    const struct encode_request *request = &encoding->request;
    struct levels levels = wait_for_levels(encoding);
    int first = strip_start(encoding, strip), end = strip_start(encoding, strip + 1);
    if (!encoding->strips) {
        uint8_t *values = encoding->file.data + NPY_HEADER_BYTES;
        for (int row = first; row < end; row++)
            samples_convert_row(request, &levels, row, values + row * encoding->row_bytes);
    } else if (!png_strip_encode(&encoding->strips[strip], request, &levels, first, end - first)) {
        encoding->too_large = true;
    }
    if (++encoding->strips_done == encoding->strip_count)
        finish(encoding);
}

/* Version 1.0 of NumPy's format. */
static void write_npy_header(uint8_t *header, const struct encode_request *request)
{
    static const char *const types[] = {[1] = "|u1", [2] = "<u2", [4] = "<f4"}; /* by bytes */
    static const char *const last_axes[] = {[1] = "", ", 2", ", 3", ", 4"};
    static const uint8_t start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_BYTES - 10, 0};
    struct sample_layout layout = samples_layout(request);
    memcpy(header, start, sizeof start);
    size_t end = sizeof start;
    end += snprintf((char *)header + end, NPY_HEADER_BYTES - end,
                    "{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d%s), }",
                    types[layout.bytes], request->height, request->width,
                    last_axes[layout.components]);
    memset(header + end, ' ', NPY_HEADER_BYTES - end);
    header[NPY_HEADER_BYTES - 1] = '\n';
}

static void divide_into_strips(struct encoding *encoding)
{
    const struct encode_request *request = &encoding->request;
    struct sample_layout layout = samples_layout(request);
    encoding->row_bytes = (size_t)request->width * layout.components * layout.bytes;
    size_t height = request->height;
    size_t goal = request->compression == COMPRESSION_FAST ? FAST_STRIP_BYTES : SMALL_STRIP_BYTES;
    size_t count = (height * encoding->row_bytes + goal - 1) / goal;
    encoding->strip_rows = (int)((height + count - 1) / count);
    encoding->strip_count = (height + encoding->strip_rows - 1) / encoding->strip_rows;
}

struct encoding *encoding_start(struct task_pool *pool, const struct encode_request *request)
{
    struct encoding *encoding = memory_zeroed(1, sizeof *encoding);
    clock_gettime(CLOCK_MONOTONIC, &encoding->start);
    encoding->pool = pool;
    encoding->request = *request;
    encoding->name = memory_printf("%s", request->output.name ? request->output.name : "");
    encoding->request.output.name = encoding->name;
    divide_into_strips(encoding);

    size_t count = encoding->strip_count;
    if (request->output.format == FORMAT_NPY) {
        size_t size = NPY_HEADER_BYTES + request->height * encoding->row_bytes;
        write_npy_header(buffer_extend(&encoding->file, size), request);
    } else {
        encoding->strips = memory_zeroed(count, sizeof *encoding->strips);
    }
    if (samples_need_span(request)) {
        encoding->spans = memory_zeroed(count, sizeof *encoding->spans);
        tasks_start(pool, &encoding->measuring, measure_strip, encoding, count);
    }
    tasks_start(pool, &encoding->writing, write_strip, encoding, count);
    return encoding;
}

struct encoded encoding_wait(struct encoding *encoding)
{
    tasks_wait(encoding->pool, &encoding->writing);
    return (struct encoded){buffer_view(&encoding->file), encoding->warning,
                            encoding->milliseconds};
}

void encoding_destroy(struct encoding *encoding)
{
    if (!encoding)
        return;
    encoding_wait(encoding);
    buffer_release(&encoding->file);
    free(encoding->warning);
    free(encoding->strips);
    free(encoding->spans);
    free(encoding->name);
    free(encoding);
}
