#include "renderer/assets/models/gltf/animation.h"

#include "renderer/assets/models/gltf/accessors.h"
#include "renderer/assets/models/gltf/json.h"

#include <string.h>

static bool read_skin(struct gltf *gltf, int index, struct skin *skin)
{
    struct item item = gltf_list_item(&gltf->skins, index);
    const cJSON *numbers = gltf_array(gltf, &item, "joints");
    struct accessor *accessor = gltf_accessor(gltf, &item, "inverseBindMatrices", MAT4);
    size_t count = cJSON_GetArraySize(numbers);
    if (!count)
        return GLTF_FAIL(gltf, &item, "has no joints");
    if (accessor && accessor->count < count)
        return GLTF_FAIL(gltf, &item, "has %zu joints, but %s has %zu matrices", count,
                         accessor->item.place, accessor->count);
    const float *values = accessor ? gltf_accessor_keep(gltf, accessor) : NULL;
    size_t *joints = ARENA_NEW(gltf->loader->arena, size_t, count);
    struct mat4 *matrices = ARENA_NEW(gltf->loader->arena, struct mat4, count);
    const cJSON *number = numbers->child;
    for (size_t i = 0; i < count; i++, number = number->next) {
        int node = gltf_index_value(gltf, &item, "joints", number, &gltf->nodes);
        if (node == GLTF_NONE)
            return false;
        joints[i] = gltf->node_places[node];
        const float *m = values ? values + 16 * i : NULL;
        matrices[i] =
            m ? mat4_from_columns(VEC3_OF(m), VEC3_OF(m + 4), VEC3_OF(m + 8), VEC3_OF(m + 12))
              : mat4_identity();
    }
    *skin = (struct skin){count, joints, matrices};
    return true;
}

bool gltf_read_skins(struct gltf *gltf)
{
    struct model_data *data = gltf->loader->data;
    struct skin *skins = ARENA_NEW(&data->arena, struct skin, gltf->skins.count);
    data->skins = skins;
    data->skin_count = gltf->skins.count;
    for (size_t i = 0; i < gltf->nodes.count && gltf_ok(gltf); i++) {
        struct node *node = &gltf->node_data[gltf->node_places[i]];
        if (!node->mesh_count)
            continue;
        struct item item = gltf_list_item(&gltf->nodes, i);
        int index = gltf_index(gltf, &item, "skin", &gltf->skins);
        if (index == GLTF_NONE || (!skins[index].joints && !read_skin(gltf, index, &skins[index])))
            continue;
        node->skin = &skins[index];
        for (size_t mesh = 0; mesh < node->mesh_count; mesh++) {
            size_t needed = data->primitives[node->first_mesh + mesh].joints_needed;
            if (needed > node->skin->joint_count)
                return GLTF_FAIL(gltf, &item, "its mesh uses joint %zu, but skins[%d] has %zu",
                                 needed - 1, index, node->skin->joint_count);
        }
    }
    return gltf_ok(gltf);
}

static const float *read_times(struct gltf *gltf, struct accessor *input)
{
    const float *times = gltf_accessor_keep(gltf, input);
    for (size_t i = 1; times && !input->sorted && i < input->count; i++)
        if (times[i] < times[i - 1]) {
            (void)GLTF_FAIL(gltf, &input->item, "the time of key frame %zu is before that of %zu",
                            i, i - 1);
            return NULL;
        }
    input->sorted = true;
    return times;
}

static bool read_keys(struct gltf *gltf, const struct item *sampler, struct track *track)
{
    static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    static const int types[] = {VEC3, VEC4, VEC3, SCALAR};
    track->interpolation = gltf_choice(gltf, sampler, "interpolation", interpolations);
    struct accessor *input = gltf_accessor(gltf, sampler, "input", SCALAR);
    struct accessor *output = gltf_accessor(gltf, sampler, "output", types[track->path]);
    if (!gltf_require(gltf, sampler, "input") || !gltf_require(gltf, sampler, "output"))
        return false;
    size_t needed = input->count * (track->interpolation == INTERPOLATION_CUBIC ? 3 : 1) *
                    (track->components / output->components);
    if (!input->count || output->count != needed)
        return GLTF_FAIL(gltf, sampler, "%zu key frames need %zu values, but %s has %zu",
                         input->count, needed, output->item.place, output->count);
    track->key_count = input->count;
    track->times = read_times(gltf, input);
    track->values = gltf_accessor_keep(gltf, output);
    return track->times && track->values;
}

/* Returns whether the channel moves something that is read here. */
static bool read_channel(struct gltf *gltf, const struct item *channel, const struct list *samplers,
                         struct track *track)
{
    static const char *const paths[] = {"translation", "rotation", "scale", "weights", NULL};
    struct item target = gltf_object(gltf, channel, "target");
    int sampler = gltf_index(gltf, channel, "sampler", samplers);
    int index = gltf_index(gltf, &target, "node", &gltf->nodes);
    if (!gltf_require(gltf, channel, "sampler") || !gltf_require(gltf, channel, "target") ||
        index == GLTF_NONE || !gltf_require(gltf, &target, "path"))
        return false; /* with no node, an extension names the target, and has had its warning */
    track->node = gltf->node_places[index];
    track->path = gltf_choice(gltf, &target, "path", paths);
    const struct node *node = &gltf->node_data[track->node];
    if (track->path != PATH_WEIGHTS && node->matrix)
        return GLTF_FAIL(gltf, &target, "nodes[%d] has a matrix, so it cannot be animated", index);
    track->components = track->path == PATH_WEIGHTS    ? node->weight_count
                        : track->path == PATH_ROTATION ? 4
                                                       : 3;
    struct item keys = gltf_list_item(samplers, sampler);
    return track->components && read_keys(gltf, &keys, track);
}

bool gltf_read_animations(struct gltf *gltf)
{
    struct arena *arena = gltf->loader->arena;
    struct animation *animations = ARENA_NEW(arena, struct animation, gltf->animations.count);
    gltf->loader->data->animations = animations;
    for (size_t index = 0; index < gltf->animations.count && gltf_ok(gltf); index++) {
        struct animation *animation = &animations[index];
        struct item item = gltf_list_item(&gltf->animations, index);
        struct list channels = gltf_list(gltf, &item, "channels");
        struct list samplers = gltf_list(gltf, &item, "samplers");
        struct track *tracks = ARENA_NEW(arena, struct track, channels.count);
        animation->tracks = tracks;
        for (size_t i = 0; i < channels.count && gltf_ok(gltf); i++) {
            struct item channel = gltf_list_item(&channels, i);
            struct track *track = &tracks[animation->track_count];
            if (!read_channel(gltf, &channel, &samplers, track))
                continue;
            animation->track_count++;
            animation->end = fmax(animation->end, track->times[track->key_count - 1]);
        }
    }
    return gltf_ok(gltf);
}
