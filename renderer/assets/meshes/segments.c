#include "renderer/assets/meshes/segments.h"

#include "base/memory.h"
#include "renderer/assets/meshes/weld.h"

#include <stdlib.h>

struct segment_list segments_of_lines(const struct mesh *mesh)
{
    struct segment_list list = {.count = mesh->index_count / 2};
    list.items = memory_zeroed(list.count, sizeof *list.items);
    uint32_t *firsts = mesh_weld(mesh);
    uint8_t *uses = memory_zeroed(mesh->vertex_count, sizeof *uses);
    for (size_t i = 0; i < mesh->index_count; i++)
        uses[firsts[mesh->indices[i]]] += uses[firsts[mesh->indices[i]]] < 2;
    for (size_t i = 0; i < mesh->index_count; i++) {
        list.items[i / 2].ends[i % 2] = mesh->indices[i];
        list.items[i / 2].joined[i % 2] = uses[firsts[mesh->indices[i]]] > 1;
    }
    free(uses);
    free(firsts);
    return list;
}

/* A triangle's side, filed under its lesser end. */
struct side {
    uint32_t greater_end, third_corner;
};

struct sides {
    struct side *items;
    size_t *ends; /* for each vertex, where its items end */
};

static struct sides sides_by_vertex(const struct mesh *mesh)
{
    uint32_t *firsts = mesh_weld(mesh);
    struct sides sides = {memory_resize(NULL, mesh->index_count, sizeof *sides.items),
                          memory_zeroed(mesh->vertex_count + 1, sizeof *sides.ends)};
    for (int filing = 0; filing < 2; filing++) { /* the first round only counts */
        for (size_t i = 0; i < mesh->index_count; i++) {
            const uint32_t *triangle = mesh->indices + i / 3 * 3;
            uint32_t a = firsts[triangle[i % 3]], b = firsts[triangle[(i + 1) % 3]];
            uint32_t least = a < b ? a : b;
            if (filing)
                sides.items[sides.ends[least]++] =
                    (struct side){a < b ? b : a, firsts[triangle[(i + 2) % 3]]};
            else
                sides.ends[least + 1]++;
        }
        for (size_t vertex = 0; !filing && vertex < mesh->vertex_count; vertex++)
            sides.ends[vertex + 1] += sides.ends[vertex];
    }
    free(firsts);
    return sides;
}

static int compare_sides(const void *a, const void *b)
{
    const struct side *first = a, *second = b;
    if (first->greater_end != second->greater_end)
        return first->greater_end < second->greater_end ? -1 : 1;
    return (first->third_corner > second->third_corner) -
           (first->third_corner < second->third_corner);
}

/* Fills in the edge's faces from the `count` triangles that share it. Each is told by the way in
 * which it leaves the edge, at right angles to it. */
static bool is_feature(struct segment *edge, const struct mesh *mesh, const struct side *sides,
                       size_t count, double least_flat_cosine)
{
    const double same_cosine = 0.99999;
    struct vec3 start = mesh_position(mesh, edge->ends[0]), ways[2];
    struct vec3 along = vec3_sub(mesh_position(mesh, edge->ends[1]), start);
    double length = vec3_length(along);
    int found = 0;
    for (size_t i = 0; i < count && length > 0; i++) {
        struct vec3 way = vec3_sub(mesh_position(mesh, sides[i].third_corner), start);
        way = vec3_sub(way, vec3_scale(along, vec3_dot(way, along) / (length * length)));
        if (!(vec3_length(way) > 1e-6 * length))
            continue;
        way = vec3_normalize(way);
        if ((found > 0 && vec3_dot(way, ways[0]) > same_cosine) ||
            (found > 1 && vec3_dot(way, ways[1]) > same_cosine))
            continue;
        if (found == 2)
            return true;
        edge->faces[1] = edge->faces[found] = sides[i].third_corner;
        ways[found++] = way;
    }
    return found == 1 || (found == 2 && -vec3_dot(ways[0], ways[1]) < least_flat_cosine);
}

struct segment_list segments_of_edges(const struct mesh *mesh, double degrees)
{
    /* A little more, or rounding would pick among the edges of exactly that angle. */
    double least_flat_cosine = degrees > 0 ? cos(radians(fmin(degrees + 0.01, 180))) : 2;
    struct segment_list list = {.are_edges = true};
    struct sides sides = sides_by_vertex(mesh);
    size_t capacity = 0;
    for (size_t vertex = 0, first = 0; vertex < mesh->vertex_count; vertex++) {
        size_t end = sides.ends[vertex];
        qsort(sides.items + first, end - first, sizeof *sides.items, compare_sides);
        while (first < end) {
            const struct side *shared = &sides.items[first];
            size_t count = 1;
            while (first + count < end && shared[count].greater_end == shared->greater_end)
                count++;
            first += count;
            struct segment edge = {{(uint32_t)vertex, shared->greater_end}, .joined = {true, true}};
            if (!is_feature(&edge, mesh, shared, count, least_flat_cosine))
                continue;
            list.items = memory_reserve(list.items, &capacity, list.count + 1, sizeof edge);
            list.items[list.count++] = edge;
        }
    }
    free(sides.items);
    free(sides.ends);
    return list;
}
