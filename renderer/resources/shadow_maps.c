#include "renderer/resources/shadow_maps.h"

#include "base/memory.h"

static void replace_texture(struct target *target, GLenum kind, GLenum format, int width,
                            int height)
{
    glDeleteTextures(1, &target->texture);
    *target = (struct target){.format = format, .width = width, .height = height, .samples = 1};
    glGenTextures(1, &target->texture);
    glBindTexture(kind, target->texture);
    bool compared = format == GL_DEPTH_COMPONENT32F;
    const GLint parameters[][2] = {
        {GL_TEXTURE_MIN_FILTER, compared ? GL_LINEAR : GL_NEAREST},
        {GL_TEXTURE_MAG_FILTER, compared ? GL_LINEAR : GL_NEAREST},
        {GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE},
        {GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE},
        {GL_TEXTURE_COMPARE_MODE, compared ? GL_COMPARE_REF_TO_TEXTURE : GL_NONE},
        {GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL},
    };
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        glTexParameteri(kind, parameters[i][0], parameters[i][1]);
}

void shadow_maps_prepare(struct shadow_maps *maps, const struct shadow_plan *plan)
{
    if (!plan->needs_new_texture)
        return;
    replace_texture(&maps->target, GL_TEXTURE_2D_ARRAY, GL_DEPTH_COMPONENT32F, plan->side,
                    plan->side);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, maps->target.format, plan->side, plan->side,
                   plan->layer_count);
    maps->held.side = plan->side;
    maps->held.layer_count = plan->layer_count;
    for (int i = 0; i < MOST_SHADOW_LAYERS; i++)
        maps->held.contents[i] = (struct content_key){0};
}

struct target *shadow_maps_keep(struct shadow_maps *maps, const struct plan_target *target,
                                GLenum format)
{
    struct target *kept = &maps->kept[target->kept];
    if (kept->format != format || kept->width != target->width || kept->height != target->height) {
        replace_texture(kept, GL_TEXTURE_2D, format, target->width, target->height);
        glTexStorage2D(GL_TEXTURE_2D, 1, format, target->width, target->height);
    }
    return kept;
}

void shadow_maps_note(struct shadow_maps *maps, const struct plan *plan, bool drawn)
{
    const struct content_key nothing = {0};
    for (int i = 0; i < plan->shadows.layer_count; i++)
        maps->held.contents[i] = drawn ? plan->shadows.layers[i].content : nothing;
    for (const struct plan_target *target = plan->targets; target; target = target->next) {
        if (!target->kept)
            continue;
        maps->held.kept[target->kept] = drawn ? target->content : nothing;
        if (!drawn) /* it may have got no memory */
            maps->kept[target->kept].width = 0;
    }
}
