#include "renderer/assets/models/pose.h"

#include "renderer/assets/models/deform.h"
#include "renderer/assets/models/joints.h"
#include "renderer/assets/models/model_data.h"

#include <float.h>

/* What an animation or a joint has changed in a node. */
struct node_change {
    struct transform *transform;
    const struct mat4 *matrix; /* in place of the node's own */
    double *weights;
    size_t mover; /* 1 more than the nearest node that it moves, from this one up; or 0 */
};

struct posing {
    const struct model_data *data;
    struct arena *arena, scratch;
    int variant;
    struct node_change *changes;
    const struct mat4 *matrices;
    const struct mat4 *(*joints)[2]; /* of each skin, plain and mirrored, once they are needed */
};

static const struct mat4 mirror = {{{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

bool matrix_is_finite(const struct mat4 *matrix)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (!(fabs(matrix->m[row][column]) <= FLT_MAX))
                return false;
    return true;
}

/* What an animation blows up beyond all numbers shrinks to nothing instead. */
static struct mat4 finite_product(const struct mat4 *a, const struct mat4 *b)
{
    struct mat4 product = mat4_multiply(a, b);
    return matrix_is_finite(&product) ? product : (struct mat4){.m[3][3] = 1};
}

static struct mat4 transform_matrix(const struct transform *transform)
{
    return mat4_from_trs(VEC3_OF(transform->translation), transform->rotation,
                         VEC3_OF(transform->scale));
}

static void apply_track(struct posing *posing, const struct track *track, double time)
{
    struct node_change *change = &posing->changes[track->node];
    if (track->path == PATH_WEIGHTS) {
        if (!change->weights)
            change->weights = ARENA_NEW(&posing->scratch, double, track->components);
        track_sample(track, time, change->weights);
        return;
    }
    if (!change->transform) {
        change->transform = ARENA_NEW(&posing->scratch, struct transform, 1);
        *change->transform = posing->data->nodes[track->node].transform;
    }
    double *const properties[] = {
        [PATH_TRANSLATION] = change->transform->translation,
        [PATH_ROTATION] = change->transform->rotation,
        [PATH_SCALE] = change->transform->scale,
    };
    track_sample(track, time, properties[track->path]);
}

static void apply_joints(struct posing *posing, const struct job_joint *const *settings)
{
    const struct model *model = &posing->data->model;
    for (size_t i = 0; i < model->joint_names.count; i++) {
        if (model->joints[i].type == JOINT_FIXED)
            continue;
        size_t node = model->joints[i].node;
        struct mat4 *moved = ARENA_NEW(&posing->scratch, struct mat4, 1);
        struct mat4 motion = joint_motion(model, i, settings);
        *moved = mat4_multiply(posing->data->nodes[node].matrix, &motion);
        posing->changes[node].matrix = moved;
    }
}

static void find_movers(const struct model *model, struct node_change *changes)
{
    for (size_t i = 0; i < model->node_count; i++) {
        int parent = model->nodes[i].parent;
        bool moves = changes[i].transform || changes[i].matrix;
        changes[i].mover = moves ? i + 1 : parent < 0 ? 0 : changes[parent].mover;
    }
}

static const struct mat4 *place_nodes(const struct model_data *data,
                                      const struct node_change *changes, struct arena *arena)
{
    struct mat4 *matrices = ARENA_NEW(arena, struct mat4, data->all_node_count);
    const struct mat4 identity = mat4_identity();
    for (size_t i = 0; i < data->all_node_count; i++) {
        const struct node *node = &data->nodes[i];
        const struct mat4 *matrix = changes && changes[i].matrix ? changes[i].matrix : node->matrix;
        struct mat4 local = changes && changes[i].transform ? transform_matrix(changes[i].transform)
                            : matrix                        ? *matrix
                                                            : transform_matrix(&node->transform);
        int parent = data->model.nodes[i].parent;
        const struct mat4 *above = parent < 0 ? &identity : &matrices[parent];
        matrices[i] = changes ? finite_product(above, &local) : mat4_multiply(above, &local);
    }
    return matrices;
}

const struct mat4 *model_rest_matrices(const struct model_data *data, struct arena *arena)
{
    return place_nodes(data, NULL, arena);
}

static const struct mat4 *joint_matrices(struct posing *posing, const struct skin *skin,
                                         bool mirrored)
{
    const struct mat4 **known = &posing->joints[skin - posing->data->skins][mirrored];
    if (*known)
        return *known;
    struct mat4 *joints = ARENA_NEW(&posing->scratch, struct mat4, skin->joint_count);
    for (size_t i = 0; i < skin->joint_count; i++) {
        joints[i] = mat4_multiply(&posing->matrices[skin->joints[i]], &skin->inverse_bind[i]);
        if (mirrored)
            joints[i] = mat4_multiply(&mirror, &joints[i]);
    }
    return *known = joints;
}

static const struct material *choose_material(const struct primitive *primitive, int variant)
{
    for (size_t i = 0; variant != POSE_NONE && i < primitive->variant_count; i++)
        if (primitive->variants[i].variant == variant)
            return primitive->variants[i].material;
    return primitive->material;
}

static struct model_instance place_mesh(struct posing *posing, size_t node_index, size_t mesh)
{
    const struct node *node = &posing->data->nodes[node_index];
    const struct primitive *primitive = &posing->data->primitives[mesh];
    struct model_instance instance = {
        .mesh = mesh,
        .material = choose_material(primitive, posing->variant),
        .matrix = posing->matrices[node_index],
        .node = node_index,
        .mover = node->skin ? 0 : posing->changes[node_index].mover,
    };
    const struct mat4 *joints = NULL;
    if (node->skin && primitive->influence_count) {
        /* Joints alone place a skinned mesh, but its node still decides the winding: a mirrored
         * one is skinned into a mirrored space, which its matrix undoes. */
        bool mirrored = mat4_determinant(&instance.matrix) < 0;
        instance.matrix = mirrored ? mirror : mat4_identity();
        joints = joint_matrices(posing, node->skin, mirrored);
    }
    const double *animated = posing->changes[node_index].weights;
    instance.deformed = mesh_deform(&posing->data->model.meshes[mesh], primitive,
                                    animated ? animated : node->weights, joints, posing->arena);
    return instance;
}

/* Returns the end of what it wrote. */
static struct model_instance *add_instances(struct posing *posing, size_t node_index,
                                            struct model_instance *next)
{
    const struct node *node = &posing->data->nodes[node_index];
    for (size_t i = 0; i < node->mesh_count; i++) {
        struct model_instance instance = place_mesh(posing, node_index, node->first_mesh + i);
        if (!node->copies)
            *next++ = instance;
        for (size_t copy = 0; node->copies && copy < node->copy_count; copy++, next++) {
            struct mat4 local = transform_matrix(&node->copies[copy]);
            *next = instance;
            next->matrix = finite_product(&instance.matrix, &local);
        }
    }
    return next;
}

static struct job_light place_light(struct job_light light, const struct mat4 *matrix)
{
    struct vec3 back = vec3_normalize(mat4_column(matrix, 2));
    if (vec3_length(back) == 0)
        back = vec3(0, 0, 1);
    const double direction[3] = {-back.x, -back.y, -back.z};
    for (int i = 0; i < 3; i++) {
        light.position[i] = matrix->m[i][3];
        light.direction[i] = direction[i];
    }
    return light;
}

static struct model_pose flatten(struct posing *posing)
{
    const struct model_data *data = posing->data;
    struct model_pose pose = {.node_matrices = posing->matrices};
    for (size_t i = 0; i < data->model.node_count; i++) {
        const struct node *node = &data->nodes[i];
        pose.instance_count += node->mesh_count * (node->copies ? node->copy_count : 1);
        pose.camera_count += node->camera != NULL;
        pose.light_count += node->light != NULL;
    }
    struct model_instance *instance =
        ARENA_NEW(posing->arena, struct model_instance, pose.instance_count);
    struct model_camera *camera = ARENA_NEW(posing->arena, struct model_camera, pose.camera_count);
    struct job_light *light = ARENA_NEW(posing->arena, struct job_light, pose.light_count);
    size_t *light_node = ARENA_NEW(posing->arena, size_t, pose.light_count);
    pose.light_nodes = light_node;
    pose.instances = instance;
    pose.cameras = camera;
    pose.lights = light;
    for (size_t i = 0; i < data->model.node_count; i++) {
        const struct node *node = &data->nodes[i];
        instance = add_instances(posing, i, instance);
        if (node->camera) {
            *camera = *node->camera;
            camera->node_name = data->model.nodes[i].name;
            camera++->pose = posing->matrices[i];
        }
        if (node->light) {
            *light++ = place_light(*node->light, &posing->matrices[i]);
            *light_node++ = i;
        }
    }
    return pose;
}

size_t model_deformable_bytes(const struct model *model)
{
    const struct model_data *data = (const struct model_data *)model;
    size_t vertices = 0;
    for (size_t i = 0; i < model->node_count; i++) {
        const struct node *node = &data->nodes[i];
        for (size_t k = 0; (node->skin || node->weight_count) && k < node->mesh_count; k++)
            vertices += model->meshes[node->first_mesh + k].vertex_count;
    }
    return vertices * 3 * sizeof(float);
}

static struct model_pose pose_with(const struct model *model, int animation, double time,
                                   int variant, const struct job_joint *const *settings,
                                   struct arena *arena)
{
    const struct model_data *data = (const struct model_data *)model;
    struct posing posing = {.data = data, .arena = arena, .variant = variant};
    posing.changes = ARENA_NEW(&posing.scratch, struct node_change, data->all_node_count);
    posing.joints = arena_alloc(&posing.scratch, data->skin_count, sizeof *posing.joints);
    if (animation != POSE_NONE)
        for (size_t i = 0; i < data->animations[animation].track_count; i++)
            apply_track(&posing, &data->animations[animation].tracks[i], time);
    apply_joints(&posing, settings);
    find_movers(model, posing.changes);
    posing.matrices = place_nodes(data, posing.changes, arena);
    struct model_pose pose = flatten(&posing);
    arena_release(&posing.scratch);
    return pose;
}

struct model_pose model_pose(const struct model *model, int animation, double time, int variant,
                             struct arena *arena)
{
    return pose_with(model, animation, time, variant, NULL, arena);
}

struct model_pose model_pose_with_joints(const struct model *model,
                                         const struct job_joint *const *settings,
                                         struct arena *arena)
{
    return pose_with(model, POSE_NONE, 0, POSE_NONE, settings, arena);
}

double model_animation_end(const struct model *model, size_t animation)
{
    return ((const struct model_data *)model)->animations[animation].end;
}
