/* Each directed edge has a hash, which its reverse negates. Their sum over some triangles is then
 * a hash of the outline alone, since inner edges cancel, and a twin's outline is its negative. */
#include "renderer/assets/meshes/twins.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { NO_FACE = INT32_MAX, MOST_FACES_ON_AN_EDGE = 4 };

enum { LOOK_AHEAD = 16 }; /* items; the tables are far larger than a CPU's cache */

/* Cosines of the angle between two triangles of one polygon, which need not be flat. */
static const float flat = 0.9999F, bent = 0.7F;

struct face {
    uint32_t corners[3]; /* in search.points */
    uint32_t triangle;   /* in search.twinned */
    float normal[3];
};

struct search {
    const struct placed_mesh *meshes;
    size_t mesh_count, point_count, triangle_count;
    uint64_t *points;   /* for each vertex of each mesh, a hash of where it is */
    struct face *faces; /* those that may still have a twin */
    size_t face_count, face_capacity;
    uint32_t (*neighbours)[3]; /* across each face's edges, on its own side */
    bool *twinned, found;
};

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* For a table that `count` items fill to two thirds at most. */
static size_t table_mask(size_t count)
{
    size_t size = 16;
    while (size < count + count / 2)
        size *= 2;
    return size - 1;
}

static bool same_matrix(const struct mat4 *a, const struct mat4 *b)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (a->m[row][column] != b->m[row][column])
                return false;
    return true;
}

/* Points that different matrices take to one place differ by rounding, so they are snapped to a
 * grid. The most detailed mesh sets its scale: a floor may be any size. */
static void hash_points(struct search *search)
{
    const struct placed_mesh *detailed = search->meshes;
    bool exact = true;
    for (size_t i = 1; i < search->mesh_count; i++) {
        exact &= same_matrix(&search->meshes[i].matrix, &search->meshes[0].matrix);
        if (search->meshes[i].mesh->index_count > detailed->mesh->index_count)
            detailed = &search->meshes[i];
    }
    struct box bounds = box_transform(detailed->mesh->bounds, &detailed->matrix);
    double size = vec3_length(box_size(bounds));
    double scale = (exact ? 0x1p40 : 0x1p17) / (size > 0 ? size : 1);
    uint64_t *next = search->points = memory_resize(NULL, search->point_count, sizeof *next);
    for (size_t i = 0; i < search->mesh_count; i++) {
        const struct placed_mesh *placed = &search->meshes[i];
        const float *position = placed->mesh->attributes[ATTRIBUTE_POSITION];
        for (size_t k = 0; k < placed->mesh->vertex_count; k++, position += 3) {
            struct vec3 at = vec3_sub(mat4_point(&placed->matrix, VEC3_OF(position)), bounds.min);
            const double coordinates[] = {at.x, at.y, at.z};
            uint64_t hash = placed->group + 1;
            for (int axis = 0; axis < 3; axis++) /* the offset keeps round numbers off the lines */
                hash = mix(mix(hash) + (uint64_t)llrint(coordinates[axis] * scale + 0.137));
            *next++ = hash;
        }
    }
}

/* Which ways each face looks and each point is looked from, in bits for +X, -X, +Y and so on. */
struct directions {
    uint8_t *of_faces;  /* the opposite of its main one */
    uint8_t *of_points; /* by hash; a collision only lets more faces through */
    size_t mask;
};

static struct face face_of(const struct placed_mesh *placed, const struct mat4 *turn, bool mirrored,
                           const uint32_t *indices, size_t first_point)
{
    const float *positions = placed->mesh->attributes[ATTRIBUTE_POSITION];
    struct vec3 a = VEC3_OF(positions + 3 * (size_t)indices[0]);
    struct vec3 normal = vec3_cross(vec3_sub(VEC3_OF(positions + 3 * (size_t)indices[1]), a),
                                    vec3_sub(VEC3_OF(positions + 3 * (size_t)indices[2]), a));
    struct face face = {.corners = {first_point + indices[0], first_point + indices[1 + mirrored],
                                    first_point + indices[2 - mirrored]}};
    vec3_store(vec3_normalize(mat4_direction(turn, normal)), face.normal);
    return face;
}

static void note_directions(const struct search *search, struct directions *directions,
                            const struct face *face)
{
    unsigned ways = 0, opposite = 0;
    float most = 0;
    for (int axis = 0; axis < 3; axis++) {
        float share = fabsf(face->normal[axis]);
        int way = 2 * axis + (face->normal[axis] < 0);
        ways |= (unsigned)(share > 0.1F) << way;
        if (share > most) {
            most = share;
            opposite = 1U << (way ^ 1);
        }
    }
    directions->of_faces[face->triangle] = opposite;
    for (int corner = 0; corner < 3; corner++)
        directions->of_points[search->points[face->corners[corner]] & directions->mask] |= ways;
}

