#include "renderer/passes/meshes.h"

#include "base/memory.h"
#include "renderer/passes/material.h"

#include <GLES2/gl2ext.h>
#include <string.h>

/* The defines of shaders/material/material.glsl. The first are in the order of enum map_slot. */
#define FEATURES(X)               \
    X(COLOR_MAP)                  \
    X(ROUGHNESS_MAP)              \
    X(NORMAL_MAP)                 \
    X(OCCLUSION_MAP)              \
    X(EMISSION_MAP)               \
    X(OPACITY_MAP)                \
    X(RELIEF)                     \
    X(RELIEF_MARCH)               \
    X(RELIEF_SHADOWS)             \
    X(OCCLUSION_IN_ROUGHNESS_MAP) \
    X(MAP_TRANSFORMS)             \
    X(MIP_BIAS)                   \
    X(SPECULAR_GLOSSINESS)        \
    X(GLASS)                      \
    X(ALPHA_TEST)                 \
    X(ALPHA_BLEND)                \
    X(SOLID_PARTS)                \
    X(FINE_CUTS)                  \
    X(PREMULTIPLIED)              \
    X(SHARP_COLOR_MAP)            \
    X(DOUBLE_SIDED)               \
    X(VERTEX_NORMALS)             \
    X(VERTEX_TANGENTS)            \
    X(VERTEX_COLORS)              \
    X(PAINT_IS_ENCODED)           \
    X(TRIANGLES)                  \
    X(POINTS)

enum feature {
#define X(name) FEATURE_##name,
    FEATURES(X)
#undef X
};
#define HAS(name, condition) ((condition) ? 1U << FEATURE_##name : 0U)

/* llvmpipe transforms vertices on this thread, and its other threads start only at a flush. */
enum { INDICES_PER_FLUSH = 30000 };

struct drawing {
    struct frame *frame;
    enum mesh_purpose purpose;
    const struct defines *defines;
    struct {
        unsigned features;
        const struct program *program;
    } recent[16];
    size_t program_count;
    const struct surface *surface; /* the one whose uniforms are set */
    bool lit;
    size_t unflushed; /* indices */
};

static bool same_sampler(struct sampler a, struct sampler b)
{
    return a.wrap_u == b.wrap_u && a.wrap_v == b.wrap_v && a.mip == b.mip &&
           a.magnify_nearest == b.magnify_nearest && a.minify_nearest == b.minify_nearest;
}

static bool fills_gbuffer(const struct drawing *drawing)
{
    return drawing->purpose == MESHES_GBUFFER || drawing->purpose == MESHES_BLENDED_DATA;
}

static bool draws_solid_parts(const struct drawing *drawing, const struct draw *draw)
{
    return drawing->purpose == MESHES_GBUFFER && draw_has_blended_parts(draw);
}

/* 0 if nothing is cut out. */
static float alpha_cutoff(const struct drawing *drawing, const struct draw *draw)
{
    const struct material *material = &draw->surface->material;
    if (material->alpha_mode == ALPHA_MASK)
        return material->alpha_cutoff;
    if (material->alpha_mode == ALPHA_OPAQUE || material->glass ||
        drawing->purpose == MESHES_FORWARD)
        return 0;
    if (draws_solid_parts(drawing, draw))
        return SOLID_ALPHA;
    return drawing->purpose == MESHES_SHADOW
               ? 0.5F
               : fminf((float)drawing->frame->job->settings.alpha_threshold, SOLID_ALPHA);
}

static bool has_mipmaps(const struct surface *surface, enum map_slot slot)
{
    return surface->textures[slot] && surface->material.maps[slot].sampler.mip != MIP_NONE;
}

static unsigned map_features(const struct surface *surface)
{
    const struct material_map *maps = surface->material.maps;
    unsigned features = 0;
    for (enum map_slot slot = 0; slot < MAP_COUNT; slot++)
        if (surface->textures[slot])
            features |= 1U << slot | HAS(MAP_TRANSFORMS, !material_map_is_plain(&maps[slot]));
    const struct material_map *occlusion = &maps[MAP_OCCLUSION];
    const struct material_map *roughness = &maps[MAP_METALLIC_ROUGHNESS];
    return features |
           HAS(OCCLUSION_IN_ROUGHNESS_MAP,
               surface->textures[MAP_OCCLUSION] &&
                   surface->textures[MAP_OCCLUSION] == surface->textures[MAP_METALLIC_ROUGHNESS] &&
                   material_maps_coincide(occlusion, roughness) &&
                   same_sampler(occlusion->sampler, roughness->sampler));
}

