#include "renderer/passes/aim.h"

#include "renderer/scene/lens_map.h"

struct view_block {
    float projection[16], unprojection[16], to_world[16];
    float near_plane[4];
    float size[2], near, far;
    float orthographic, mip_bias, point_size, padding;
};

struct view aim_view(struct gl *gl, const struct plan *plan, const struct step *step)
{
    int sample = step->aim.sample, samples = step->aim.samples;
    struct view aimed = step->view->view, *view = &aimed;
    view->cx -= aim_point(step->aim).x - 0.5;
    view->cy -= aim_point(step->aim).y - 0.5;
    struct vec3 corner = view_point_at(view, 0, 0, view->near);
    struct vec3 extent =
        vec3_sub(view_point_at(view, view->width, view->height, view->near), corner);
    int rows = plan->given.lens_map ? plan->given.lens_map->height : plan->given.job->height;
    glLineWidth(ceilf(view_fineness(view)));
    struct view_block block = {
        .near_plane = {(float)corner.x, (float)corner.y, (float)extent.x, (float)extent.y},
        .size = {(float)view->width, (float)view->height},
        .near = (float)view->near,
        .far = (float)view->far,
        .orthographic = view->ortho_height != 0,
        /* Several samples filter a texture themselves, so each may read a sharper mipmap. Their
         * biases spread over one level, which blends the two nearest. */
        .mip_bias = (float)((sample + 0.5) / samples - 0.5 - 0.5 * log2(samples)),
        .point_size = (1 + roundf((float)rows / 500)) * view_fineness(view),
    };
    struct mat4 projection = view_projection(view), unprojection = view_unprojection(view);
    mat4_store(&projection, block.projection);
    mat4_store(&unprojection, block.unprojection);
    mat4_store(&view->pose, block.to_world);
    gl_set_uniform_block(gl, UNIFORM_BLOCK_VIEW, &block, sizeof block);
    return aimed;
}

void aim_projection(struct gl *gl, const struct mat4 *projection)
{
    struct view_block block = {0};
    mat4_store(projection, block.projection);
    gl_set_uniform_block(gl, UNIFORM_BLOCK_VIEW, &block, sizeof block);
}
