#include "renderer/scene/ground.h"

/* Of the reach: beyond it the soft shadow is faint, and the image's edge may fade it. */
static const double shown_share = 0.55;
/* In reaches. All of a low sun's shadow would leave the subject small. */
static const double longest_shown_shadow = 2;

struct span ground_span(const struct ground *ground, struct box box)
{
    return box_span(box,
                    (const double[]){ground->up.x, ground->up.y, ground->up.z, -ground->height});
}

struct ground ground_of(const struct job_scene *setting, struct box bounds)
{
    if (!setting->ground.enabled || setting->ground.shadow == 0 || box_is_empty(bounds))
        return (struct ground){0};
    struct ground ground = {setting->ground.shadow, .up = up_vector(setting->up)};
    for (size_t i = 0; i < setting->light_count && ground.light_count < MOST_FRAMED_SHADOWS; i++)
        if (setting->lights[i].shadows)
            ground.lights[ground.light_count++] = &setting->lights[i];
    ground.height = setting->ground.height.given ? setting->ground.height.value
                                                 : ground_span(&ground, bounds).least;
    struct vec3 size = box_size(bounds);
    double tall = ground_span(&ground, bounds).most;
    double wide = fmax(size.x, setting->up == UP_AXIS_Z ? size.y : size.z);
    /* A slab's shadow needs more room than its height gives, and a pole's less. */
    ground.reach = clamp(0.6 * tall, fmin(2 * tall, 0.15 * wide), fmax(1.2 * wide, 0.15 * tall));
    return tall > 0 ? ground : (struct ground){0};
}

struct disc ground_soft_shadow(const struct ground *ground, struct vec3 point)
{
    double above = fmax(vec3_dot(point, ground->up) - ground->height, 0);
    return (struct disc){vec3_sub(point, vec3_scale(ground->up, above)),
                         fmin(shown_share * ground->reach, above)};
}

struct vec3 ground_cast_shadow(const struct ground *ground, const struct job_light *light,
                               struct vec3 point)
{
    struct vec3 way = light->type == LIGHT_DIRECTIONAL ? VEC3_OF(light->direction)
                                                       : vec3_sub(point, VEC3_OF(light->position));
    double above = fmax(vec3_dot(point, ground->up) - ground->height, 0);
    double descent = -vec3_dot(way, ground->up);
    struct vec3 foot = vec3_sub(point, vec3_scale(ground->up, above));
    if (!(descent > 0))
        return foot;
    struct vec3 sideways = vec3_add(way, vec3_scale(ground->up, descent));
    double length =
        fmin(above * vec3_length(sideways) / descent, longest_shown_shadow * ground->reach);
    return vec3_add(foot, vec3_scale(vec3_normalize(sideways), length));
}
