#include "protocol/material_table.h"

#define NUMBER_COUNT 1
#define RGB_COUNT 3
#define RGBA_COUNT 4
#define AS_FACTOR_ROW(kind, name, default_value, least, most, doc, ...) \
    {.first = offsetof(struct material_factors, name) / sizeof(float),  \
     .count = kind##_COUNT,                                             \
     .initial = (default_value),                                        \
     .min = (least),                                                    \
     .max = (most),                                                     \
     __VA_ARGS__},
const struct material_factor_row material_factor_rows[FACTOR_COUNT] = {
    MATERIAL_FACTORS(AS_FACTOR_ROW)};

#define AS_MAP_ROW(slot, map, shader_define, doc, ...) \
    {.name = #map, .sampler = "u_" #map, .define = #shader_define, __VA_ARGS__},
const struct material_map_row material_map_rows[MAP_COUNT] = {MATERIAL_MAPS(AS_MAP_ROW)};
