/* An input is a job, and after a NUL the content of the files that it uploads. */
#include "protocol/job_frames.h"
#include "protocol/job_parse.h"
#include "protocol/job_views.h"
#include "renderer/assets/meshes/inline_mesh.h"
#include "tests/fuzz/fuzz.h"

enum { FRAMES_CHECKED = 8 };

static void check_inline_mesh(const struct job_mesh *source, struct file_set *files,
                              const struct limits *limits, struct arena *arena)
{
    struct content_key key;
    struct mesh mesh;
    struct error err = {0};
    if (mesh_key_from_job(&key, source, files, &err) &&
        mesh_from_job(&mesh, source, files, limits, arena, &err))
        check_mesh(&mesh);
    else
        check_error(&err);
}

static void check_job(const struct job *job, struct bytes upload, const struct limits *limits)
{
    assert(job->width > 0 && (uint64_t)job->width <= limits->image_side);
    assert(job->height > 0 && (uint64_t)job->height <= limits->image_side);
    assert(job->output_count > 0 && job->frames.count <= limits->frames);
    struct frame_objects kept = {0};
    for (size_t frame = 0; frame < job->frames.count && frame < FRAMES_CHECKED; frame++) {
        struct job_scene scene = job_frame_scene(job, frame, &kept);
        for (size_t i = 0; i < scene.object_count; i++) {
            const struct job_object *object = &scene.objects[i];
            assert(!!object->model + !!object->mesh + object->shape.given == 1);
        }
        for (size_t view = 0; view < job_view_count(job); view++) {
            const struct job_camera *camera = job_frame_camera(job, frame, view);
            for (size_t i = 0; i < camera->fit_count; i++)
                assert(camera->fit[i] < scene.object_count);
        }
    }
    frame_objects_release(&kept);
    struct arena arena = {0};
    struct file_set *files = files_create(job, fuzz_uploads(upload, upload), limits);
    for (size_t i = 0; i < job->scene.object_count; i++)
        if (job->scene.objects[i].mesh)
            check_inline_mesh(job->scene.objects[i].mesh, files, limits, &arena);
    files_destroy(files);
    arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes upload, text = fuzz_split((struct bytes){data, size}, &upload);
    struct limits limits = fuzz_limits();
    struct job job;
    struct error err = {0};
    if (job_parse_text(&job, text, &limits, &err))
        check_job(&job, upload, &limits);
    else
        check_error(&err);
    job_release(&job);
    return 0;
}
