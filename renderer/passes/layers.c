#include "renderer/passes/frame.h"

static bool is_needed(const struct frame *frame, enum layer layer)
{
    return layer == LAYER_RADIANCE ? frame->needs.radiance
                                   : layer == LAYER_COLOR || frame->needs.glow;
}

int layers_define(const struct frame *frame, struct defines *defines)
{
    int count = 1;
    if (is_needed(frame, LAYER_RADIANCE))
        define_number(defines, "RADIANCE_LAYER", count++);
    if (is_needed(frame, LAYER_GLOW))
        define_number(defines, "GLOW_LAYER", count++);
    return count;
}

struct addition addition_begin(struct frame *frame, struct layers *sum)
{
    if (sum->of[LAYER_COLOR] && frame->gl->device.float_blend)
        return (struct addition){sum, *sum, BLEND_ADD};
    struct addition addition = {.sum = sum};
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++)
        if (is_needed(frame, layer))
            addition.layers.of[layer] =
                target_take(frame->gl, GL_RGBA32F, frame->view->width, frame->view->height);
    addition_attach(&addition, NULL, NULL);
    gl_set_state((struct gl_state){0});
    targets_clear();
    return addition;
}

void addition_attach(const struct addition *addition, struct target *extra,
                     const struct target *depth)
{
    struct target *attached[LAYER_COUNT + 1];
    int count = 0;
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++)
        if (addition->layers.of[layer])
            attached[count++] = addition->layers.of[layer];
    attached[count] = extra;
    targets_attach(attached, count + (extra != NULL), depth);
}

/* A device that cannot blend floats adds them in a shader. Takes over both. */
static struct target *add_images(struct gl *gl, struct target *a, struct target *b)
{
    struct target *sum = target_take(gl, a->format, a->width, a->height);
    target_draw_to(sum);
    struct defines defines = {0};
    define_if(&defines, true, "ADDEND");
    program_use_fullscreen(gl, "resolve.frag", &defines);
    program_bind(gl, "u_source", a->texture, 0);
    program_bind(gl, "u_addend", b->texture, 0);
    gl_draw_fullscreen(gl);
    target_give_back(&a);
    target_give_back(&b);
    return sum;
}

void addition_end(struct frame *frame, struct addition *addition)
{
    for (enum layer layer = 0; layer < LAYER_COUNT && addition->blend == BLEND_OFF; layer++) {
        struct target **sum = &addition->sum->of[layer], *added = addition->layers.of[layer];
        *sum = *sum ? add_images(frame->gl, *sum, added) : added;
    }
}
