#include "renderer/passes/frame.h"

#include <inttypes.h>
#include <string.h>

/* The block in shaders/light.glsl. */
struct lights_block {
    float sky[4], ground[4];
    float to_environment[16];
    float environment_levels[ENVIRONMENT_LEVELS - 1][4];
    float environment_texel[2], environment_intensity, exposure;
    float shadow_texel, cube_scale;
    int32_t key_count, unbounded_count;
    struct shader_key_light keys[MOST_KEY_LIGHTS];
};

static int traits_of(const struct job_light *light)
{
    if (light->type == LIGHT_DIRECTIONAL)
        return TRAIT_DIRECTIONAL;
    return TRAIT_POSITIONAL | (light->type == LIGHT_SPOT ? TRAIT_SPOT : 0);
}

static bool has_range(const struct job_light *light)
{
    return light->type != LIGHT_DIRECTIONAL && light->range > 0;
}

static struct shader_light to_shader(const struct job_light *source, const struct view *view)
{
    struct shader_light light = {.color = {[3] = 1}};
    struct vec3 direction = mat4_direction(&view->from_world, VEC3_OF(source->direction));
    for (int i = 0; i < 3; i++)
        light.color[i] = (float)fmin(source->color[i] * source->intensity, 1e30);
    if (source->type == LIGHT_DIRECTIONAL) {
        vec3_store(vec3_scale(direction, -1), light.position);
        light.position[3] = -1;
        return light;
    }
    vec3_store(mat4_point(&view->from_world, VEC3_OF(source->position)), light.position);
    if (has_range(source))
        light.position[3] = (float)fmin(1 / (source->range * source->range), 1e30);
    if (source->type == LIGHT_SPOT) {
        double outer = cos(radians(source->outer_angle));
        /* Equal angles make a hard edge, which must stay narrow beside a narrow cone. */
        double scale = 1 / fmax(cos(radians(source->inner_angle)) - outer,
                                clamp(0.01 * (1 - outer), 1e-6, 1e-3));
        vec3_store(vec3_scale(direction, scale), light.cone);
        light.color[3] = (float)(-outer * scale);
    }
    return light;
}

static struct local_light to_local(const struct job_light *source, const struct view *view)
{
    struct local_light local = {.light = to_shader(source, view), .radius = source->range};
    struct vec3 center = VEC3_OF(source->position);
    if (source->type == LIGHT_SPOT) {
        double angle = radians(source->outer_angle);
        double ahead = source->range * (angle > M_PI / 4 ? cos(angle) : 0.5 / cos(angle));
        local.radius = angle > M_PI / 4 ? source->range * sin(angle) : ahead;
        center = vec3_add(center, vec3_scale(VEC3_OF(source->direction), ahead));
    }
    local.center = mat4_point(&view->from_world, center);
    struct vec3 reach = vec3(local.radius, local.radius, local.radius);
    struct mat4 identity = mat4_identity();
    local.rect = view_box_rect(
        view, (struct box){vec3_sub(local.center, reach), vec3_add(local.center, reach)},
        &identity);
    return local;
}

static void add_key(struct frame *frame, const struct job_light **source)
{
    struct lights *lights = &frame->lights;
    lights->key_sources[lights->key_count] = *source;
    lights->keys[lights->key_count].light = to_shader(*source, frame->view);
    lights->key_traits[lights->key_count++] = traits_of(*source);
    *source = NULL;
}

/* Roughly, the light's irradiance on the box. */
static double strength_on(const struct job_light *light, struct box box)
{
    double strength = light->intensity * (light->color[0] + light->color[1] + light->color[2]);
    if (light->type == LIGHT_DIRECTIONAL)
        return strength;
    double gap = box_distance(box, VEC3_OF(light->position));
    if (has_range(light) && gap >= light->range)
        return 0;
    return strength / (gap * gap + pow(0.1 * vec3_length(box_size(box)), 2));
}

static void choose_relief_lights(struct frame *frame, const struct job_light **sources,
                                 size_t count)
{
    /* All such surfaces, seen or not, so that the choice does not flicker as the camera moves. */
    struct box relief = box_empty();
    for (size_t i = 0; i < frame->scene->draw_count; i++)
        if (frame->scene->draws[i].surface->mapping == MAPPING_POM_SHADOW)
            relief = box_union(relief, frame->scene->draws[i].bounds);
    while (!box_is_empty(relief)) {
        const struct job_light **strongest = NULL;
        double most = 0;
        for (size_t i = 0; i < count; i++) {
            double strength = sources[i] ? strength_on(sources[i], relief) : 0;
            if (strength > most) {
                most = strength;
                strongest = &sources[i];
            }
        }
        if (!strongest)
            return;
        if (frame->lights.relief_count == UNROLLED_KEY_LIGHTS) {
            warnings_add(frame->warnings, "pom_shadow: only the four strongest lights cast shadows "
                                          "within the relief");
            return;
        }
        add_key(frame, strongest);
        frame->lights.relief_count++;
    }
}

