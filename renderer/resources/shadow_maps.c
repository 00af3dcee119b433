#include "renderer/resources/shadow_maps.h"

#include "base/memory.h"

void shadow_maps_prepare(struct shadow_maps *maps, const struct shadow_plan *plan)
{
    if (!plan->needs_new_texture)
        return;
    glDeleteTextures(1, &maps->target.texture);
    *maps = (struct shadow_maps){
        .target = {.format = GL_DEPTH_COMPONENT32F, .width = plan->side, .height = plan->side},
        .held = {.side = plan->side, .layer_count = plan->layer_count}};
    glGenTextures(1, &maps->target.texture);
    glBindTexture(GL_TEXTURE_2D_ARRAY, maps->target.texture);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, maps->target.format, plan->side, plan->side,
                   plan->layer_count);
    static const GLint parameters[][2] = {
        {GL_TEXTURE_MIN_FILTER, GL_LINEAR},
        {GL_TEXTURE_MAG_FILTER, GL_LINEAR},
        {GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE},
        {GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE},
        {GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE},
        {GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL},
    };
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        glTexParameteri(GL_TEXTURE_2D_ARRAY, parameters[i][0], parameters[i][1]);
}
