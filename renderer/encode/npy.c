/* The format npy. */
#include "renderer/encode/encoder.h"

#include <stdio.h>
#include <string.h>

enum { NPY_HEADER_BYTES = 128 }; /* a multiple of 64, as NumPy aligns its data */

/* Version 1.0 of NumPy's format. */
static void write_header(uint8_t *header, const struct encode_request *request)
{
    static const char *const types[] = {[1] = "|u1", [2] = "<u2", [4] = "<f4"}; /* by bytes */
    static const char *const last_axes[] = {[1] = "", ", 2", ", 3", ", 4"};
    static const uint8_t start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_BYTES - 10, 0};
    struct sample_layout layout = samples_layout(request);
    char first_axis[32] = "";
    if (request->output.stack)
        snprintf(first_axis, sizeof first_axis, "%zu, ", request->frame_count);
    memcpy(header, start, sizeof start);
    size_t end = sizeof start;
    end += snprintf((char *)header + end, NPY_HEADER_BYTES - end,
                    "{'descr': '%s', 'fortran_order': False, 'shape': (%s%d, %d%s), }",
                    types[layout.bytes], first_axis, request->height, request->width,
                    last_axes[layout.components]);
    memset(header + end, ' ', NPY_HEADER_BYTES - end);
    header[NPY_HEADER_BYTES - 1] = '\n';
}

static size_t header_bytes(const struct encode_request *request)
{
    return request->output.stack && request->frame > 0 ? 0 : NPY_HEADER_BYTES;
}

static void begin(struct draft *draft)
{
    const struct encode_request *request = draft->request;
    buffer_extend(&draft->file,
                  header_bytes(request) + request->height * samples_row_bytes(request));
    if (header_bytes(request))
        write_header(draft->file.data, request);
}

static bool write_strip(struct draft *draft, const struct strip *strip)
{
    uint8_t *values = draft->file.data + header_bytes(draft->request);
    size_t row_bytes = samples_row_bytes(draft->request);
    for (int row = strip->first_row; row < strip->first_row + strip->rows; row++)
        samples_convert_row(draft->request, &strip->levels, row, values + row * row_bytes);
    return true;
}

const struct encoder npy_encoder = {.begin = begin, .write_strip = write_strip};
