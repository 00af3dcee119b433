/* The built-in shapes. Seen from outside, u runs to the right and v down, so every tangent's w
 * is 1. */
#include "renderer/assets/meshes/mesh.h"

#include "base/memory.h"

enum {
    BAND_COLUMNS =
        8,          /* two rows of a band fit any vertex cache, so few vertices are shaded twice */
    CONE_RINGS = 6, /* with one, normals and UVs would break at every edge that meets the tip */
};

struct builder {
    float *positions, *normals, *tangents, *uvs;
    uint32_t *indices;
    uint32_t vertex_count, index_count;
};

static struct builder builder_with_room(struct arena *arena, size_t vertices, size_t triangles)
{
    return (struct builder){
        .positions = ARENA_NEW(arena, float, 3 * vertices),
        .normals = ARENA_NEW(arena, float, 3 * vertices),
        .tangents = ARENA_NEW(arena, float, 4 * vertices),
        .uvs = ARENA_NEW(arena, float, 2 * vertices),
        .indices = ARENA_NEW(arena, uint32_t, 3 * triangles),
    };
}

static void add_vertex(struct builder *builder, struct vec3 position, struct vec3 normal,
                       struct vec3 tangent, double u, double v)
{
    size_t i = builder->vertex_count++;
    vec3_store(position, builder->positions + 3 * i);
    vec3_store(normal, builder->normals + 3 * i);
    vec3_store(tangent, builder->tangents + 4 * i);
    builder->tangents[4 * i + 3] = 1;
    builder->uvs[2 * i] = (float)u;
    builder->uvs[2 * i + 1] = (float)v;
}

static void add_triangle(struct builder *builder, uint32_t a, uint32_t b, uint32_t c)
{
    builder->indices[builder->index_count++] = a;
    builder->indices[builder->index_count++] = b;
    builder->indices[builder->index_count++] = c;
}

/* A flat side that shows the whole texture, `offset` from the origin along its normal. */
struct face {
    struct vec3 normal, right;
    double offset;
};

static const struct face box_faces[] = {
    {{0, 1, 0}, {1, 0, 0}, 0.5},   {{0, -1, 0}, {1, 0, 0}, 0.5}, {{0, 0, 1}, {1, 0, 0}, 0.5},
    {{0, 0, -1}, {-1, 0, 0}, 0.5}, {{1, 0, 0}, {0, 0, -1}, 0.5}, {{-1, 0, 0}, {0, 0, 1}, 0.5},
};
static const struct face *const top = &box_faces[0], *const bottom = &box_faces[1];

static void add_face_vertex(struct builder *builder, const struct face *face, struct vec3 position)
{
    struct vec3 up = vec3_cross(face->normal, face->right);
    add_vertex(builder, vec3_add(position, vec3_scale(face->normal, face->offset)), face->normal,
               face->right, 0.5 + vec3_dot(position, face->right), 0.5 - vec3_dot(position, up));
}

static struct builder build_squares(const struct face *faces, size_t count, struct arena *arena)
{
    struct builder builder = builder_with_room(arena, 4 * count, 2 * count);
    for (const struct face *face = faces; face < faces + count; face++) {
        uint32_t first = builder.vertex_count;
        struct vec3 up = vec3_cross(face->normal, face->right);
        for (int corner = 0; corner < 4; corner++)
            add_face_vertex(&builder, face,
                            vec3_add(vec3_scale(face->right, corner & 1 ? 0.5 : -0.5),
                                     vec3_scale(up, corner & 2 ? -0.5 : 0.5)));
        add_triangle(&builder, first, first + 2, first + 1);
        add_triangle(&builder, first + 1, first + 2, first + 3);
    }
    return builder;
}

struct angle {
    double sine, cosine;
};

/* Exact at every quarter turn, so that seams close and poles are points. */
static struct angle angle_of(double turns)
{
    double sine = sin(2 * M_PI * turns), cosine = cos(2 * M_PI * turns);
    return (struct angle){fabs(sine) < 1e-12 ? 0 : sine, fabs(cosine) < 1e-12 ? 0 : cosine};
}

/* The direction from the Y axis at `u`: the middle of the texture faces +Z. */
static struct vec3 outward_at(double u)
{
    struct angle angle = angle_of(u - 0.5);
    return vec3(angle.sine, 0, angle.cosine);
}

static void add_cap(struct builder *builder, const struct face *face, int segments)
{
    uint32_t centre = builder->vertex_count;
    add_face_vertex(builder, face, vec3(0, 0, 0));
    for (int i = 0; i < segments; i++) {
        add_face_vertex(builder, face, vec3_scale(outward_at((double)i / segments), 0.5));
        uint32_t here = centre + 1 + i, next = centre + 1 + (i + 1) % segments;
        add_triangle(builder, centre, face == top ? here : next, face == top ? next : here);
    }
}

