#include "renderer/passes/lighting.h"

#include "base/srgb.h"
#include "renderer/passes/lights.h"
#include "renderer/passes/tiles.h"

static struct defines lighting_defines(const struct run *run, bool tiled)
{
    struct defines defines = run_defines(run);
    run_define_writes(run, &defines);
    run_define_tone_map(run, &defines);
    lights_define(run, tiled, &defines);
    define_if(&defines, run->step->has_flags, "FLAGGED");
    define_if(&defines, run->step->splits, "SPLIT_LAYERS");
    define_if(&defines, run->step->encodes, "FINISH_PICTURE");
    return defines;
}

static void clear_to_background(const struct run *run)
{
    run_attach(run);
    gl_set_state((struct gl_state){0});
    const double *background = run->plan->given.setting->background.value;
    float color[4] = {[3] = (float)background[3]};
    for (int i = 0; i < 3 && background[3] > 0; i++)
        color[i] = (float)srgb_encode(background[i]);
    glClearBufferfv(GL_COLOR, 0, color);
}

static void use_lighting(const struct run *run, bool tiled)
{
    struct defines defines = lighting_defines(run, tiled);
    run_use_fullscreen(run, "lighting.frag", &defines);
}

/* The classes of a MASK_EDGES, as twice their depth. */
enum pixel_class { ANY_PIXEL, INSIDE, ON_EDGE };

static void light_class(const struct run *run, struct rect area, enum pixel_class class)
{
    area = rect_intersection(area, run->step->view->draws.covered);
    if (rect_is_empty(area))
        return;
    gl_set_state((struct gl_state){.depth_test = class == ANY_PIXEL ? GL_LESS : GL_EQUAL,
                                   .blend = run->step->adds ? BLEND_ADD : BLEND_OFF,
                                   .scissor = &area});
    glDepthRangef(0.5F * (float)class, 1);
    gl_draw_fullscreen(run->gl);
    glDepthRangef(0, 1);
}

/* llvmpipe runs a loop once even for an empty list, so it pays to shade such tiles without one. */
static bool much_is_unlit(const struct run *run, const struct lit_bands *bands)
{
    struct rect covered = run->step->view->draws.covered;
    double lit = 0;
    for (int i = 0; i < bands->count; i++)
        lit += rect_area(rect_intersection(bands->rects[i], covered));
    return run->gl->device.can.tuned_for_cpu && rect_area(covered) - lit > 200000;
}

void pass_lighting(struct run *run)
{
    if (run->step->encodes)
        clear_to_background(run);
    if (run->step->view->draws.opaque.count == 0)
        return;
    const struct target *tiles = run->reads[ROLE_TILE_LISTS];
    const struct lit_bands *bands = tiles ? tiles->notes : NULL;
    use_lighting(run, tiles);
    if (tiles && run->reads[ROLE_VOLUME_LIGHT]) {
        light_class(run, run->step->view->draws.covered, ON_EDGE);
        use_lighting(run, false);
        light_class(run, run->step->view->draws.covered, INSIDE);
        return;
    }
    if (!bands || !much_is_unlit(run, bands)) {
        light_class(run, run->step->view->draws.covered, ANY_PIXEL);
        return;
    }
    for (int i = 0; i < bands->count; i++)
        light_class(run, bands->rects[i], ANY_PIXEL);
    use_lighting(run, false);
    for (int i = 0; i < bands->count; i++) {
        struct rect lit = bands->rects[i];
        light_class(run, (struct rect){0, lit.top, lit.left, lit.bottom}, ANY_PIXEL);
        light_class(run, (struct rect){lit.right, lit.top, run->view.width, lit.bottom}, ANY_PIXEL);
    }
}

void pass_computed_lighting(struct run *run)
{
    clear_to_background(run);
    size_t count = run->step->view->lights.local_count;
    /* In few sizes, since each is a shader of its own. */
    int words = 2;
    while ((size_t)words * 32 < count)
        words *= 4;
    struct defines defines = lighting_defines(run, count > 0);
    if (count)
        define_number(&defines, "LOCAL_LIGHT_WORDS", words);
    program_use(run->gl, program_get(run->gl, "lighting.comp", NULL, &defines));
    run_bind(run);
    program_set_int(run->gl, "u_local_count", (int)count);
    target_compute(run->writes[ROLE_COLOR], (run->view.width + 15) / 16,
                   (run->view.height + 7) / 8);
}
