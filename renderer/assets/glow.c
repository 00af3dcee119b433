#include "renderer/assets/glow.h"

#include "renderer/base/simd.h"

static bool is_black(const uint8_t *pixels, size_t count)
{
    u8x16 seen = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        seen |= u8x16_load(pixels + 4 * i);
    unsigned light = 0;
    for (int c = 0; c < 3; c++) {
        light |= seen[c] | seen[4 + c] | seen[8 + c] | seen[12 + c];
        for (size_t rest = i; rest < count; rest++)
            light |= pixels[4 * rest + c];
    }
    return light == 0;
}

/* The first pixel that a cell touches, and the one after its last. */
static size_t cell_start(size_t cell, size_t side)
{
    return cell * side / GLOW_CELLS;
}

static size_t cell_end(size_t cell, size_t side)
{
    return ((cell + 1) * side + GLOW_CELLS - 1) / GLOW_CELLS;
}

struct glow glow_of(const struct image *image)
{
    struct glow glow = {0};
    size_t width = image->width, height = image->height;
    for (size_t row = 0; row < GLOW_CELLS; row++)
        for (size_t y = cell_start(row, height); y < cell_end(row, height); y++) {
            const uint8_t *line = (const uint8_t *)image->pixels + 4 * y * width;
            if (glow.rows[row] == UINT64_MAX || is_black(line, width))
                continue;
            for (size_t column = 0; column < GLOW_CELLS; column++) {
                size_t x = cell_start(column, width);
                if (!is_black(line + 4 * x, cell_end(column, width) - x))
                    glow.rows[row] |= 1ULL << column;
            }
        }
    return glow;
}

/* A bit for each cell between two coordinates, which wrap round. */
static uint64_t cells_between(double low, double high)
{
    uint64_t cells = 0;
    for (int cell = (int)floor(low * GLOW_CELLS); cell <= high * GLOW_CELLS; cell++)
        cells |= 1ULL << (unsigned)cell % GLOW_CELLS;
    return cells;
}

bool glow_reaches(const struct glow *glow, struct box uvs, double margin)
{
    if (box_is_empty(uvs) || fmin(uvs.min.x, uvs.min.y) < 0 || fmax(uvs.max.x, uvs.max.y) > 1 ||
        !(margin < 0.5))
        return true;
    uint64_t columns = cells_between(uvs.min.x - margin, uvs.max.x + margin);
    uint64_t rows = cells_between(uvs.min.y - margin, uvs.max.y + margin);
    for (int row = 0; row < GLOW_CELLS; row++)
        if (rows >> row & 1 && glow->rows[row] & columns)
            return true;
    return false;
}