static unsigned features_of(const struct drawing *drawing, const struct draw *draw)
{
    const struct surface *surface = draw->surface;
    const struct material *material = &surface->material;
    const struct mesh *mesh = draw->geometry->mesh;
    unsigned maps = map_features(surface);
    bool cuts = alpha_cutoff(drawing, draw) > 0;
    unsigned features =
        maps | HAS(MIP_BIAS, maps && drawing->frame->one_of_several) | HAS(ALPHA_TEST, cuts) |
        HAS(FINE_CUTS, cuts && !draws_solid_parts(drawing, draw) &&
                           (has_mipmaps(surface, MAP_COLOR) || has_mipmaps(surface, MAP_OPACITY))) |
        HAS(VERTEX_COLORS, mesh->attributes[ATTRIBUTE_COLOR]);
    if (drawing->purpose == MESHES_SHADOW || drawing->purpose == MESHES_DEPTH) {
        unsigned cutting = HAS(ALPHA_TEST, true) | HAS(VERTEX_COLORS, true) | HAS(COLOR_MAP, true) |
                           HAS(OPACITY_MAP, true) | HAS(MAP_TRANSFORMS, true) |
                           HAS(MIP_BIAS, true) | HAS(FINE_CUTS, true);
        return features & HAS(ALPHA_TEST, true) ? features & cutting : 0;
    }
    bool normals = mesh->attributes[ATTRIBUTE_NORMAL];
    bool one_color = !surface->textures[MAP_COLOR] && !mesh->attributes[ATTRIBUTE_COLOR] &&
                     !material->specular_glossiness;
    return features | HAS(PAINT_IS_ENCODED, one_color && fills_gbuffer(drawing)) |
           HAS(SOLID_PARTS, drawing->purpose == MESHES_FORWARD && draw_has_solid_parts(draw)) |
           HAS(PREMULTIPLIED,
               surface->textures[MAP_COLOR] && surface->textures[MAP_COLOR]->premultiplied) |
           HAS(SHARP_COLOR_MAP, has_mipmaps(surface, MAP_COLOR) &&
                                    !material->maps[MAP_COLOR].sampler.minify_nearest) |
           HAS(RELIEF_MARCH, surface->mapping >= MAPPING_POM) |
           HAS(RELIEF_SHADOWS,
               surface->mapping == MAPPING_POM_SHADOW && drawing->frame->lights.relief_count) |
           HAS(SPECULAR_GLOSSINESS, material->specular_glossiness && !material->unlit) |
           HAS(GLASS, material->glass) | HAS(ALPHA_BLEND, material->alpha_mode == ALPHA_BLEND) |
           HAS(DOUBLE_SIDED, material->double_sided) | HAS(VERTEX_NORMALS, normals) |
           HAS(VERTEX_TANGENTS,
               normals && mesh->attributes[ATTRIBUTE_TANGENT] && surface->mapping != MAPPING_FLAT) |
           HAS(TRIANGLES, mesh->topology == TOPOLOGY_TRIANGLES) |
           HAS(POINTS, mesh->topology == TOPOLOGY_POINTS);
}

static const struct program *find_program(struct drawing *drawing, unsigned features)
{
#define X(name) #name,
    static const char *const names[] = {FEATURES(X)};
#undef X
    static const char *const shaders[] = {[MESHES_GBUFFER] = "gbuffer.frag",
                                          [MESHES_BLENDED_DATA] = "gbuffer.frag",
                                          [MESHES_FORWARD] = "forward.frag",
                                          [MESHES_DEPTH] = "caster.frag",
                                          [MESHES_SHADOW] = "caster.frag"};
    for (size_t i = 0; i < COUNT_OF(drawing->recent); i++)
        if (drawing->recent[i].program && drawing->recent[i].features == features)
            return drawing->recent[i].program;

    struct defines defines = *drawing->defines;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        define_if(&defines, features >> i & 1, names[i]);
    if (features & HAS(RELIEF_SHADOWS, true))
        define_number(&defines, "RELIEF_LIGHTS", drawing->frame->lights.relief_count);
    size_t place = drawing->program_count++ % COUNT_OF(drawing->recent);
    drawing->recent[place].features = features;
    return drawing->recent[place].program =
               program_get(drawing->frame->gl, "mesh.vert", shaders[drawing->purpose], &defines);
}

