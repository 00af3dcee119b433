#include "protocol/layouts.h"

#include <cjson/cJSON.h>

const char *const layout_names[] = {"octahedral64", "spherical64", "xyz96", "precise96", NULL};

const struct layout_row layout_rows[LAYOUT_COUNT] = {
    [LAYOUT_OCTAHEDRAL64] = {"LAYOUT_OCTAHEDRAL64",
                             2,
                             {"normal: octahedral x, (byte - 127) / 127",
                              "normal: octahedral y, (byte - 127) / 127"}},
    [LAYOUT_SPHERICAL64] = {"LAYOUT_SPHERICAL64",
                            2,
                            {"normal: atan2(y, x) / pi, byte / 127.5 - 1",
                             "normal: z, byte / 127.5 - 1"}},
    [LAYOUT_XYZ96] = {"LAYOUT_XYZ96",
                      3,
                      {"normal: x, (byte - 127) / 127", "normal: y, (byte - 127) / 127",
                       "normal: z, (byte - 127) / 127", "unused"}},
    [LAYOUT_PRECISE96] = {"LAYOUT_PRECISE96",
                          3,
                          {"normal: octahedral x, high byte of (word - 32767) / 32767",
                           "normal: octahedral y, high byte of (word - 32767) / 32767",
                           "normal: octahedral x, low byte", "normal: octahedral y, low byte"}},
};

int layout_bits_per_pixel(enum gbuffer_layout layout)
{
    return 32 * layout_rows[layout].target_count;
}

cJSON *layouts_describe(void)
{
    cJSON *all = cJSON_CreateObject();
    for (enum gbuffer_layout layout = 0; layout < LAYOUT_COUNT; layout++) {
        const char *const *normal = layout_rows[layout].normal_bytes;
        const char *const bytes[][4] = {{"base colour: red, sRGB", "base colour: green, sRGB",
                                         "base colour: blue, sRGB", "occlusion"},
                                        {normal[0], normal[1],
                                         "material: metallic x 250; 254 shadow catcher; 255 unlit",
                                         "roughness"},
                                        {normal[2], normal[3], "unused", "unused"}};
        cJSON *described = cJSON_AddObjectToObject(all, layout_names[layout]);
        cJSON_AddNumberToObject(described, "bits_per_pixel", layout_bits_per_pixel(layout));
        cJSON *list = cJSON_AddArrayToObject(described, "targets");
        for (int i = 0; i < layout_rows[layout].target_count; i++)
            cJSON_AddItemToArray(list, cJSON_CreateStringArray(bytes[i], 4));
    }
    return all;
}
