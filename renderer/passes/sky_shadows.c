#include "renderer/passes/sky_shadows.h"

#include "renderer/passes/aim.h"
#include "renderer/passes/meshes.h"

void pass_sky_maps(struct run *run)
{
    const struct sky_shadow_plan *sky = &run->plan->sky_shadows;
    targets_attach(NULL, 0, run->writes[ROLE_SKY_MAPS]);
    gl_set_state((struct gl_state){.depth_test = GL_GREATER, .depth_write = true});
    targets_clear();
    for (int tile = 0; tile < sky->region_count * SKY_DIRECTIONS; tile++) {
        struct mat4 clip = sky_tile_clip(sky, tile / SKY_DIRECTIONS, tile % SKY_DIRECTIONS);
        aim_projection(run->gl, &clip);
        glViewport(tile % SKY_TILES_ACROSS * sky->side, tile / SKY_TILES_ACROSS * sky->side,
                   sky->side, sky->side);
        meshes_draw(run, &(struct mesh_options){.fragment = "caster.frag"});
    }
    aim_view(run->gl, run->plan, run->step);
}

static void draw(const struct run *run, const char *fragment, struct defines *defines)
{
    define_number(defines, "PERIOD", run->plan->sky_shadows.period);
    run_use_fullscreen(run, fragment, defines);
    gl_set_state((struct gl_state){0});
    glClearBufferuiv(GL_COLOR, 0, (const GLuint[4]){0});
    gl_set_state(
        (struct gl_state){.depth_test = GL_LESS, .scissor = &run->step->view->draws.covered});
    gl_draw_fullscreen(run->gl);
}

void pass_openness(struct run *run)
{
    struct defines defines = run_defines(run);
    draw(run, "openness.frag", &defines);
}

void pass_openness_blur(struct run *run)
{
    struct defines defines = {0};
    define_if(&defines, run->step->index == 1, "SECOND_AXIS");
    draw(run, "openness_blur.frag", &defines);
}

void sky_shadows_describe(const struct run *run, struct sky_shadows_block *block)
{
    const struct sky_shadow_plan *sky = &run->plan->sky_shadows;
    struct mat4 to_maps = mat4_multiply(&sky->to_maps, &run->view.pose);
    mat4_store(&to_maps, block->to_maps);
    for (int i = 0; i < MOST_SKY_REGIONS; i++) {
        const struct sky_region *region = &sky->regions[i < sky->region_count ? i : 0];
        vec3_store(region->center, block->regions[i][0]);
        vec3_store(region->half, block->regions[i][1]);
    }
    block->depth_scale = (float)(1 / sky->depth);
    block->tile_texel = 1 / (float)sky->side;
    block->region_count = (float)sky->region_count;
    for (int i = 0; i < SKY_DIRECTIONS; i++) {
        vec3_store(sky->directions[i].towards, block->directions[i]);
        block->directions[i][3] = (float)sky->directions[i].weight;
    }
}