static void set_placement(const struct drawing *drawing, const struct visible_draw *visible)
{
    const struct gl *gl = drawing->frame->gl;
    const struct draw *draw = visible->draw;
    program_set_matrix(gl, "u_model_view", visible->model_view);
    if (drawing->purpose == MESHES_SHADOW)
        return;
    program_set_matrix(gl, "u_normal_matrix", mat4_normal_matrix(&visible->model_view));
    bool mirrored = mat4_determinant(&draw->matrix) < 0;
    PROGRAM_SET(gl, "u_handedness", mirrored ? -1 : 1);
    glFrontFace(mirrored ? GL_CCW : GL_CW);
    if (draw->surface->material.double_sided)
        glDisable(GL_CULL_FACE);
    else
        glEnable(GL_CULL_FACE);

    const struct frame *frame = drawing->frame;
    double ordinal = (double)(draw - frame->scene->draws);
    PROGRAM_SET(gl, "u_signature", (float)fmod(ordinal * 0.381966, 1),
                (float)(frame->view->ortho_height ? -frame->view->fy : frame->view->fy));
    PROGRAM_SET(gl, "u_order", (float)ordinal);
    PROGRAM_SET(gl, "u_ids", (float)(draw->id & 255) / 255, (float)(draw->id >> 8) / 255,
                (float)(draw->label & 255) / 255, (float)(draw->label >> 8) / 255);
}

/* Returns the geometry that has the previous frame's positions, if motion is being drawn. */
static struct geometry *set_motion(const struct drawing *drawing,
                                   const struct visible_draw *visible)
{
    const struct frame *frame = drawing->frame;
    if (!fills_gbuffer(drawing) || !visible->before || !frame->gbuffer.targets[GBUFFER_PROBE])
        return NULL;
    struct mat4 projection = view_projection(frame->previous_view);
    struct mat4 model_view =
        mat4_multiply(&frame->previous_view->from_world, &visible->before->matrix);
    program_set_matrix(frame->gl, "u_previous_model_clip", mat4_multiply(&projection, &model_view));
    struct geometry *now = visible->draw->shown, *then = visible->before->shown;
    return then->mesh->vertex_count == now->mesh->vertex_count ? then : now;
}

static void draw_runs(struct drawing *drawing, const struct visible_draw *visible,
                      struct geometry *previous)
{
    struct geometry *geometry = visible->draw->shown;
    for (size_t i = 0; i < (visible->runs ? visible->run_count : 1); i++) {
        struct index_run run = visible->runs ? visible->runs[i] : geometry_whole(geometry);
        geometry_draw(geometry, previous, run);
        drawing->unflushed += run.count;
        if (drawing->frame->gl->device.tuned_for_cpu && drawing->unflushed > INDICES_PER_FLUSH) {
            glFlush();
            drawing->unflushed = 0;
        }
    }
}

static void draw_one(struct drawing *drawing, const struct visible_draw *visible)
{
    struct frame *frame = drawing->frame;
    const struct draw *draw = visible->draw;
    unsigned features = features_of(drawing, draw);
    const struct program *program = find_program(drawing, features);
    bool switches = program != frame->gl->program || !drawing->surface;
    if (switches) {
        program_use(frame->gl, program);
        if (drawing->purpose == MESHES_FORWARD)
            frame_bind(frame);
    }
    if (switches || draw->surface != drawing->surface || draw_is_lit(draw) != drawing->lit)
        material_set(
            frame->gl, draw,
            (struct material_use){.alpha_cutoff = alpha_cutoff(drawing, draw),
                                  .paint_is_encoded = features & HAS(PAINT_IS_ENCODED, true),
                                  .one_of_several = frame->one_of_several});
    drawing->surface = draw->surface;
    drawing->lit = draw_is_lit(draw);
    set_placement(drawing, visible);
    struct geometry *previous = set_motion(drawing, visible);

    /* The edges of a cut-out lie within its triangles. */
    bool each_sample = drawing->purpose == MESHES_GBUFFER &&
                       draw->surface->material.alpha_mode == ALPHA_MASK &&
                       frame->gbuffer.depth->samples > 1;
    if (each_sample)
        glEnable(GL_SAMPLE_SHADING_OES);
    draw_runs(drawing, visible, previous);
    if (each_sample)
        glDisable(GL_SAMPLE_SHADING_OES);
}

void meshes_draw(struct frame *frame, const struct draw_list *list, enum mesh_purpose purpose,
                 const struct defines *defines)
{
    struct drawing drawing = {.frame = frame, .purpose = purpose, .defines = defines};
    for (size_t i = 0; i < list->count; i++)
        draw_one(&drawing, &list->items[i]);
}