static bool choose_shadowed_lights(struct frame *frame, const struct job_light **sources,
                                   size_t count, struct error *err)
{
    uint64_t most = frame->limits->shadowed_lights, shadowed = 0;
    if (most > MOST_KEY_LIGHTS - UNROLLED_KEY_LIGHTS)
        most = MOST_KEY_LIGHTS - UNROLLED_KEY_LIGHTS;
    for (size_t i = 0; i < frame->setting->light_count; i++)
        shadowed += frame->setting->lights[i].shadows;
    if (shadowed > most) {
        error_set(err, ERROR_LIMIT,
                  "%" PRIu64 " lights cast shadows, and the limit shadowed_lights is %" PRIu64,
                  shadowed, most);
        error_set_path(err, "scene.lights");
        return false;
    }
    frame->lights.shadowed_count = (int)shadowed;
    for (size_t i = 0; i < count; i++)
        if (sources[i] && sources[i]->shadows)
            add_key(frame, &sources[i]);
    return true;
}

static void sort_the_rest(struct frame *frame, const struct job_light **sources, size_t count)
{
    struct lights *lights = &frame->lights;
    lights->unbounded = ARENA_NEW(&frame->arena, struct shader_light, count);
    lights->locals = ARENA_NEW(&frame->arena, struct local_light, count);
    for (size_t i = 0; i < count; i++) {
        if (!sources[i])
            continue;
        if (has_range(sources[i])) {
            struct local_light local = to_local(sources[i], frame->view);
            if (rect_is_empty(local.rect))
                continue;
            lights->locals[lights->local_count++] = local;
            lights->local_traits |= traits_of(sources[i]);
        } else if (lights->key_count < UNROLLED_KEY_LIGHTS) {
            add_key(frame, &sources[i]);
        } else {
            lights->unbounded[lights->unbounded_count++] = to_shader(sources[i], frame->view);
            lights->unbounded_traits |= traits_of(sources[i]);
        }
    }
}

/* Measured: on llvmpipe tiles win at every count. On a GPU they make the CPU wait for the depth of
 * each tile, which costs more than a few volumes do, unless the frame needs tiles anyway or can
 * find them in a compute shader. */
static bool prefers_volumes(const struct frame *frame)
{
    enum { MOST_CHEAP_VOLUMES = 6 };
    const struct job_settings *settings = &frame->job->settings;
    if (!frame->gl->device.float_blend) {
        if (settings->lighting == LIGHTING_VOLUMES)
            warnings_add(frame->warnings,
                         "settings.lighting: volumes need GL_EXT_float_blend, which "
                         "the device lacks; tiles give the same picture");
        return false;
    }
    if (settings->lighting != LIGHTING_AUTO)
        return settings->lighting == LIGHTING_VOLUMES;
    return !frame->gl->device.tuned_for_cpu && frame->lights.local_count <= MOST_CHEAP_VOLUMES &&
           settings->samples != 4 && !frame->blended.count && !frame_lights_by_compute(frame);
}

static void warn_of_no_effect(const struct frame *frame, const struct job_light **sources,
                              size_t count)
{
    bool any_range = false, any_shadow = frame->needs.ssao, any_catcher = false;
    for (size_t i = 0; i < count; i++) {
        any_range |= has_range(sources[i]);
        any_shadow |= sources[i]->shadows;
    }
    for (size_t i = 0; i < frame->scene->draw_count; i++)
        any_catcher |= frame->scene->draws[i].shadow_catcher;
    if (any_catcher && !any_shadow && frame->needs.shading)
        warnings_add(
            frame->warnings,
            "a shadow_catcher shows nothing unless a light has shadows or settings.ssao is on");
    if (count && !any_range && frame->job->settings.lighting == LIGHTING_VOLUMES)
        warnings_add(
            frame->warnings,
            "settings.lighting: only a light with a range has a volume, and there is none");
}

bool lights_prepare(struct frame *frame, struct error *err)
{
    size_t from_job = frame->setting->light_count, count = from_job + frame->scene->light_count;
    if (count > frame->limits->lights)
        return FAIL(
            err, ERROR_LIMIT,
            "with those of its models the frame has %zu lights; the limit lights is %" PRIu64,
            count, frame->limits->lights);
    if (!frame->needs.shading && !frame->needs.light_count)
        return true;
    /* A light is set to NULL here once it has its place. */
    const struct job_light **sources = ARENA_NEW(&frame->arena, const struct job_light *, count);
    for (size_t i = 0; i < count; i++)
        sources[i] =
            i < from_job ? &frame->setting->lights[i] : &frame->scene->lights[i - from_job];
    warn_of_no_effect(frame, sources, count);
    choose_relief_lights(frame, sources, count);
    if (!choose_shadowed_lights(frame, sources, count, err))
        return false;
    sort_the_rest(frame, sources, count);
    frame->lights.by_volumes = frame->lights.local_count > 0 && prefers_volumes(frame);
    return true;
}

