/* A frame's shadow maps. One is drawn again only when what it shows has changed. */
#pragma once

#include "renderer/plan/shadow_fit.h"
#include "renderer/plan/step.h"

enum { MOST_SHADOW_LAYERS = 6 * MOST_KEY_LIGHTS };

/* What the device has from earlier frames. */
struct held_shadows {
    int side, layer_count;
    struct content_key contents[MOST_SHADOW_LAYERS];
    struct content_key kept[KEPT_COUNT];
};

static inline bool shadows_hold(const struct held_shadows *held, enum kept_target kept,
                                struct content_key content)
{
    return content_key_equal(held->kept[kept], content);
}

struct shadow_layer {
    struct content_key content;
    const struct mesh_list *casters; /* NULL if the device holds this content */
};

struct shadow_plan {
    struct shadow_fit fits[MOST_KEY_LIGHTS]; /* for each key light */
    int side, layer_count;
    bool needs_new_texture;
    struct shadow_layer *layers;
};

/* For the key lights, which are the same in all of a frame's bands. Lives in `arena`. */
struct shadow_plan shadows_plan(const struct plan_request *request, const struct survey *survey,
                                const struct lights *lights, struct arena *arena);

/* Tells the key lights where their maps are. */
void shadows_tell_lights(const struct shadow_plan *shadows, const struct view *view,
                         struct lights *lights);
