#include "renderer/assets/meshes/ribbons.h"

#include "renderer/assets/meshes/weld.h"

#include <string.h>

/* An end's vertices: left, middle and right as seen from it, and then its cap's from the left. */
enum { LEFT, MIDDLE, RIGHT, FIRST_ON_CAP };

int ribbon_cap_points(float width)
{
    return width > 3 ? MOST_CAP_POINTS : width > 1.5F;
}

static size_t most_indices(int cap_points)
{
    return (size_t)3 * (4 + (cap_points ? 2 * (cap_points + 1) : 0));
}

static bool has_attribute(const struct mesh *source, bool edges, enum attribute attribute)
{
    return edges ? attribute != ATTRIBUTE_COLOR
                 : attribute == ATTRIBUTE_TANGENT || source->attributes[attribute];
}

size_t ribbons_bytes(const struct mesh *source, struct segment_list segments, int cap_points)
{
    size_t floats = 0, vertices = (size_t)2 * (FIRST_ON_CAP + cap_points);
    for (enum attribute a = 0; a < ATTRIBUTE_COUNT; a++)
        floats += has_attribute(source, segments.are_edges, a) ? attribute_components(a) : 0;
    return segments.count *
           (vertices * floats * sizeof(float) + most_indices(cap_points) * sizeof(uint32_t));
}

/* Leaves out the place across the ribbon. */
static void describe_end(float values[ATTRIBUTE_COUNT][4], const struct mesh *source,
                         const struct segment *segment, int end, bool is_edge)
{
    size_t vertex = segment->ends[end];
    for (enum attribute a = 0; a < ATTRIBUTE_COUNT; a++) {
        size_t components = attribute_components(a);
        if (source->attributes[a])
            memcpy(values[a], source->attributes[a] + vertex * components,
                   components * sizeof(float));
    }
    struct vec3 here = mesh_position(source, vertex);
    struct vec3 to_other_end = vec3_sub(mesh_position(source, segment->ends[!end]), here);
    struct vec3 along = vec3_normalize(to_other_end);
    vec3_store(to_other_end, values[ATTRIBUTE_TANGENT]);
    if (!is_edge)
        return;
    static const enum attribute holders[] = {ATTRIBUTE_NORMAL, ATTRIBUTE_UV0};
    for (int face = 0; face < 2; face++) {
        struct vec3 way = vec3_sub(mesh_position(source, segment->faces[face]), here);
        way = vec3_sub(way, vec3_scale(along, vec3_dot(way, along)));
        vec3_store(way, values[holders[face]]);
    }
    values[ATTRIBUTE_UV1][0] = values[ATTRIBUTE_UV0][2];
}

/* The half of the ribbon that is on an end's left, and its cap. */
static uint32_t *add_triangles(uint32_t *next, uint32_t own, uint32_t other, int cap_points)
{
    const uint32_t body[] = {own + LEFT,   own + MIDDLE,   other + RIGHT,
                             own + MIDDLE, other + MIDDLE, other + RIGHT};
    next = mempcpy(next, body, sizeof body);
    for (int i = 0; cap_points && i <= cap_points; i++) {
        *next++ = own + MIDDLE;
        *next++ = own + (i ? FIRST_ON_CAP + i - 1 : LEFT);
        *next++ = own + (i < cap_points ? FIRST_ON_CAP + i : RIGHT);
    }
    return next;
}

struct mesh ribbons_of(const struct mesh *source, struct segment_list segments, int cap_points,
                       struct arena *arena)
{
    float places[FIRST_ON_CAP + MOST_CAP_POINTS] = {[LEFT] = -1, [RIGHT] = 1};
    for (int i = 0; i < cap_points; i++)
        places[FIRST_ON_CAP + i] = (float)(4 - cos(M_PI * (i + 1) / (cap_points + 1)));
    size_t each_end = FIRST_ON_CAP + cap_points;
    struct mesh ribbons = {.topology = TOPOLOGY_RIBBONS,
                           .vertex_count = segments.count * 2 * each_end,
                           .bounds = source->bounds};
    float *next[ATTRIBUTE_COUNT] = {0};
    for (enum attribute a = 0; a < ATTRIBUTE_COUNT; a++)
        if (has_attribute(source, segments.are_edges, a))
            ribbons.attributes[a] = next[a] =
                ARENA_NEW(arena, float, attribute_components(a) * ribbons.vertex_count);
    uint32_t *next_index = ARENA_NEW(arena, uint32_t, most_indices(cap_points) * segments.count);
    ribbons.indices = next_index;

    for (size_t end = 0; end < 2 * segments.count; end++) {
        const struct segment *segment = &segments.items[end / 2];
        next_index =
            add_triangles(next_index, (uint32_t)(end * each_end), (uint32_t)((end ^ 1) * each_end),
                          segment->joined[end % 2] ? cap_points : 0);
        float values[ATTRIBUTE_COUNT][4] = {0};
        describe_end(values, source, segment, (int)(end % 2), segments.are_edges);
        for (size_t k = 0; k < each_end; k++) {
            values[ATTRIBUTE_TANGENT][3] = places[k];
            for (enum attribute a = 0; a < ATTRIBUTE_COUNT; a++)
                if (next[a])
                    next[a] = mempcpy(next[a], values[a], attribute_components(a) * sizeof(float));
        }
    }
    ribbons.index_count = next_index - ribbons.indices;
    return ribbons;
}