static bool is_opposed(const struct search *search, const struct directions *directions,
                       size_t triangle, const uint32_t *indices, size_t first_point)
{
    for (int corner = 0; corner < 3; corner++)
        if (!(directions
                  ->of_points[search->points[first_point + indices[corner]] & directions->mask] &
              directions->of_faces[triangle]))
            return false;
    return true;
}

/* The first walk notes directions. The second keeps the faces that meet an opposed one at every
 * corner, which in most models is next to none. */
static void walk_faces(struct search *search, struct directions *directions, bool keeping)
{
    size_t triangle = 0, first_point = 0;
    for (size_t i = 0; i < search->mesh_count; i++) {
        const struct placed_mesh *placed = &search->meshes[i];
        struct mat4 turn = mat4_normal_matrix(&placed->matrix);
        bool mirrored = mat4_determinant(&placed->matrix) < 0;
        for (size_t k = 0; k < placed->mesh->index_count; k += 3, triangle++) {
            const uint32_t *indices = placed->mesh->indices + k;
            if (keeping && !is_opposed(search, directions, triangle, indices, first_point))
                continue;
            struct face face = face_of(placed, &turn, mirrored, indices, first_point);
            face.triangle = triangle;
            if (!keeping) {
                note_directions(search, directions, &face);
                continue;
            }
            search->faces = memory_reserve(search->faces, &search->face_capacity,
                                           search->face_count + 1, sizeof face);
            search->faces[search->face_count++] = face;
        }
        first_point += placed->mesh->vertex_count;
    }
}

static void list_faces(struct search *search)
{
    size_t mask = table_mask(2 * search->point_count);
    struct directions directions = {memory_zeroed(search->triangle_count, 1),
                                    memory_zeroed(mask + 1, 1), mask};
    walk_faces(search, &directions, false);
    walk_faces(search, &directions, true);
    free(directions.of_faces);
    free(directions.of_points);
}

/* Edge 3f + i runs from corner i of face f to the next. */
static uint64_t edge_hash(const struct search *search, size_t edge)
{
    const uint32_t *corners = search->faces[edge / 3].corners;
    uint64_t from = search->points[corners[edge % 3]], to = search->points[corners[(edge + 1) % 3]];
    return mix(3 * from + to) - mix(3 * to + from);
}

static uint64_t face_outline(const struct search *search, size_t face)
{
    return edge_hash(search, 3 * face) + edge_hash(search, 3 * face + 1) +
           edge_hash(search, 3 * face + 2);
}

/* Outlines, of which 0 stands for none: that of a closed surface, or of a collapsed triangle. */
struct outline_set {
    uint64_t *slots;
    size_t mask;
};

static uint64_t *outline_slot(struct outline_set set, uint64_t outline)
{
    size_t at = outline & set.mask;
    while (set.slots[at] && set.slots[at] != outline)
        at = (at + 1) & set.mask;
    return &set.slots[at];
}

/* Each face has `each` outlines, and is twinned if the reverse of one of them is there too. */
static void match_outlines(struct search *search, const uint64_t *outlines, size_t each)
{
    size_t count = each * search->face_count, mask = table_mask(count);
    struct outline_set set = {memory_zeroed(mask + 1, sizeof *set.slots), mask};
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            __builtin_prefetch(&set.slots[outlines[i + LOOK_AHEAD] & mask]);
        *outline_slot(set, outlines[i]) = outlines[i];
    }
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            __builtin_prefetch(&set.slots[-outlines[i + LOOK_AHEAD] & mask]);
        if (*outline_slot(set, -outlines[i]))
            search->found = search->twinned[search->faces[i / each].triangle] = true;
    }
    free(set.slots);
}

/* Also drops the faces that it settles. */
static void match_triangles(struct search *search)
{
    uint64_t *outlines = memory_resize(NULL, search->face_count, sizeof *outlines);
    for (size_t face = 0; face < search->face_count; face++)
        outlines[face] = face_outline(search, face);
    match_outlines(search, outlines, 1);
    size_t left = 0;
    for (size_t face = 0; face < search->face_count; face++)
        if (outlines[face] && !search->twinned[search->faces[face].triangle])
            search->faces[left++] = search->faces[face];
    search->face_count = left;
    free(outlines);
}

static float agreement(const struct search *search, size_t a, size_t b)
{
    return (float)vec3_dot(VEC3_OF(search->faces[a].normal), VEC3_OF(search->faces[b].normal));
}

/* By their hashes. A slot has some bits of the hash, to pass others over, and the edge plus 1. */
struct edge_table {
    struct edge_slot {
        uint32_t check, edge;
    } * slots;
    size_t mask;
};

