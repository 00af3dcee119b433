#include "renderer/passes/meshes.h"
#include "renderer/passes/shadow_fit.h"

static bool casts(const struct draw *draw)
{
    return !draw->shadow_catcher && !draw->surface->material.glass &&
           draw->geometry->mesh->topology == TOPOLOGY_TRIANGLES;
}

static struct content_key with_holes(struct content_key key, const struct surface *surface)
{
    const struct material *material = &surface->material;
    const float factors[] = {(float)material->alpha_mode, material->alpha_cutoff,
                             material->color[3], surface->uv_scale[0], surface->uv_scale[1]};
    key = content_key_derive(key, factors, sizeof factors);
    static const enum map_slot slots[] = {MAP_COLOR, MAP_OPACITY};
    for (int i = 0; i < 2; i++) {
        const struct texture *texture = surface->textures[slots[i]];
        if (!texture)
            continue;
        const struct material_map *map = &material->maps[slots[i]];
        const int reading[] = {i,
                               map->uv_set,
                               map->sampler.wrap_u,
                               map->sampler.wrap_v,
                               map->sampler.mip,
                               map->sampler.magnify_nearest,
                               map->sampler.minify_nearest};
        key = content_key_derive(key, &texture->key, sizeof texture->key);
        key = content_key_derive(key, map->transform, sizeof map->transform);
        key = content_key_derive(key, reading, sizeof reading);
    }
    return key;
}

/* Of everything about the scene that a shadow map shows. */
static struct content_key casters_key(const struct scene *scene)
{
    struct content_key key = {0};
    for (size_t i = 0; i < scene->draw_count; i++) {
        const struct draw *draw = &scene->draws[i];
        if (!casts(draw))
            continue;
        const struct {
            uint64_t serial;
            struct mat4 matrix;
        } placed = {draw->shown->serial, draw->matrix};
        key = content_key_derive(key, &placed, sizeof placed);
        if (draw->surface->material.alpha_mode != ALPHA_OPAQUE)
            key = with_holes(key, draw->surface);
    }
    return key;
}

static void allocate(struct shadow_maps *maps, int layer_count)
{
    /* At most 200 MB in all. */
    int side = layer_count <= 8 ? 2048 : layer_count <= 48 ? 1024 : 512;
    if (maps->side == side && maps->layer_count >= layer_count)
        return;
    glDeleteTextures(1, &maps->texture);
    *maps = (struct shadow_maps){.side = side, .layer_count = layer_count};
    glGenTextures(1, &maps->texture);
    glBindTexture(GL_TEXTURE_2D_ARRAY, maps->texture);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_DEPTH_COMPONENT32F, side, side, layer_count);
    static const GLint parameters[][2] = {
        {GL_TEXTURE_MIN_FILTER, GL_LINEAR},
        {GL_TEXTURE_MAG_FILTER, GL_LINEAR},
        {GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE},
        {GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE},
        {GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE},
        {GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL},
    };
    for (size_t i = 0; i < sizeof parameters / sizeof parameters[0]; i++)
        glTexParameteri(GL_TEXTURE_2D_ARRAY, parameters[i][0], parameters[i][1]);
}

static bool is_outside(struct box box, const struct mat4 *to_clip)
{
    unsigned beyond = 15; /* the sides that every corner so far is beyond */
    for (int corner = 0; corner < 8; corner++) {
        struct vec3 point = box_corner(box, corner), clip = mat4_point(to_clip, point);
        double w = vec3_dot(VEC3_OF(to_clip->m[3]), point) + to_clip->m[3][3];
        beyond &= (clip.x > w) | (clip.x < -w) << 1 | (clip.y > w) << 2 | (clip.y < -w) << 3;
    }
    return beyond;
}

static void draw_layer(struct frame *frame, struct visible_draw *room, const struct mat4 *to_clip,
                       int layer)
{
    struct draw_list casters = {.items = room};
    for (size_t i = 0; i < frame->scene->draw_count; i++) {
        const struct draw *draw = &frame->scene->draws[i];
        if (casts(draw) && !is_outside(draw->bounds, to_clip))
            room[casters.count++] = (struct visible_draw){
                .draw = draw, .model_view = mat4_multiply(to_clip, &draw->matrix)};
    }
    const struct shadow_maps *maps = frame->shadow_maps;
    targets_attach(NULL, 0, NULL);
    glFramebufferTextureLayer(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, maps->texture, 0, layer);
    glViewport(0, 0, maps->side, maps->side);
    gl_set_state((struct gl_state){.depth_test = GL_GREATER, .depth_write = true});
    targets_clear();
    /* Back by the depth that a surface gains across the filter, which is free of any scale. */
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(-2, -16);
    struct defines defines = {0};
    define_if(&defines, true, "SHADOW_PASS");
    meshes_draw(frame, &casters, MESHES_SHADOW, &defines);
    frame->shadow_maps_drawn++;
}

static void tell_light(struct frame *frame, int key, const struct shadow_fit *fit, int first_layer)
{
    struct shader_key_light *light = &frame->lights.keys[key];
    struct mat4 from_view = mat4_multiply(&fit->matrix, &frame->view->pose);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            light->shadow_rows[row][column] = (float)from_view.m[row][column];
    light->first_layer = (float)first_layer;
    light->shadow_kind = (float)fit->kind;
    vec3_store(vec3(fit->detail.shift[0], fit->detail.shift[1], fit->detail.zoom),
               light->shadow_detail);
    if (fit->detail.zoom > 0)
        frame->lights.key_traits[key] |= TRAIT_SHADOW_DETAIL;
    light->shadow_near = (float)fit->near;
    light->shadow_texel = (float)(fit->width / frame->shadow_maps->side);
    frame->lights.key_traits[key] |=
        fit->kind == SHADOW_CUBE ? TRAIT_CUBE_SHADOW : TRAIT_FLAT_SHADOW;
}

void pass_shadows(struct frame *frame)
{
    struct lights *lights = &frame->lights;
    struct shadow_maps *maps = frame->shadow_maps;
    struct shadow_fit fits[MOST_KEY_LIGHTS];
    int key_count = lights->key_count, layer_count = 0;
    for (int i = 0; i < key_count; i++) {
        fits[i] = shadow_fit(lights->key_sources[i], frame->scene, frame->whole_view,
                             frame->survey.objects_seen);
        layer_count += shadow_layer_count(&fits[i]);
    }
    if (layer_count == 0)
        return;
    frame_stage(frame, "shadows");
    allocate(maps, layer_count);
    lights->shadow_texel = 1 / (float)maps->side;
    lights->cube_scale = SHADOW_CUBE_SCALE;

    struct content_key casters = casters_key(frame->scene);
    struct visible_draw *room =
        ARENA_NEW(&frame->arena, struct visible_draw, frame->scene->draw_count);
    for (int i = 0, layer = 0; i < key_count; i++) {
        if (fits[i].kind != SHADOW_NONE)
            tell_light(frame, i, &fits[i], layer);
        for (int face = 0; face < shadow_layer_count(&fits[i]); face++, layer++) {
            struct mat4 to_clip = shadow_layer_clip(&fits[i], face);
            struct content_key content = content_key_derive(casters, &to_clip, sizeof to_clip);
            if (!content_key_equal(content, maps->contents[layer]))
                draw_layer(frame, room, &to_clip, layer);
            maps->contents[layer] = content;
        }
    }
}
