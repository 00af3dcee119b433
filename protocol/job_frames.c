#include "protocol/job_frames.h"

#include "protocol/field_read.h"
#include "protocol/job_fields.h"
#include "protocol/material_fields.h"

#include <string.h>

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
    return changed;
}

static void apply_frame(struct job_scene *scene, const struct job_frame *frame, struct arena *arena)
{
    const struct job_scene *given = &frame->scene;
    if (given->lights_given) {
        scene->lights_given = true;
        scene->lights = given->lights;
        scene->light_count = given->light_count;
    }
    if (given->ambient.given)
        scene->ambient = given->ambient;
    if (given->environment.given)
        scene->environment = given->environment;
    if (given->background.given)
        scene->background = given->background;
    if (given->time.given)
        scene->time = given->time;
    if (!frame->change_count)
        return;
    struct job_object *objects = ARENA_NEW(arena, struct job_object, scene->object_count);
    memcpy(objects, scene->objects, scene->object_count * sizeof *objects);
    for (size_t i = 0; i < frame->change_count; i++) {
        struct job_object *object = &objects[frame->changes[i].place];
        *object = job_object_changed(object, &frame->changes[i].fields, arena);
    }
    scene->objects = objects;
}

struct job_scene job_frame_scene(const struct job *job, size_t index, struct arena *arena)
{
    struct job_scene scene = job->scene;
    const struct job_frames *frames = &job->frames;
    if (frames->sequence == SEQUENCE_LIST)
        apply_frame(&scene, &frames->list[index], arena);
    if (frames->sequence == SEQUENCE_ANIMATE)
        scene.time = (struct optional_number){true, frames->animate.start +
                                                        (double)index / frames->animate.fps};
    if (!scene.environment.given && !scene.lights_given && !scene.ambient.given)
        scene.environment.kind = ENVIRONMENT_STUDIO;
    return scene;
}

const struct job_camera *job_frame_camera(const struct job *job, size_t index)
{
    bool replaced = job->frames.sequence == SEQUENCE_LIST && job->frames.list[index].camera;
    return replaced ? job->frames.list[index].camera : &job->camera;
}