static void add_edge(struct edge_table table, uint64_t hash, size_t edge)
{
    size_t at = hash & table.mask;
    for (int same = 0; table.slots[at].edge; at = (at + 1) & table.mask)
        if (table.slots[at].check == hash >> 32 && ++same == MOST_FACES_ON_AN_EDGE)
            return;
    table.slots[at] = (struct edge_slot){hash >> 32, edge + 1};
}

static uint32_t neighbour_across(const struct search *search, struct edge_table table, size_t edge)
{
    uint64_t reverse = -edge_hash(search, edge);
    uint32_t neighbour = NO_FACE;
    float best = bent;
    for (size_t at = reverse & table.mask; table.slots[at].edge; at = (at + 1) & table.mask) {
        uint32_t other = (table.slots[at].edge - 1) / 3;
        if (table.slots[at].check == reverse >> 32 && agreement(search, edge / 3, other) > best) {
            neighbour = other;
            best = agreement(search, edge / 3, other);
        }
    }
    return neighbour;
}

static void find_neighbours(struct search *search)
{
    size_t count = 3 * search->face_count, mask = table_mask(count);
    struct edge_table table = {memory_zeroed(mask + 1, sizeof *table.slots), mask};
    for (size_t edge = 0; edge < count; edge++) {
        if (edge + LOOK_AHEAD < count)
            __builtin_prefetch(&table.slots[edge_hash(search, edge + LOOK_AHEAD) & mask]);
        add_edge(table, edge_hash(search, edge), edge);
    }
    search->neighbours = memory_resize(NULL, search->face_count, sizeof *search->neighbours);
    for (size_t edge = 0; edge < count; edge++) {
        if (edge + LOOK_AHEAD < count)
            __builtin_prefetch(&table.slots[-edge_hash(search, edge + LOOK_AHEAD) & mask]);
        search->neighbours[edge / 3][edge % 3] = neighbour_across(search, table, edge);
    }
    free(table.slots);
}

static void match_quads(struct search *search)
{
    uint64_t *outlines = memory_zeroed(3 * search->face_count, sizeof *outlines);
    for (size_t face = 0; face < search->face_count; face++)
        for (int edge = 0; edge < 3; edge++)
            if (search->neighbours[face][edge] != NO_FACE)
                outlines[3 * face + edge] = face_outline(search, face) +
                                            face_outline(search, search->neighbours[face][edge]);
    match_outlines(search, outlines, 3);
    free(outlines);
}

/* A patch is all the faces that hang together at angles with at least this cosine. */
static void match_patches(struct search *search, float least_agreement)
{
    uint64_t *outlines = memory_resize(NULL, search->face_count, sizeof *outlines);
    uint32_t *patch = memory_resize(NULL, search->face_count, sizeof *patch);
    bool *reached = memory_zeroed(search->face_count, sizeof *reached);
    for (size_t seed = 0; seed < search->face_count; seed++) {
        if (reached[seed])
            continue;
        size_t size = 1;
        uint64_t outline = 0;
        patch[0] = seed;
        reached[seed] = true;
        for (size_t i = 0; i < size; i++) {
            outline += face_outline(search, patch[i]);
            for (int edge = 0; edge < 3; edge++) {
                uint32_t other = search->neighbours[patch[i]][edge];
                if (other != NO_FACE && !reached[other] &&
                    agreement(search, patch[i], other) >= least_agreement)
                    reached[patch[size++] = other] = true;
            }
        }
        for (size_t i = 0; i < size; i++)
            outlines[patch[i]] = outline;
    }
    match_outlines(search, outlines, 1);
    free(reached);
    free(patch);
    free(outlines);
}

static bool any_unsettled(const struct search *search)
{
    for (size_t face = 0; face < search->face_count; face++)
        if (!search->twinned[search->faces[face].triangle])
            return true;
    return false;
}

bool *twins_find(const struct placed_mesh *meshes, size_t count)
{
    struct search search = {.meshes = meshes, .mesh_count = count};
    for (size_t i = 0; i < count; i++) {
        search.point_count += meshes[i].mesh->vertex_count;
        search.triangle_count += meshes[i].mesh->index_count / 3;
    }
    if (!count || search.point_count > UINT32_MAX || search.triangle_count > UINT32_MAX / 4)
        return NULL;
    search.twinned = memory_zeroed(search.triangle_count, sizeof *search.twinned);
    hash_points(&search);
    list_faces(&search);
    match_triangles(&search);
    find_neighbours(&search);
    match_quads(&search);
    if (any_unsettled(&search)) {
        match_patches(&search, flat);
        match_patches(&search, bent);
    }
    free(search.neighbours);
    free(search.faces);
    free(search.points);
    if (search.found)
        return search.twinned;
    free(search.twinned);
    return NULL;
}
