#include "renderer/passes/ground.h"

#include "renderer/passes/aim.h"
#include "renderer/passes/meshes.h"
#include "renderer/scene/lens_map.h"

void pass_silhouettes(struct run *run)
{
    const struct ground_plan *ground = &run->plan->ground;
    run_attach(run);
    gl_set_state((struct gl_state){.blend = BLEND_ADD});
    if (run->step->index == 0)
        targets_clear();
    glBlendEquation(GL_MAX);
    struct mesh_options options = {.fragment = "silhouette.frag"};
    define_if(&options.defines, run->step->index == 1, "LETS_LIGHT_THROUGH");
    for (int i = 0; i < GROUND_DIRECTIONS; i++) {
        struct vec3 towards = ground_direction(i);
        double slant = -ground->tallness / towards.z;
        aim_projection(run->gl, &(struct mat4){{{1, 0, slant * towards.x, 0},
                                                {0, 1, slant * towards.y, 0},
                                                {0, 0, 0, 0.5},
                                                {0, 0, 0, 1}}});
        int tile = i / 4, channel = i % 4;
        glViewport(tile % GROUND_TILES_ACROSS * ground->side,
                   tile / GROUND_TILES_ACROSS * ground->side, ground->side, ground->side);
        glColorMask(channel == 0, channel == 1, channel == 2, channel == 3);
        meshes_draw(run, &options);
    }
    glBlendEquation(GL_FUNC_ADD);
    aim_view(run->gl, run->plan, run->step);
}

static void use_on_grid(const struct run *run, const char *fragment, struct defines defines)
{
    define_number(&defines, "GRID_SIDE", run->plan->ground.side);
    run_use_fullscreen(run, fragment, &defines);
    gl_set_state((struct gl_state){0});
}

void pass_ground_sum(struct run *run)
{
    const struct ground_plan *ground = &run->plan->ground;
    use_on_grid(run, "ground_sum.frag", (struct defines){0});
    program_set(run->gl, "u_weights", ground->weights);
    PROGRAM_SET(run->gl, "u_top", (float)(ground->tallness / ground->reach),
                (float)(ground->tallness * ground->side / 2));
    gl_draw_fullscreen(run->gl);
}

static void smooth_source(const struct run *run)
{
    program_bind(run->gl, "u_source", run->reads[ROLE_SOURCE]->texture, gl_smooth_sampler(run->gl));
}

void pass_ground_blur(struct run *run)
{
    struct defines defines = {0};
    define_if(&defines, run->step->index == 1, "SECOND_AXIS");
    use_on_grid(run, "ground_blur.frag", defines);
    smooth_source(run);
    gl_draw_fullscreen(run->gl);
}

/* Where the ray through a point of the image meets the grid, as x / z and y / z. That is linear in
 * the point, and z is positive where the ray descends. */
static struct vec3 meet_grid(const struct view *view, const struct mat4 *to_grid, double x,
                             double y)
{
    struct vec3 start = view_point_at(view, x, y, 0);
    struct vec3 way = mat4_direction(to_grid, vec3_sub(view_point_at(view, x, y, 1), start));
    start = mat4_point(to_grid, start);
    return vec3(start.z * way.x - start.x * way.z, start.z * way.y - start.y * way.z, -way.z);
}

static void set_rays(const struct run *run, const struct mat4 *to_grid)
{
    struct vec3 corner = meet_grid(&run->view, to_grid, 0, 0);
    /* In the grid's heights, whatever the scene's scale. */
    double scale = 1 / vec3_length(VEC3_OF(to_grid->m[2]));
    struct vec3 across = vec3_sub(meet_grid(&run->view, to_grid, 1, 0), corner);
    struct vec3 down = vec3_sub(meet_grid(&run->view, to_grid, 0, 1), corner);
    program_set_matrix(run->gl, "u_pixel_to_grid",
                       mat4_from_columns(vec3_scale(across, scale), vec3_scale(down, scale),
                                         vec3_scale(corner, scale), vec3(0, 0, 0)));
}

/* The largest x / z and y / z, to each side, that are within a lens's image all along its border.
 */
