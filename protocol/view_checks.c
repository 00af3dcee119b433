#include "protocol/view_checks.h"

#include "base/memory.h"
#include "protocol/field_messages.h"
#include "protocol/job_names.h"
#include "protocol/job_views.h"

#include <stdlib.h>

bool check_intrinsics(struct field_reader *reader, const cJSON *json, void *target)
{
    const struct job_distortion *distortion = &((struct job_intrinsics *)target)->distortion;
    size_t count = distortion->terms.count;
    const cJSON *given = cJSON_GetObjectItem(json, "distortion");
    const char *key = given ? given->string : NULL;
    if (count == 0 || count == 4)
        return true;
    if (distortion->model == LENS_FISHEYE)
        return REFUSE(reader, key, "a fisheye has 4 terms, k1 to k4, not %zu", count);
    return count == 5 || count == 8 || count == 12 || count == MOST_DISTORTION_TERMS ||
           REFUSE(reader, key,
                  "expected 4, 5, 8, 12 or 14 terms, not %zu: k1, k2, p1, p2[, k3[, k4, k5, k6[, "
                  "s1, s2, s3, s4[, tau_x, tau_y]]]]",
                  count);
}

bool check_named_camera(struct field_reader *reader, const cJSON *json, void *target)
{
    if (!json->string[0] || !is_image_name(json->string))
        return REFUSE(reader, NULL,
                      "a camera's name becomes a file name: it cannot be empty, start with a dot, "
                      "hold a slash or a control character, or be longer than %d bytes",
                      LONGEST_IMAGE_NAME);
    ((struct job_camera *)target)->name = arena_strdup(reader->arena, json->string);
    string_set_add(&names_of(reader)->cameras, json->string);
    return true;
}

bool check_cameras(struct field_reader *reader, const cJSON *json, void *target)
{
    (void)target;
    return json->child || REFUSE(reader, NULL, "there is none; add one or leave the field out");
}

static bool find_camera(struct field_reader *reader, const char *name, size_t *place)
{
    const struct string_set *names = &names_of(reader)->cameras;
    if (!names->count)
        return REFUSE(reader, NULL, "the job has no \"cameras\"; give the frame a \"camera\"");
    return string_set_find(names, name, place) ||
           field_refuse_name(reader, "camera", name, (const char *const *)names->items,
                             names->count);
}

bool start_from_named_camera(struct field_reader *reader, const cJSON *json, void *target)
{
    size_t place = 0;
    if (!find_camera(reader, json->string, &place))
        return false;
    *(struct job_camera *)target = names_of(reader)->job->cameras[place];
    return true;
}

bool start_from_settings(struct field_reader *reader, const cJSON *json, void *target)
{
    (void)json;
    *(struct job_settings *)target = names_of(reader)->job->settings;
    return true;
}

static bool check_size_is_kept(struct field_reader *reader, const cJSON *json,
                               const struct job_camera *camera, struct job_view view)
{
    bool wider = camera->width.given && camera->width.value != view.width;
    if (!wider && (!camera->height.given || camera->height.value == view.height))
        return true;
    return REFUSE(reader, cJSON_GetObjectItem(json, wider ? "width" : "height")->string,
                  "a camera keeps its size through a job, and this one's is %dx%d", view.width,
                  view.height);
}

bool check_frame_camera(struct field_reader *reader, const cJSON *json, void *target)
{
    const struct job *job = names_of(reader)->job;
    if (job->camera_count)
        return REFUSE(reader, NULL,
                      "the job has \"cameras\", so a frame changes them by name, as in "
                      "\"cameras\": {\"%.60s\": {...}}",
                      job->cameras[0].name);
    return check_size_is_kept(reader, json, ((struct job_frame *)target)->camera, job_view(job, 0));
}

bool check_camera_change(struct field_reader *reader, const cJSON *json, void *target)
{
    size_t place = 0;
    return find_camera(reader, json->string, &place) &&
           check_size_is_kept(reader, json, target, job_view(names_of(reader)->job, place));
}

bool check_image_names(struct field_reader *reader, const cJSON *json, const struct job *job)
{
    struct string_set names = {0};
    bool ok = true;
    for (size_t i = 0; ok && job->camera_count && i < job_image_count(job); i++) {
        const char *key = cJSON_GetObjectItem(json, "cameras")->string;
        char *name = job_image_name(job, i);
        if (!is_image_name(name))
            ok = REFUSE(reader, key,
                        "a camera's and an output's name make a file name, so together they have "
                        "under %d bytes; shorten \"%.60s\"",
                        LONGEST_IMAGE_NAME, name);
        else if (string_set_add(&names, name) < i)
            ok = REFUSE(reader, key, "two images would be called \"%s\"; rename a camera", name);
        free(name);
    }
    string_set_release(&names);
    return ok;
}
