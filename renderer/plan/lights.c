#include "renderer/plan/lights.h"

#include "renderer/plan/shadow_sky_light.h"

#include <inttypes.h>

struct sorting {
    struct lights *lights;
    const struct plan_request *given;
    const struct view *view;
    struct string_set *warnings;
    const struct job_light **sources; /* a light is set to NULL here once it has its place */
    size_t count;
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
        light.cone[3] = source->even;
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

static void add_key(const struct sorting *sorting, const struct job_light **source)
{
    struct lights *lights = sorting->lights;
    lights->key_sources[lights->key_count] = *source;
    lights->keys[lights->key_count].light = to_shader(*source, sorting->view);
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

static void choose_relief_lights(const struct sorting *sorting)
{
    /* All such surfaces, seen or not, so that the choice does not flicker as the camera moves. */
    struct box relief = box_empty();
    const struct scene *scene = sorting->given->scene;
    for (size_t i = 0; i < scene->draw_count && scene->census.with_relief_shadows; i++)
        if (scene->draws[i].surface->mapping == MAPPING_POM_SHADOW)
            relief = box_union(relief, scene->draws[i].bounds);
    while (!box_is_empty(relief)) {
        const struct job_light **strongest = NULL;
        double most = 0;
        for (size_t i = 0; i < sorting->count; i++) {
            double strength = sorting->sources[i] ? strength_on(sorting->sources[i], relief) : 0;
            if (strength > most) {
                most = strength;
                strongest = &sorting->sources[i];
            }
        }
        if (!strongest)
            return;
        if (sorting->lights->relief_count == UNROLLED_KEY_LIGHTS) {
            warnings_add(sorting->warnings,
                         "pom_shadow: only the four strongest lights cast shadows "
                         "within the relief");
            return;
        }
        add_key(sorting, strongest);
        sorting->lights->relief_count++;
    }
}

static bool choose_shadowed_lights(const struct sorting *sorting, struct error *err)
{
    uint64_t most = sorting->given->limits->shadowed_lights, shadowed = 0;
    if (most > MOST_KEY_LIGHTS - UNROLLED_KEY_LIGHTS)
        most = MOST_KEY_LIGHTS - UNROLLED_KEY_LIGHTS;
    for (size_t i = 0; i < sorting->given->setting->light_count; i++)
        shadowed += sorting->given->setting->lights[i].shadows;
    if (shadowed > most) {
        error_set(err, ERROR_LIMIT,
                  "%" PRIu64 " lights cast shadows, and the limit shadowed_lights is %" PRIu64,
                  shadowed, most);
        error_set_path(err, "scene.lights");
        return false;
    }
    for (size_t i = 0; i < sorting->count; i++)
        if (sorting->sources[i] && sorting->sources[i]->shadows &&
            sorting->lights->key_count < MOST_KEY_LIGHTS)
            add_key(sorting, &sorting->sources[i]);
    return true;
}

static void sort_the_rest(const struct sorting *sorting, struct arena *arena)
{
    struct lights *lights = sorting->lights;
    lights->unbounded = ARENA_NEW(arena, struct shader_light, sorting->count);
    lights->locals = ARENA_NEW(arena, struct local_light, sorting->count);
    for (size_t i = 0; i < sorting->count; i++) {
        if (!sorting->sources[i])
            continue;
        if (has_range(sorting->sources[i])) {
            struct local_light local = to_local(sorting->sources[i], sorting->view);
            if (rect_is_empty(local.rect))
                continue;
            lights->locals[lights->local_count++] = local;
            lights->local_traits |= traits_of(sorting->sources[i]);
        } else if (lights->key_count < UNROLLED_KEY_LIGHTS) {
            add_key(sorting, &sorting->sources[i]);
        } else {
            lights->unbounded[lights->unbounded_count++] =
                to_shader(sorting->sources[i], sorting->view);
            lights->unbounded_traits |= traits_of(sorting->sources[i]);
        }
    }
}

/* Tiles grow until the lists are sure to fit, so there is no cap on the lights in one. */
static int choose_tile_shift(const struct lights *lights)
{
    enum { SMALLEST_TILE_SHIFT = 4, MOST_ENTRIES = 2 << 20 };
    for (int shift = SMALLEST_TILE_SHIFT;; shift++) {
        size_t entries = 0;
        for (size_t i = 0; i < lights->local_count; i++) {
            struct rect span = tiles_of(lights->locals[i].rect, shift);
            entries += (size_t)(span.right - span.left) * (span.bottom - span.top);
        }
        if (entries <= MOST_ENTRIES || entries == lights->local_count)
            return shift;
    }
}

static void warn_of_no_effect(const struct sorting *sorting)
{
    bool any_range = false,
         any_shadow = sorting->given->needs.ssao || sorting->given->setting->environment.shadows;
    for (size_t i = 0; i < sorting->count; i++) {
        any_range |= has_range(sorting->sources[i]);
        any_shadow |= sorting->sources[i]->shadows;
    }
    if (sorting->given->scene->census.catchers && !any_shadow && sorting->given->needs.shading)
        warnings_add(sorting->warnings, "a shadow_catcher shows nothing unless a light or the "
                                        "environment has shadows, or settings.ssao is on");
    if (sorting->count && !any_range && sorting->given->job->settings.lighting == LIGHTING_VOLUMES)
        warnings_add(
            sorting->warnings,
            "settings.lighting: only a light with a range has a volume, and there is none");
}

bool lights_sort(struct lights *lights, const struct plan_request *request, const struct view *view,
                 struct arena *arena, struct string_set *warnings, struct error *err)
{
    const struct job_scene *setting = request->setting;
    size_t count = request_light_count(request);
    if (count > request->limits->lights)
        return FAIL(
            err, ERROR_LIMIT,
            "with those of its models the frame has %zu lights; the limit lights is %" PRIu64,
            count, request->limits->lights);
    if (!request->needs.shading && !request->needs.light_lists)
        return true;
    struct sorting sorting = {lights,
                              request,
                              view,
                              warnings,
                              ARENA_NEW(arena, const struct job_light *, count + MOST_SUNS),
                              count};
    struct job_light *suns = ARENA_NEW(arena, struct job_light, MOST_SUNS);
    for (int i = 0, sun_count = sky_sun_lights(request, suns); i < sun_count; i++)
        sorting.sources[sorting.count++] = &suns[i];
    for (size_t i = 0; i < count; i++)
        sorting.sources[i] = request_light(request, i);
    warn_of_no_effect(&sorting);
    choose_relief_lights(&sorting);
    if (!choose_shadowed_lights(&sorting, err))
        return false;
    sort_the_rest(&sorting, arena);
    lights->tile_shift = choose_tile_shift(lights);
    struct vec3 sky = VEC3_OF(setting->ambient.sky), ground = VEC3_OF(setting->ambient.ground);
    lights->ambient = request->sky || vec3_length(sky) + vec3_length(ground) > 0;
    lights->hemispheres = vec3_length(vec3_sub(sky, ground)) > 0;
    return true;
}
