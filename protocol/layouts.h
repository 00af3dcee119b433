/* The table of the G-buffer's layouts. shaders/gbuffer.glsl has each one's pack and unpack pair. */
#pragma once

enum gbuffer_layout {
    LAYOUT_OCTAHEDRAL64,
    LAYOUT_SPHERICAL64,
    LAYOUT_XYZ96,
    LAYOUT_PRECISE96,
    LAYOUT_COUNT
};

/* Ends with NULL. */
extern const char *const layout_names[];

struct layout_row {
    const char *define;
    int target_count;
    const char *normal_bytes[4]; /* target1's r and g, then target2's */
};

extern const struct layout_row layout_rows[LAYOUT_COUNT];

int layout_bits_per_pixel(enum gbuffer_layout layout);

/* For `status`: what each byte means. The caller owns the result. */
struct cJSON *layouts_describe(void);
