#include "renderer/passes/annotation_list.h"

#include "base/json_text.h"
#include "base/memory.h"
#include "renderer/scene/own_space.h"

#include <stdlib.h>

struct annotations *annotations_create(const struct plan_request *request)
{
    struct annotations *annotations = memory_zeroed(1, sizeof *annotations);
    annotations->ids = id_list_of(request->scene, request->setting->objects, &annotations->arena);
    annotations->masks = ARENA_NEW(&annotations->arena, struct id_masks, annotations->ids.count);
    return annotations;
}

void annotations_destroy(struct annotations *annotations)
{
    if (!annotations)
        return;
    for (size_t i = 0; i < annotations->ids.count; i++) {
        mask_release(&annotations->masks[i].seen);
        mask_release(&annotations->masks[i].full);
    }
    arena_release(&annotations->arena);
    free(annotations);
}

static void add_pixels(struct buffer *text, const char *prefix, size_t pixels, struct rect box)
{
    buffer_printf(text, ",\"%spixels\":%zu,\"%sbox\":", prefix, pixels, prefix);
    if (pixels)
        buffer_printf(text, "[%d,%d,%d,%d]", box.left, box.top, box.right - box.left,
                      box.bottom - box.top);
    else
        json_add_text(text, "null");
}

static void add_matrix(struct buffer *text, struct mat4 matrix)
{
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) {
            const char *before = column ? "," : row ? "],[" : ",\"matrix\":[[";
            json_add_number(text, before, matrix.m[row][column] + 0.0); /* -0 becomes 0 */
        }
    json_add_text(text, "]]");
}

/* These take long to find for a floor or a building, which seldom has a label. */
static void add_members_of_labelled(struct buffer *text, const struct plan_request *request,
                                    const struct id_entry *entry, const struct id_masks *masks)
{
    const struct mask *full = &masks->full, *outside = &masks->outside;
    if (!request->view->distortion)
        add_pixels(text, "uncropped_", full->pixels ? full->pixels + outside->pixels : 0,
                   rect_union(outside->box, full->box));
    struct id_size size = id_measure(request->scene, entry);
    json_add_box(text, ",\"bounds\":", size.bounds);
    json_add_number(text, ",\"diameter\":", size.diameter);
}

static void add_entry(struct buffer *text, const struct plan_request *request,
                      const struct id_entry *entry, const struct id_masks *masks)
{
    const struct mask *seen = &masks->seen, *full = &masks->full;
    json_add_number(text, "{\"id\":", entry->id);
    json_add_string(text, ",\"name\":", entry->name);
    json_add_number(text, ",\"label\":", entry->label);
    json_add_number(text, ",\"object\":", (double)entry->object);
    add_pixels(text, "", seen->pixels, seen->box);
    add_pixels(text, "full_", full->pixels, full->box);
    json_add_number(
        text, ",\"visible\":", full->pixels ? (double)seen->pixels / (double)full->pixels : 0);
    add_matrix(text, object_own_to_world(request->scene, entry->object));
    if (entry->label)
        add_members_of_labelled(text, request, entry, masks);
    json_add_text(text, ",\"mask\":");
    mask_print(seen, request->view->width, request->view->height, text);
    json_add_text(text, ",\"full_mask\":");
    mask_print(full, request->view->width, request->view->height, text);
    json_add_text(text, "}");
}

char *annotations_print(const struct annotations *annotations, const struct plan_request *request)
{
    const struct id_list *ids = &annotations->ids;
    struct buffer text = {0};
    json_add_text(&text, "[");
    for (size_t i = 0; i < ids->count; i++) {
        json_add_text(&text, i ? ",\n" : "");
        add_entry(&text, request, &ids->entries[i], &annotations->masks[i]);
    }
    json_add_text(&text, "]\n");
    *buffer_extend(&text, 1) = '\0';
    return (char *)text.data;
}
