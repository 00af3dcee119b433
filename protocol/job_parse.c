#include "protocol/job_parse.h"

#include "base/json.h"
#include "protocol/field_read.h"
#include "protocol/field_values.h"
#include "protocol/job_checks.h"
#include "protocol/job_fields.h"

#include <inttypes.h>
#include <stdlib.h>

/* Before anything else, since another version may have fields that this one lacks. */
static bool check_version(const cJSON *json, struct error *err)
{
    const cJSON *version = cJSON_IsObject(json) ? cJSON_GetObjectItem(json, "version") : NULL;
    if (!version || !cJSON_IsNumber(version) || version->valuedouble == JOB_VERSION)
        return true;
    error_set(err, ERROR_UNSUPPORTED, "this deferd reads jobs of version %d, not %g", JOB_VERSION,
              version->valuedouble);
    error_set_path(err, "%s", version->string);
    return false;
}

/* An object's change is a few bytes of text and hundreds once parsed, so they are counted first. */
static bool check_changes_fit(struct field_reader *reader, const cJSON *json)
{
    const cJSON *frames = cJSON_GetObjectItem(json, "frames"), *frame;
    size_t count = 0;
    cJSON_ArrayForEach (frame, frames)
        count += cJSON_GetArraySize(cJSON_GetObjectItem(frame, "objects"));
    return field_check_room(reader, count * sizeof(struct job_object_change));
}

bool job_parse(struct job *job, const cJSON *json, const struct limits *limits, struct error *err)
{
    *job = (struct job){
        .camera.path = "camera",
        .scene.environment.path = "scene.environment",
        .frames.count = 1,
    };
    if (!cJSON_IsObject(json))
        return FAIL(err, ERROR_INVALID_JOB, "a job is a JSON object, such as {\"scene\": {...}}");
    record_init(job_field.record, job);
    struct job_names names = {
        .job = job,
        .turntable = cJSON_HasObjectItem(cJSON_GetObjectItem(json, "frames"), "turntable") ||
                     cJSON_HasObjectItem(cJSON_GetObjectItem(json, "frames"), "spin")};
    struct field_reader reader = {
        .arena = &job->arena,
        .limits = limits,
        .files = &job->named_files,
        .warnings = &job->warnings,
        .err = err,
        .context = &names,
    };
    bool ok = check_version(json, err) && check_changes_fit(&reader, json) &&
              field_read(&reader, &job_field, json, job);
    string_set_release(&names.materials);
    string_set_release(&names.objects);
    string_set_release(&names.cameras);
    free(names.object_places);
    free(names.frame_giving_id);
    return ok;
}

cJSON *job_read_json(struct arena *arena, struct bytes text, const struct limits *limits,
                     enum error_code code, struct error *err)
{
    cJSON *json = json_parse_into(arena, text, (unsigned)limits->job_nesting, code, err);
    if (!json && err->code == ERROR_LIMIT)
        error_prefix(err, "past the limit job_nesting");
    return json;
}

bool job_parse_text(struct job *job, struct bytes text, const struct limits *limits,
                    struct error *err)
{
    *job = (struct job){0};
    if (text.size > limits->job_bytes)
        return FAIL(err, ERROR_LIMIT,
                    "the job has %zu bytes, past the limit of %" PRIu64
                    " (job_bytes); large meshes can go in .npy files",
                    text.size, limits->job_bytes);
    struct arena tree = {0};
    cJSON *json = job_read_json(&tree, text, limits, ERROR_INVALID_JOB, err);
    bool ok = json && job_parse(job, json, limits, err);
    cJSON_Delete(json);
    arena_release(&tree);
    return ok;
}

void job_release(struct job *job)
{
    string_set_release(&job->file_names);
    string_set_release(&job->named_files);
    string_set_release(&job->warnings);
    arena_release(&job->arena);
    *job = (struct job){0};
}