static void describe_sky(const struct frame *frame, struct lights_block *block)
{
    const struct sky *sky = frame->sky;
    const struct job_environment *environment = &frame->setting->environment;
    struct mat4 unturn = mat4_rotation_y(-radians(environment->rotation));
    struct mat4 to_environment = mat4_multiply(&unturn, &frame->view->pose);
    mat4_store(&to_environment, block->to_environment);
    for (int i = 0; i < ENVIRONMENT_LEVELS - 1; i++)
        for (int next = 0; next < 2; next++) {
            block->environment_levels[i][2 * next] = (float)sky->level_top[i + next];
            block->environment_levels[i][2 * next + 1] = (float)sky->level_side[i + next];
        }
    block->environment_texel[0] = 1 / (float)sky->width;
    block->environment_texel[1] = 1 / (float)sky->height;
    block->environment_intensity = (float)environment->intensity;
}

static void upload_table(struct frame *frame)
{
    struct lights *lights = &frame->lights;
    size_t count = lights->unbounded_count + lights->local_count;
    struct row {
        struct shader_light light;
        float center[3], radius;
    } *rows = ARENA_NEW(&frame->arena, struct row, count);
    for (size_t i = 0; i < lights->unbounded_count; i++)
        rows[i].light = lights->unbounded[i];
    for (size_t i = 0; i < lights->local_count; i++) {
        struct row *row = &rows[lights->unbounded_count + i];
        row->light = lights->locals[i].light;
        vec3_store(lights->locals[i].center, row->center);
        row->radius = (float)lights->locals[i].radius;
    }
    if (count)
        lights->table = target_from_table(frame->gl, GL_RGBA32F, rows, 4 * count);
}

void lights_upload(struct frame *frame)
{
    const struct lights *lights = &frame->lights;
    struct lights_block block = {.exposure = (float)frame->job->settings.exposure,
                                 .shadow_texel = lights->shadow_texel,
                                 .cube_scale = lights->cube_scale,
                                 .key_count = lights->key_count,
                                 .unbounded_count = (int32_t)lights->unbounded_count};
    vec3_store(VEC3_OF(frame->setting->ambient.sky), block.sky);
    vec3_store(VEC3_OF(frame->setting->ambient.ground), block.ground);
    if (frame->sky)
        describe_sky(frame, &block);
    memcpy(block.keys, lights->keys, sizeof block.keys);
    gl_set_uniform_block(frame->gl, UNIFORM_BLOCK_LIGHTS, &block, sizeof block);
    upload_table(frame);
}

void lights_define(const struct frame *frame, enum local_lighting local, struct defines *defines)
{
    static const char *const key_names[UNROLLED_KEY_LIGHTS] = {"KEY_LIGHT_0", "KEY_LIGHT_1",
                                                               "KEY_LIGHT_2", "KEY_LIGHT_3"};
    const struct lights *lights = &frame->lights;
    int more_traits = 0;
    for (int i = 0; i < lights->key_count; i++) {
        if (i < UNROLLED_KEY_LIGHTS)
            define_number(defines, key_names[i], lights->key_traits[i]);
        else
            more_traits |= lights->key_traits[i];
    }
    if (more_traits)
        define_number(defines, "MORE_KEY_LIGHTS", more_traits);
    if (lights->unbounded_count)
        define_number(defines, "UNBOUNDED_LIGHTS", lights->unbounded_traits);
    define_if(defines, local == LOCAL_VOLUMES, "VOLUME_LIGHTS");
    if (local == LOCAL_TILES && lights->local_count)
        define_number(defines, "TILED_LIGHTS", lights->local_traits);

    const struct job_ambient *ambient = &frame->setting->ambient;
    bool glows = vec3_length(VEC3_OF(ambient->sky)) + vec3_length(VEC3_OF(ambient->ground)) > 0;
    define_if(defines, glows || frame->sky, "AMBIENT");
    define_if(defines, vec3_length(vec3_sub(VEC3_OF(ambient->sky), VEC3_OF(ambient->ground))) > 0,
              "HEMISPHERES");
    define_if(defines, frame->sky, "ENVIRONMENT");
}

void lights_bind(struct frame *frame)
{
    struct gl *gl = frame->gl;
    const struct lights *lights = &frame->lights;
    if (lights->table)
        program_bind(gl, "u_light_table", lights->table->texture, 0);
    if (lights->tile_lists)
        program_bind(gl, "u_tile_lists", lights->tile_lists->texture, 0);
    if (lights->volume_light)
        program_bind(gl, "u_volume_light", lights->volume_light->texture, 0);
    if (frame->sky)
        program_bind(gl, "u_environment", frame->sky->levels, gl_smooth_sampler(gl));
    program_bind(gl, "u_shadow_maps", frame->shadow_maps->texture, 0);
    program_set_int(gl, "u_tile_shift", lights->tile_shift);
    program_set_int(gl, "u_tile_columns", lights->tile_columns);
}
