#include "renderer/scene/id_list.h"

#include "base/memory.h"
#include "renderer/assets/meshes/diameter.h"
#include "renderer/scene/own_space.h"

#include <stdlib.h>

struct found_ids {
    struct id_entry *by_id;
    size_t capacity, end;
};

static void note(struct found_ids *found, struct id_entry entry)
{
    found->by_id = memory_reserve(found->by_id, &found->capacity, entry.id + 1, sizeof entry);
    while (found->end <= entry.id)
        found->by_id[found->end++] = (struct id_entry){0};
    if (!found->by_id[entry.id].id)
        found->by_id[entry.id] = entry;
}

static void note_object(struct found_ids *found, const struct job_object *object, size_t place)
{
    note(found, (struct id_entry){.id = (uint16_t)object->id.value,
                                  .label = (uint16_t)object->label.value,
                                  .name = object->name,
                                  .object = place});
    for (size_t i = 0; object->model && i < object->part_count; i++) {
        const struct job_part *part = &object->parts[i];
        int label = (part->label.given ? part->label : object->label).value;
        if (part->id.given)
            note(found, (struct id_entry){.id = (uint16_t)part->id.value,
                                          .label = (uint16_t)label,
                                          .name = part->node,
                                          .object = place});
    }
}

/* A part may have taken its label from one above it, which only its draws tell. */
static void correct_label(struct id_entry *entry, const struct scene *scene)
{
    for (size_t i = 0; i < entry->draw_count; i++)
        if (scene->draws[entry->draws[i]].label == entry->label)
            return;
    if (entry->draw_count)
        entry->label = scene->draws[entry->draws[0]].label;
}

struct id_list id_list_of(const struct scene *scene, const struct job_object *objects,
                          struct arena *arena)
{
    struct found_ids found = {0};
    for (size_t i = 0; i < scene->object_count; i++)
        if (objects[i].in_data.value)
            note_object(&found, &objects[i], i);
    struct id_list list = {.places = ARENA_NEW(arena, uint16_t, found.end)};
    for (size_t id = 0; id < found.end; id++)
        if (found.by_id[id].id)
            list.places[id] = (uint16_t)list.count++;
    list.entries = ARENA_NEW(arena, struct id_entry, list.count);
    for (size_t id = 0; id < found.end; id++)
        if (found.by_id[id].id)
            list.entries[list.places[id]] = found.by_id[id];
    free(found.by_id);

    for (size_t i = 0; i < scene->draw_count; i++)
        if (!scene->draws[i].outside_data)
            list.entries[list.places[scene->draws[i].id]].draw_count++;
    for (struct id_entry *entry = list.entries; entry < list.entries + list.count; entry++) {
        entry->draws = ARENA_NEW(arena, size_t, entry->draw_count);
        entry->draw_count = 0;
    }
    for (size_t i = 0; i < scene->draw_count; i++)
        if (!scene->draws[i].outside_data) {
            struct id_entry *entry = &list.entries[list.places[scene->draws[i].id]];
            entry->draws[entry->draw_count++] = i;
        }
    for (size_t i = 0; i < list.count; i++)
        correct_label(&list.entries[i], scene);
    return list;
}

bool id_draw_to_own(const struct scene *scene, const struct id_entry *entry,
                    const struct draw *draw, struct mat4 *to_own)
{
    if (draw->object == entry->object) {
        *to_own = draw_to_own(scene, draw);
        return true;
    }
    struct mat4 to_world = object_own_to_world(scene, entry->object);
    if (!isnormal(mat4_determinant(&to_world)))
        return false;
    struct mat4 from_world = mat4_inverse(&to_world);
    *to_own = mat4_multiply(&from_world, &draw->matrix);
    return true;
}

/* Measuring */

static double rounded(double value)
{
    return round(value * 0x1p18) * 0x1p-18 + 0.0; /* -0 becomes 0 */
}

/* Stretches as `matrix` does, divided by *scale, but does not turn. It is rounded, so that it stays
 * the same while an object moves. */
