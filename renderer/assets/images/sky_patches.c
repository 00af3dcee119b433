#include "renderer/assets/images/sky_patches.h"

/* The pixels, at least one, of patch `index` out of `count` along a side. */
static void find_pixels(int index, int count, int side, int *first, int *end)
{
    *first = (int)((long)index * side / count);
    *end = (int)((long)(index + 1) * side / count);
    *end += *end == *first;
}

void sky_patches_measure(struct sky_patches *patches, const struct image *map)
{
    for (int row = 0; row < PATCH_ROWS; row++)
        for (int column = 0; column < PATCH_COLUMNS; column++) {
            int top, bottom, left, right;
            find_pixels(row, PATCH_ROWS, map->height, &top, &bottom);
            find_pixels(column, PATCH_COLUMNS, map->width, &left, &right);
            double sum = 0;
            for (int y = top; y < bottom; y++) {
                const float *pixel =
                    (const float *)map->pixels + 3 * ((size_t)y * map->width + left);
                for (int x = left; x < right; x++, pixel += 3)
                    sum += luminance_of(sky_color_of(pixel));
            }
            patches->luminance[row][column] = (float)(sum / (bottom - top) / (right - left));
        }
}

struct vec3 sky_patch_direction(double row, double column)
{
    double polar = M_PI * row / PATCH_ROWS, angle = 2 * M_PI * (column / PATCH_COLUMNS - 0.5);
    return vec3(sin(polar) * cos(angle), cos(polar), sin(polar) * sin(angle));
}

double sky_patch_solid_angle(int row)
{
    return 2 * M_PI / PATCH_COLUMNS *
           (cos(M_PI * row / PATCH_ROWS) - cos(M_PI * (row + 1) / PATCH_ROWS));
}