static struct box lens_window(const struct lens_map *map)
{
    const double widest = 6; /* some 80 degrees */
    struct box window = {vec3(-widest, -widest, 0), vec3(widest, widest, 0)};
    struct vec3 ray;
    for (int x = 0; x < map->width; x++) {
        if (lens_map_ray(map, x, 0, &ray) && ray.z < 0)
            window.max.y = fmin(window.max.y, ray.y / -ray.z);
        if (lens_map_ray(map, x, map->height - 1, &ray) && ray.z < 0)
            window.min.y = fmax(window.min.y, ray.y / -ray.z);
    }
    for (int y = 0; y < map->height; y++) {
        if (lens_map_ray(map, 0, y, &ray) && ray.z < 0)
            window.min.x = fmax(window.min.x, ray.x / -ray.z);
        if (lens_map_ray(map, map->width - 1, y, &ray) && ray.z < 0)
            window.max.x = fmin(window.max.x, ray.x / -ray.z);
    }
    return window;
}

/* From (x, y, 1) of the view, which may be a band or a lens's part, to where that is in the whole
 * image: x / z and y / z are -1 and 1 at its outermost pixels. */
static struct mat4 pixel_to_image(const struct run *run)
{
    const struct plan_request *given = &run->plan->given;
    struct box window = {vec3(0.5, 0.5, 0),
                         vec3(given->view->width - 0.5, given->view->height - 0.5, 0)};
    struct vec3 across = vec3(1, 0, 0), down = vec3(0, 1, 0),
                corner = vec3(0, run->step->view->top, 1);
    if (given->lens_part) {
        window = lens_window(given->lens_map);
        struct mat4 to_camera =
            given->lens_part->turned ? given->lens_part->pinhole.pose : mat4_identity();
        for (int column = 0; column < 3; column++)
            to_camera.m[2][column] *= -1;
        across = mat4_direction(&to_camera, vec3(1 / run->view.fx, 0, 0));
        down = mat4_direction(&to_camera, vec3(0, -1 / run->view.fy, 0));
        corner = mat4_direction(&to_camera, view_point_at(&run->view, 0, 0, 1));
    }
    struct vec3 middle = box_center(window);
    double x = 2 / fmax(box_size(window).x, 1e-6), y = 2 / fmax(box_size(window).y, 1e-6);
    struct mat4 to_image = {
        {{x, 0, -x * middle.x}, {0, y, -y * middle.y}, {0, 0, 1}, {0, 0, 0, 1}}};
    struct mat4 to_window = mat4_from_columns(across, down, corner, vec3(0, 0, 0));
    return mat4_multiply(&to_image, &to_window);
}

static void set_fade(const struct run *run)
{
    const double share = 0.2; /* of half the shorter side */
    const struct plan_request *given = &run->plan->given;
    double aspect = given->lens_part ? (double)given->lens_map->width / given->lens_map->height
                                     : (double)given->view->width / given->view->height;
    program_set_matrix(run->gl, "u_pixel_to_image", pixel_to_image(run));
    PROGRAM_SET(run->gl, "u_fade_steepness", (float)(fmax(aspect, 1) / share),
                (float)(fmax(1 / aspect, 1) / share));
}

void pass_ground(struct run *run)
{
    const struct ground_plan *ground = &run->plan->ground;
    struct mat4 to_grid = mat4_multiply(&ground->to_grid, &run->view.pose);
    struct mat4 to_view = mat4_inverse(&to_grid);
    int traits = lights_shadow_traits(&run->step->view->lights);
    struct view unclipped = run->view;
    unclipped.near = unclipped.ortho_height ? -INFINITY : 1e-3 * unclipped.near;
    unclipped.far = INFINITY;
    struct rect area =
        traits ? (struct rect){0, 0, run->view.width, run->view.height}
               : view_box_rect(&unclipped, (struct box){vec3(-1, -1, 0), vec3(1, 1, 0)}, &to_view);
    bool from_below = !run->view.ortho_height && to_grid.m[2][3] <= 0;
    if (from_below || rect_is_empty(area))
        return;

    struct defines defines = {0};
    if (traits)
        define_number(&defines, "SHADOWED_LIGHTS", traits);
    define_if(&defines, traits & TRAIT_SOFT_SHADOW, "SOFT_SHADOWS");
    run_use_fullscreen(run, "ground.frag", &defines);
    gl_set_state((struct gl_state){.scissor = &area});
    smooth_source(run);
    set_rays(run, &to_grid);
    program_set_matrix(run->gl, "u_grid_to_view", to_view);
    set_fade(run);
    PROGRAM_SET(run->gl, "u_strength_and_irradiance",
                (float)run->plan->given.scene->ground.strength,
                (float)fmin(ground->irradiance, 1e30));
    gl_draw_fullscreen(run->gl);
}