static struct mat4 stretch_of(const struct mat4 *matrix, double *scale)
{
    double lengths[3];
    struct vec3 axes[3];
    *scale = 0;
    for (int i = 0; i < 3; i++) {
        lengths[i] = vec3_length(mat4_column(matrix, i));
        axes[i] = vec3_normalize(mat4_column(matrix, i));
        *scale = greater(*scale, lengths[i]);
    }
    for (int i = 0; i < 3; i++) {
        int exponent = 0;
        double fraction = lengths[i] > 0 ? frexp(lengths[i] / *scale, &exponent) : 0;
        lengths[i] = ldexp(rounded(fraction), exponent);
    }
    double xy = rounded(vec3_dot(axes[0], axes[1])), xz = rounded(vec3_dot(axes[0], axes[2]));
    double yz = rounded(vec3_dot(axes[1], axes[2])), sine = sqrt(greater(1 - xy * xy, 0));
    double along_y = sine > 0 ? clamp((yz - xy * xz) / sine, -1, 1) : 0;
    struct vec3 z = vec3(xz, along_y, sqrt(greater(1 - xz * xz - along_y * along_y, 0)));
    return mat4_from_columns(vec3(lengths[0], 0, 0), vec3_scale(vec3(xy, sine, 0), lengths[1]),
                             vec3_scale(z, lengths[2]), vec3(0, 0, 0));
}

struct piece {
    struct mat4 to_own;
    struct geometry *geometry;
};

static struct id_size measure(const struct piece *pieces, size_t count, const struct mat4 *stretch)
{
    struct id_size size = {box_empty(), 0};
    size_t point_count = 0;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        size.bounds =
            box_union(size.bounds, geometry_bounds_under(piece->geometry, &piece->to_own));
        point_count += geometry_points(piece->geometry).count;
    }
    double extent = vec3_length(box_size(size.bounds));
    if (!isnormal(extent))
        return size;
    float *positions = memory_resize(NULL, point_count, sizeof(float[3])), *next = positions;
    struct mat4 centring = mat4_translation(vec3_scale(box_center(size.bounds), -1));
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        struct mat4 centred = mat4_multiply(&centring, &piece->to_own);
        struct mat4 stretched = mat4_multiply(stretch, &centred);
        struct point_list points = geometry_points(piece->geometry);
        for (size_t i = 0; i < points.count; i++, next += 3) {
            struct vec3 point = mat4_point(&stretched, VEC3_OF(points.positions + 3 * i));
            vec3_store(vec3_scale(point, 1 / extent), next);
        }
    }
    size.diameter = extent * points_diameter(positions, point_count);
    free(positions);
    return size;
}

struct id_size id_measure(const struct scene *scene, const struct id_entry *entry)
{
    double scale;
    struct mat4 to_world = object_own_to_world(scene, entry->object);
    struct mat4 stretch = stretch_of(&to_world, &scale);
    struct content_key key = content_key_of(&stretch, sizeof stretch);
    struct piece *pieces = memory_resize(NULL, entry->draw_count, sizeof *pieces);
    size_t count = 0;
    for (size_t i = 0; i < entry->draw_count; i++) {
        const struct draw *draw = &scene->draws[entry->draws[i]];
        struct piece piece = {.geometry = draw->geometry};
        if (!id_draw_to_own(scene, entry, draw, &piece.to_own))
            continue;
        key = content_key_derive(key, &piece.to_own, sizeof piece.to_own);
        key = content_key_derive(key, &piece.geometry->serial, sizeof piece.geometry->serial);
        pieces[count++] = piece;
    }
    struct id_size size = {box_empty(), 0};
    if (count) {
        struct geometry *keeper = pieces->geometry;
        if (!content_key_equal(keeper->measured.key, key)) {
            size = measure(pieces, count, &stretch);
            keeper->measured = (struct measured){key, size.bounds, size.diameter};
        }
        size = (struct id_size){keeper->measured.bounds, keeper->measured.diameter * scale};
    }
    free(pieces);
    return size;
}
