#include "renderer/passes/meshes.h"

#include "base/srgb.h"

/* Whether one pass of shading is all that the picture needs. */
static bool is_plain(const struct frame *frame)
{
    return frame->pass_count <= 1 && !frame->needs.radiance && !frame->job->post_count &&
           !frame->blended.count && !frame_shows_sky(frame);
}

bool frame_lights_by_compute(const struct frame *frame)
{
    enum { MOST_LIGHTS = 65536 }; /* their bits fit the least shared memory that GLES allows */
    const struct lights *lights = &frame->lights;
    return !frame->gl->device.tuned_for_cpu && frame->job->settings.samples == 1 &&
           is_plain(frame) && !frame->needs.light_count && !lights->by_volumes &&
           lights->local_count > 0 && lights->local_count <= MOST_LIGHTS;
}

void pass_local_lights(struct frame *frame)
{
    const struct lights *lights = &frame->lights;
    if (lights->local_count == 0 || frame_lights_by_compute(frame))
        return;
    if (lights->by_volumes) {
        frame_stage(frame, "volumes");
        pass_volumes(frame);
    } else {
        frame_stage(frame, "tiles");
        pass_tiles(frame, false);
    }
}

static bool any_flagged(const struct draw_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (!draw_is_lit(list->items[i].draw))
            return true;
    return false;
}

static void use_lighting(struct frame *frame, enum local_lighting local, bool finish_picture)
{
    struct defines defines = frame_shading_defines(frame, frame_defines(frame), local);
    layers_define(frame, &defines);
    define_if(&defines, frame->hiding, "VEILED");
    define_if(&defines, frame->ssao, "SSAO");
    define_if(&defines, any_flagged(&frame->opaque), "FLAGGED");
    define_if(&defines, finish_picture, "FINISH_PICTURE");
    if (frame_lights_by_compute(frame)) {
        /* In few sizes, since each is a shader of its own. */
        int words = 2;
        while ((size_t)words * 32 < frame->lights.local_count)
            words *= 4;
        define_number(&defines, "LOCAL_LIGHT_WORDS", words);
        program_use(frame->gl, program_get(frame->gl, "lighting.comp", NULL, &defines));
    } else {
        program_use_fullscreen(frame->gl, "lighting.frag", &defines);
    }
    frame_bind(frame);
    frame_set_background(frame);
    if (frame->hiding)
        program_bind(frame->gl, "u_hiding", frame->hiding->texture, 0);
}

static void light_area(struct frame *frame, struct rect area, enum blend blend)
{
    area = rect_intersection(area, frame->covered);
    if (rect_is_empty(area))
        return;
    bool classes = frame->gbuffer.depth->samples > 1;
    gl_set_state((struct gl_state){
        .depth_test = classes ? GL_EQUAL : GL_LESS, .blend = blend, .scissor = &area});
    /* The shader tells the insides from the edges by the depth at which it is drawn. */
    for (int half_steps = classes; half_steps <= 2 * classes; half_steps++) {
        glDepthRangef(0.5F * (float)half_steps, 1);
        gl_draw_fullscreen(frame->gl);
    }
    glDepthRangef(0, 1);
}

/* llvmpipe runs a loop once even for an empty list, so it pays to shade such tiles without one. */
static bool much_is_unlit(const struct frame *frame)
{
    const struct lights *lights = &frame->lights;
    double lit = 0;
    for (int i = 0; i < lights->band_count; i++)
        lit += rect_area(rect_intersection(lights->lit_bands[i], frame->covered));
    return frame->gl->device.tuned_for_cpu && lights->band_count &&
           rect_area(frame->covered) - lit > 200000;
}

/* Into what is attached, which includes the depth copy: it keeps empty pixels from being shaded. */
static void light_gbuffer(struct frame *frame, enum blend blend, bool finish_picture)
{
    const struct lights *lights = &frame->lights;
    if (frame->opaque.count == 0)
        return;
    use_lighting(frame, lights_for_gbuffer(lights), finish_picture);
    if (!much_is_unlit(frame)) {
        light_area(frame, frame->covered, blend);
        return;
    }
    for (int i = 0; i < lights->band_count; i++)
        light_area(frame, lights->lit_bands[i], blend);
    use_lighting(frame, LOCAL_NONE, finish_picture);
    for (int i = 0; i < lights->band_count; i++) {
        struct rect lit = lights->lit_bands[i];
        light_area(frame, (struct rect){0, lit.top, lit.left, lit.bottom}, blend);
        light_area(frame, (struct rect){lit.right, lit.top, frame->view->width, lit.bottom}, blend);
    }
}

/* The plain case needs no float target and no further pass. */
static void shade_to_picture(struct frame *frame)
{
    bool by_compute = frame_lights_by_compute(frame);
    struct target *depth = by_compute ? NULL : gbuffer_depth_copy(frame);
    frame->picture = target_take(frame->gl, GL_RGBA8, frame->view->width, frame->view->height);
    targets_attach(&frame->picture, 1, depth);
    gl_set_state((struct gl_state){0});
    const double *background = frame->setting->background.value;
    float color[4] = {[3] = (float)background[3]};
    for (int i = 0; i < 3 && background[3] > 0; i++)
        color[i] = (float)srgb_encode(background[i]);
    glClearBufferfv(GL_COLOR, 0, color);
    if (!by_compute) {
        light_gbuffer(frame, BLEND_OFF, true);
        return;
    }
    use_lighting(frame, LOCAL_TILES, true);
    program_set_int(frame->gl, "u_local_count", (int)frame->lights.local_count);
    target_compute(frame->picture, (frame->view->width + 15) / 16, (frame->view->height + 7) / 8);
}

void pass_shade(struct frame *frame)
{
    if (frame->blended.count)
        pass_blended(frame);
    frame_stage(frame, "lighting");
    if (is_plain(frame)) {
        shade_to_picture(frame);
        return;
    }
    struct addition addition = addition_begin(frame, &frame->sum);
    addition_attach(&addition, NULL, gbuffer_depth_copy(frame));
    light_gbuffer(frame, addition.blend, false);
    addition_end(frame, &addition);
}
