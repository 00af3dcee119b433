/* The values that a frame's `id` channel may hold, and what each stands for. No GL. */
#pragma once

#include "renderer/scene/scene.h"

/* Where several objects or parts share an id, the first speaks for all. */
struct id_entry {
    uint16_t id, label;
    const char *name; /* or NULL */
    size_t object;
    size_t *draws; /* places in the scene's list */
    size_t draw_count;
};

struct id_list {
    struct id_entry *entries; /* by rising id */
    size_t count;
    uint16_t *places; /* in `entries`, for each id up to the greatest */
};

/* Objects that stay out of the data channels have no entry. The result lives in `arena`. */
struct id_list id_list_of(const struct scene *scene, const struct job_object *objects,
                          struct arena *arena);

/* From a draw's mesh to the own coordinates of the entry's object. False if there is no way. */
bool id_draw_to_own(const struct scene *scene, const struct id_entry *entry,
                    const struct draw *draw, struct mat4 *to_own);

struct id_size {
    struct box bounds; /* in the object's own coordinates; empty if nothing is drawn */
    double diameter;   /* in the world */
};

/* Fast from the second time on, however the object is moved, turned or evenly scaled. */
struct id_size id_measure(const struct scene *scene, const struct id_entry *entry);
