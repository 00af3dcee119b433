#include "renderer/passes/gbuffer.h"

#include "renderer/passes/frame.h"

static const struct {
    const char *define, *sampler;
    GLenum format;
} targets[GBUFFER_TARGET_COUNT] = {
    [GBUFFER_PAINT] = {"PAINT_TARGET", "u_target0", GL_RGBA8},
    [GBUFFER_SURFACE] = {"SURFACE_TARGET", "u_target1", GL_RGBA8},
    [GBUFFER_NORMAL] = {"NORMAL_TARGET", "u_target2", GL_RGBA8},
    [GBUFFER_EMISSION] = {"EMISSION_TARGET", "u_emission_target", GL_RGBA8},
    [GBUFFER_RELIEF] = {"RELIEF_TARGET", "u_relief_target", GL_RGBA8},
    [GBUFFER_IDS] = {"IDS_TARGET", "u_ids_target", GL_RGBA8},
    [GBUFFER_PROBE] = {"PROBE_TARGET", "u_probe_target", GL_RGBA32F},
    [GBUFFER_TRUTH] = {"TRUTH_TARGET", "u_truth_target", GL_RGBA32F},
    [GBUFFER_SIGNATURE] = {"SIGNATURE_TARGET", "u_signature_target", GL_RGBA8},
};

static bool any_emits(const struct draw_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct material *material = &list->items[i].draw->surface->material;
        if (!material->unlit &&
            (material->emission[0] > 0 || material->emission[1] > 0 || material->emission[2] > 0))
            return true;
    }
    return false;
}

static void choose_targets(const struct frame *frame, enum gbuffer_use use,
                           bool wanted[GBUFFER_TARGET_COUNT])
{
    const struct needs *needs = &frame->needs;
    bool with_data = use == GBUFFER_FOR_CENTRES;
    wanted[GBUFFER_SIGNATURE] = use == GBUFFER_FOR_FOUR_SAMPLES;
    wanted[GBUFFER_PAINT] = wanted[GBUFFER_SURFACE] = true;
    wanted[GBUFFER_NORMAL] = layout_rows[frame->survey.layout].target_count > 2;
    wanted[GBUFFER_EMISSION] = needs->emission && (any_emits(&frame->opaque) ||
                                                   (needs->data && any_emits(&frame->blended)));
    wanted[GBUFFER_RELIEF] = frame->lights.relief_count > 0;
    wanted[GBUFFER_IDS] = with_data && needs->ids;
    wanted[GBUFFER_PROBE] = with_data && (needs->uvs || frame->previous_scene);
    wanted[GBUFFER_TRUTH] = with_data && needs->errors;
}

bool gbuffer_attach_next(const struct frame *frame, enum gbuffer_target *next,
                         struct defines *defines)
{
    const struct gbuffer *gbuffer = &frame->gbuffer;
    struct target *attached[GBUFFER_TARGET_COUNT];
    int count = 0;
    define_if(defines, true, layout_rows[gbuffer->layout].define);
    for (; *next < GBUFFER_TARGET_COUNT && count < frame->gl->device.max_targets; ++*next)
        if (gbuffer->targets[*next]) {
            define_number(defines, targets[*next].define, count);
            attached[count++] = gbuffer->targets[*next];
        }
    if (count)
        targets_attach(attached, count, gbuffer->depth);
    return count;
}

void gbuffer_end(struct gbuffer *gbuffer)
{
    target_give_back(&gbuffer->depth);
    target_give_back(&gbuffer->depth_copy);
    for (int i = 0; i < GBUFFER_TARGET_COUNT; i++)
        target_give_back(&gbuffer->targets[i]);
}

void gbuffer_begin(struct frame *frame, enum gbuffer_use use)
{
    struct gbuffer *gbuffer = &frame->gbuffer;
    int width = frame->view->width, height = frame->view->height;
    bool wanted[GBUFFER_TARGET_COUNT];
    choose_targets(frame, use, wanted);
    int samples = use == GBUFFER_FOR_FOUR_SAMPLES ? 4 : 1;
    gbuffer->layout = frame->survey.layout;
    gbuffer_end(gbuffer);

    /* With a stencil, depth takes twice the memory. */
    GLenum depth_format = frame->lights.by_volumes ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F;
    gbuffer->depth = target_take_samples(frame->gl, depth_format, width, height, samples);
    size_t bytes = target_bytes(gbuffer->depth);
    for (int i = 0; i < GBUFFER_TARGET_COUNT; i++)
        if (wanted[i]) {
            gbuffer->targets[i] =
                target_take_samples(frame->gl, targets[i].format, width, height, samples);
            bytes += target_bytes(gbuffer->targets[i]);
        }
    frame->gbuffer_bytes = bytes > frame->gbuffer_bytes ? bytes : frame->gbuffer_bytes;

    /* Shaders go by depth alone, so only the targets that are read back as they are need zeros. */
    gl_set_state((struct gl_state){.depth_write = true});
    enum gbuffer_target zeroed = samples > 1 ? GBUFFER_SIGNATURE : GBUFFER_IDS;
    targets_attach(&gbuffer->targets[zeroed], wanted[zeroed], gbuffer->depth);
    targets_clear();
    if (use == GBUFFER_FOR_CENTRES && frame->needs.raw_targets) {
        targets_attach(gbuffer->targets, 2 + wanted[GBUFFER_NORMAL], gbuffer->depth);
        targets_clear();
    }
    for (int i = 0; i < samples && samples > 1; i++) {
        glGetMultisamplefv(GL_SAMPLE_POSITION, i, gbuffer->sample_offsets[i]);
        gbuffer->sample_offsets[i][0] -= 0.5F;
        gbuffer->sample_offsets[i][1] -= 0.5F;
    }
}

static void find_edges(struct frame *frame)
{
    targets_attach(NULL, 0, frame->gbuffer.depth_copy);
    gl_set_state((struct gl_state){
        .depth_test = GL_ALWAYS, .depth_write = true, .scissor = &frame->covered});
    program_use_fullscreen(frame->gl, "edges.frag", NULL);
    gbuffer_bind(&frame->gbuffer, frame->gl);
    gl_draw_fullscreen(frame->gl);
}

struct target *gbuffer_depth_copy(struct frame *frame)
{
    struct gbuffer *gbuffer = &frame->gbuffer;
    const struct target *depth = gbuffer->depth;
    if (!gbuffer->depth_copy) {
        gbuffer->depth_copy = target_take(frame->gl, depth->format, depth->width, depth->height);
        if (depth->samples > 1)
            find_edges(frame);
        else
            target_copy_depth(gbuffer->depth_copy, depth, frame->covered);
    }
    return gbuffer->depth_copy;
}

void gbuffer_define(const struct gbuffer *gbuffer, struct defines *defines)
{
    define_if(defines, true, layout_rows[gbuffer->layout].define);
    for (int i = 0; i < GBUFFER_TARGET_COUNT; i++)
        define_if(defines, gbuffer->targets[i], targets[i].define);
}

void gbuffer_bind(const struct gbuffer *gbuffer, const struct gl *gl)
{
    for (int i = 0; i < GBUFFER_TARGET_COUNT; i++)
        if (gbuffer->targets[i])
            program_bind(gl, targets[i].sampler, gbuffer->targets[i]->texture, 0);
    program_set(gl, "u_sample_offsets", (const float *)gbuffer->sample_offsets);
    program_bind(gl, "u_depth", gbuffer->depth->texture, 0);
}