/* One ring of a shape that is turned about the Y axis. */
struct ring {
    double radius, y, normal_outward, normal_y, v;
};

/* `along` runs from 0 to 1. */
static struct ring ring_at(enum shape shape, double along)
{
    if (shape == SHAPE_SPHERE) {
        struct angle a = angle_of(along / 2);
        return (struct ring){a.sine / 2, a.cosine / 2, a.sine, a.cosine, along};
    }
    if (shape == SHAPE_TORUS) { /* from the inside, over the top */
        struct angle a = angle_of(along);
        return (struct ring){0.35 - 0.15 * a.cosine, 0.15 * a.sine, -a.cosine, a.sine, along};
    }
    if (shape == SHAPE_CONE) {
        double v = along * along; /* closer towards the tip */
        return (struct ring){v / 2, 0.5 - v, 2 / sqrt(5), 1 / sqrt(5), v};
    }
    return (struct ring){0.5, 0.5 - along, 1, 0, along};
}

static int rows_of(enum shape shape, int segments)
{
    if (shape == SHAPE_SPHERE)
        return segments < 4 ? 2 : segments / 2;
    if (shape == SHAPE_TORUS) /* a multiple of 4 reaches the tube's full width and height */
        return (segments + 7) / 8 * 4;
    return shape == SHAPE_CONE ? CONE_RINGS : 1;
}

/* A pole has one vertex for each triangle that meets it, at the middle of that triangle's u. */
static void add_ring(struct builder *builder, struct ring ring, int segments)
{
    bool pole = ring.radius == 0;
    for (int column = 0; column <= segments; column++) {
        double u = (column + (pole && column < segments ? 0.5 : 0)) / segments;
        struct vec3 out = outward_at(u);
        add_vertex(builder, vec3(out.x * ring.radius, ring.y, out.z * ring.radius),
                   vec3(out.x * ring.normal_outward, ring.normal_y, out.z * ring.normal_outward),
                   vec3(out.z, 0, -out.x), u, ring.v);
    }
}

static void join_rings(struct builder *builder, enum shape shape, int segments, int rows)
{
    bool top_pole = ring_at(shape, 0).radius == 0, bottom_pole = ring_at(shape, 1).radius == 0;
    for (int band = 0; band < segments; band += BAND_COLUMNS)
        for (int row = 0; row < rows; row++)
            for (int column = band; column < band + BAND_COLUMNS && column < segments; column++) {
                uint32_t upper = row * (segments + 1) + column, lower = upper + segments + 1;
                bool at_top = top_pole && row == 0, at_bottom = bottom_pole && row == rows - 1;
                if (!at_top)
                    add_triangle(builder, upper, lower, upper + 1);
                if (!at_bottom)
                    add_triangle(builder, at_top ? upper : upper + 1, lower, lower + 1);
            }
}

static struct builder build_turned(enum shape shape, int segments, struct arena *arena)
{
    int rows = rows_of(shape, segments);
    struct builder builder = builder_with_room(arena, (size_t)(rows + 3) * (segments + 1),
                                               (size_t)(rows + 1) * 2 * segments);
    for (int row = 0; row <= rows; row++)
        add_ring(&builder, ring_at(shape, (double)row / rows), segments);
    join_rings(&builder, shape, segments, rows);
    if (shape == SHAPE_CYLINDER)
        add_cap(&builder, top, segments);
    if (shape == SHAPE_CYLINDER || shape == SHAPE_CONE)
        add_cap(&builder, bottom, segments);
    return builder;
}

struct mesh mesh_from_shape(enum shape shape, int segments, struct arena *arena)
{
    struct builder builder;
    if (shape == SHAPE_BOX)
        builder = build_squares(box_faces, COUNT_OF(box_faces), arena);
    else if (shape == SHAPE_PLANE)
        builder = build_squares(&(struct face){top->normal, top->right, 0}, 1, arena);
    else
        builder = build_turned(shape, segments, arena);
    struct mesh mesh = {
        .topology = TOPOLOGY_TRIANGLES,
        .vertex_count = builder.vertex_count,
        .index_count = builder.index_count,
        .attributes = {[ATTRIBUTE_POSITION] = builder.positions,
                       [ATTRIBUTE_NORMAL] = builder.normals,
                       [ATTRIBUTE_TANGENT] = builder.tangents,
                       [ATTRIBUTE_UV0] = builder.uvs},
        .indices = builder.indices,
    };
    mesh.bounds = mesh_measure(&mesh);
    return mesh;
}
