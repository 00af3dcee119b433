#include "renderer/assets/models/assimp/animation.h"

#include <float.h>

static bool find_node(const struct import *import, const struct aiString *name, size_t *node)
{
    size_t place;
    if (!string_set_find(&import->node_names, name->data, &place))
        return false;
    *node = import->named_nodes[place];
    return true;
}

void import_skin(struct import *import, const struct aiMesh *mesh, size_t node, struct skin *skin)
{
    size_t count = (size_t)mesh->mNumBones + 1;
    if (!loader_charge_kept(import->loader, "", (double)(count * sizeof(struct mat4))))
        return;
    size_t *joints = ARENA_NEW(import->loader->arena, size_t, count);
    struct mat4 *matrices = ARENA_NEW(import->loader->arena, struct mat4, count);
    for (size_t i = 0; i < count; i++) {
        joints[i] = node;
        matrices[i] = mat4_identity();
        if (i == 0)
            continue;
        const struct aiBone *bone = mesh->mBones[i - 1];
        /* assimp leaves it zero for a Collada skin that has no bind_shape_matrix. */
        struct mat4 offset = import_matrix(&bone->mOffsetMatrix);
        if (mat4_determinant(&offset) != 0 && find_node(import, &bone->mName, &joints[i]))
            matrices[i] = offset;
        else
            LOADER_WARN(import->loader,
                        "the bone \"%s\" lacks a node or a bind pose, and moves nothing",
                        bone->mName.data);
    }
    *skin = (struct skin){count, joints, matrices};
}

/* Returns the key's time in ticks. */
static double read_key(const struct aiNodeAnim *channel, enum track_path path, size_t key,
                       float *value)
{
    if (path == PATH_ROTATION) {
        struct aiQuaternion turn = channel->mRotationKeys[key].mValue;
        vec3_store(vec3(turn.x, turn.y, turn.z), value);
        value[3] = turn.w;
        return channel->mRotationKeys[key].mTime;
    }
    const struct aiVectorKey *keys =
        path == PATH_SCALE ? channel->mScalingKeys : channel->mPositionKeys;
    vec3_store(vec3(keys[key].mValue.x, keys[key].mValue.y, keys[key].mValue.z), value);
    return keys[key].mTime;
}

static bool read_track(struct import *import, const struct aiNodeAnim *channel, double tick,
                       struct track *track)
{
    size_t count = track->key_count, components = track->path == PATH_ROTATION ? 4 : 3;
    if (!count ||
        !loader_charge_kept(import->loader, "", (double)(count * (components + 1) * sizeof(float))))
        return false;
    float *times = ARENA_NEW(import->loader->arena, float, count);
    float *values = arena_alloc(import->loader->arena, count, components * sizeof(float));
    for (size_t key = 0; key < count; key++) {
        double time = tick * read_key(channel, track->path, key, values + key * components);
        times[key] = (float)clamp(time, key ? times[key - 1] : -FLT_MAX, FLT_MAX);
    }
    track->components = components;
    track->times = times;
    track->values = values;
    return true;
}

/* assimp gives each channel all three tracks, so the node's matrix need not be taken apart. */
static struct animation convert(struct import *import, const struct aiAnimation *source)
{
    struct track *tracks =
        ARENA_NEW(import->loader->arena, struct track, 3 * (size_t)source->mNumChannels);
    struct animation animation = {.tracks = tracks};
    double tick = 1 / (source->mTicksPerSecond > 0 ? source->mTicksPerSecond : 25);
    for (unsigned i = 0; i < source->mNumChannels; i++) {
        const struct aiNodeAnim *channel = source->mChannels[i];
        const size_t counts[] = {channel->mNumPositionKeys, channel->mNumRotationKeys,
                                 channel->mNumScalingKeys};
        size_t node;
        if (!find_node(import, &channel->mNodeName, &node))
            continue;
        for (int path = PATH_TRANSLATION; path <= PATH_SCALE; path++) {
            struct track *track = &tracks[animation.track_count];
            *track = (struct track){.node = node, .path = path, .key_count = counts[path]};
            if (!read_track(import, channel, tick, track))
                continue;
            animation.track_count++;
            animation.end = fmax(animation.end, track->times[track->key_count - 1]);
        }
    }
    return animation;
}

void import_animations(struct import *import)
{
    struct model_data *data = import->loader->data;
    size_t count = import->scene->mNumAnimations;
    struct animation *animations = ARENA_NEW(&data->arena, struct animation, count);
    const char **names = ARENA_NEW(&data->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        char *name = arena_strdup(&data->arena, import->scene->mAnimations[i]->mName.data);
        text_make_valid(name);
        names[i] = name;
        animations[i] = convert(import, import->scene->mAnimations[i]);
    }
    data->animations = animations;
    data->model.animation_names = names;
    data->model.animation_count = count;
}
