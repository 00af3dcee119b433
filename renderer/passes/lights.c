#include "renderer/passes/lights.h"

#include "base/memory.h"
#include "renderer/passes/sky_shadows.h"
#include "renderer/scene/up.h"

#include <stdlib.h>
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
    struct sky_shadows_block sky_shadows;
};

/* From view space to the environment's, which has Y up in any world. */
static void orient(const struct run *run, struct lights_block *block)
{
    const struct job_scene *setting = run->plan->given.setting;
    struct mat4 unturn = mat4_rotation_y(-radians(setting->environment.rotation));
    struct mat4 to_y = up_turn(setting->up, UP_AXIS_Y), from_world = mat4_multiply(&unturn, &to_y);
    struct mat4 to_environment = mat4_multiply(&from_world, &run->view.pose);
    mat4_store(&to_environment, block->to_environment);
}

static void describe_sky(const struct run *run, struct lights_block *block)
{
    const struct sky *sky = run->plan->given.sky;
    const struct job_environment *environment = &run->plan->given.setting->environment;
    for (int i = 0; i < ENVIRONMENT_LEVELS - 1; i++)
        for (int next = 0; next < 2; next++) {
            block->environment_levels[i][2 * next] = (float)sky->level_top[i + next];
            block->environment_levels[i][2 * next + 1] = (float)sky->level_side[i + next];
        }
    block->environment_texel[0] = 1 / (float)sky->width;
    block->environment_texel[1] = 1 / (float)sky->height;
    block->environment_intensity = (float)environment->intensity * sky->unit;
}

static void upload_table(struct run *run)
{
    const struct lights *lights = &run->step->view->lights;
    size_t count = lights->unbounded_count + lights->local_count;
    struct row {
        struct shader_light light;
        float center[3], radius;
    } *rows = memory_zeroed(count, sizeof *rows);
    for (size_t i = 0; i < lights->unbounded_count; i++)
        rows[i].light = lights->unbounded[i];
    for (size_t i = 0; i < lights->local_count; i++) {
        struct row *row = &rows[lights->unbounded_count + i];
        row->light = lights->locals[i].light;
        vec3_store(lights->locals[i].center, row->center);
        row->radius = (float)lights->locals[i].radius;
    }
    run->writes[ROLE_LIGHT_TABLE] = target_from_table(run->gl, GL_RGBA32F, rows, 4 * count);
    free(rows);
}

void pass_light_table(struct run *run)
{
    const struct lights *lights = &run->step->view->lights;
    struct lights_block block = {.exposure = (float)run->plan->given.job->settings.exposure,
                                 .shadow_texel = lights->shadow_texel,
                                 .cube_scale = lights->cube_scale,
                                 .key_count = lights->key_count,
                                 .unbounded_count = (int32_t)lights->unbounded_count};
    vec3_store(VEC3_OF(run->plan->given.setting->ambient.sky), block.sky);
    vec3_store(VEC3_OF(run->plan->given.setting->ambient.ground), block.ground);
    orient(run, &block);
    if (run->plan->given.sky)
        describe_sky(run, &block);
    if (run->plan->sky_shadows.side)
        sky_shadows_describe(run, &block.sky_shadows);
    memcpy(block.keys, lights->keys, sizeof block.keys);
    gl_set_uniform_block(run->gl, UNIFORM_BLOCK_LIGHTS, &block, sizeof block);
    if (run->step->writes[ROLE_LIGHT_TABLE])
        upload_table(run);
}

void lights_define(const struct run *run, bool tiled, struct defines *defines)
{
    enum { FEW_LOCAL_LIGHTS = 32 };
    static const char *const key_names[UNROLLED_KEY_LIGHTS] = {"KEY_LIGHT_0", "KEY_LIGHT_1",
                                                               "KEY_LIGHT_2", "KEY_LIGHT_3"};
    const struct lights *lights = &run->step->view->lights;
    int more_traits = 0;
    for (int i = 0; i < lights->key_count; i++) {
        if (i < UNROLLED_KEY_LIGHTS)
            define_number(defines, key_names[i], lights->key_traits[i]);
        else
            more_traits |= lights->key_traits[i];
    }
    define_if(defines, lights_shadow_traits(lights) & TRAIT_SOFT_SHADOW, "SOFT_SHADOWS");
    if (more_traits)
        define_number(defines, "MORE_KEY_LIGHTS", more_traits);
    if (lights->unbounded_count)
        define_number(defines, "UNBOUNDED_LIGHTS", lights->unbounded_traits);
    if (tiled)
        define_number(defines, "TILED_LIGHTS", lights->local_traits);
    define_if(defines,
              tiled && run->gl->device.can.tuned_for_cpu && lights->local_count > FEW_LOCAL_LIGHTS,
              "LIGHTS_IN_PAIRS");
    define_if(defines, lights->ambient, "AMBIENT");
    define_if(defines, lights->hemispheres, "HEMISPHERES");
    define_if(defines, run->plan->given.sky, "ENVIRONMENT");
}
