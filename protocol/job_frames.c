#include "protocol/job_frames.h"

#include "base/memory.h"
#include "protocol/field_read.h"
#include "protocol/job_fields.h"
#include "protocol/material_fields.h"

#include <stdlib.h>
#include <string.h>

/* Of two with the same name, the later one counts. */
static void append_joints(struct job_object *changed, const struct job_object *object,
                          struct arena *arena)
{
    size_t count = object->joint_count + changed->joint_count;
    struct job_joint *joints = ARENA_NEW(arena, struct job_joint, count);
    memcpy(joints, object->joints, object->joint_count * sizeof *joints);
    memcpy(joints + object->joint_count, changed->joints, changed->joint_count * sizeof *joints);
    changed->joints = joints;
    changed->joint_count = count;
}

struct job_object job_object_changed(const struct job_object *object,
                                     const struct job_object *changes, struct arena *arena)
{
    struct job_object changed = *object;
    record_merge(&object_change_record, &changed, changes);
    changed.path = changes->path;
    if (object->material && changes->material) {
        struct job_material *merged = ARENA_NEW(arena, struct job_material, 1);
        *merged = *object->material;
        job_material_merge(merged, changes->material);
        changed.material = merged;
    }
    if (object->joints && changes->joints)
        append_joints(&changed, object, arena);
    return changed;
}

static void apply_frame(struct job_scene *scene, const struct job_frame *frame)
{
    const struct job_scene *given = &frame->scene;
    if (given->ground.given || given->ground.enabled)
        scene->ground = given->ground;
    if (given->lights_given) {
        scene->lights_given = true;
        scene->lights = given->lights;
        scene->light_count = given->light_count;
    }
    if (given->ambient.given)
        scene->ambient = given->ambient;
    if (given->environment.given)
        scene->environment = given->environment;
    if (given->background.given) {
        scene->background = given->background;
        scene->background_image = given->background_image;
    }
    if (given->time.given)
        scene->time = given->time;
}

static void change_objects(struct frame_objects *kept, const struct job_scene *original,
                           const struct job_frame *frame)
{
    const struct job_frame *before = kept->frame;
    size_t undone = before ? before->change_count : 0;
    kept->frame = frame;
    kept->changed_count = 0;
    if (frame == before || undone + frame->change_count == 0)
        return;
    if (!kept->objects) {
        kept->objects = memory_resize(NULL, original->object_count, sizeof *kept->objects);
        memcpy(kept->objects, original->objects, original->object_count * sizeof *kept->objects);
    }
    kept->changed = memory_reserve(kept->changed, &kept->changed_capacity,
                                   undone + frame->change_count, sizeof *kept->changed);
    arena_release(&kept->materials);
    for (size_t i = 0; i < undone; i++)
        kept->objects[before->changes[i].place] = original->objects[before->changes[i].place];
    for (size_t i = 0; i < frame->change_count; i++) {
        size_t place = kept->changed[kept->changed_count++] = frame->changes[i].place;
        kept->objects[place] = job_object_changed(&original->objects[place],
                                                  &frame->changes[i].fields, &kept->materials);
    }
    /* One that both frames change has this frame's path, and is listed already. */
    for (size_t i = 0; i < undone; i++) {
        size_t place = before->changes[i].place;
        if (kept->objects[place].path == original->objects[place].path)
            kept->changed[kept->changed_count++] = place;
    }
}

void frame_objects_release(struct frame_objects *kept)
{
    free(kept->objects);
    free(kept->changed);
    arena_release(&kept->materials);
    *kept = (struct frame_objects){0};
}

struct job_scene job_frame_scene(const struct job *job, size_t index, struct frame_objects *kept)
{
    struct job_scene scene = job->scene;
    const struct job_frames *frames = &job->frames;
    if (frames->sequence == SEQUENCE_LIST) {
        apply_frame(&scene, &frames->list[index]);
        change_objects(kept, &job->scene, &frames->list[index]);
        scene.objects = kept->objects ? kept->objects : scene.objects;
    }
    if (frames->sequence == SEQUENCE_ANIMATE)
        scene.time = (struct optional_number){true, frames->animate.start +
                                                        (double)index / frames->animate.fps};
    if (!scene.environment.given && !scene.lights_given && !scene.ambient.given)
        scene.environment.kind = ENVIRONMENT_STUDIO;
    return scene;
}
