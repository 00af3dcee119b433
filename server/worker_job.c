#include "server/worker_job.h"

#include "protocol/json.h"
#include "protocol/memory.h"
#include "protocol/paths.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILE_ROUNDS = 4 }; /* a job names a model, which names materials, which name images */

struct worker_job *worker_job_create(struct packet *source)
{
    struct worker_job *job = memory_zeroed(1, sizeof *job);
    job->source = source;
    job->found_files = cJSON_CreateObject();
    return job;
}

void worker_job_destroy(struct worker_job *job)
{
    drake_job_release(&job->drake);
    cJSON_Delete(job->found_files);
    job_release(&job->job);
    free(job->source);
    free(job);
}

static cJSON *parse_attachments(const struct worker_job *job)
{
    struct bytes text = packet_part(job->source, JOB_ATTACHMENTS);
    return text.size ? cJSON_ParseWithLength((const char *)text.data, text.size) : NULL;
}

/* Adds the names that the job's own `files` does not have. */
static void add_files(cJSON *json, const cJSON *additions)
{
    if (!cJSON_IsObject(json) || !additions || !additions->child)
        return;
    cJSON *files = cJSON_GetObjectItem(json, "files");
    if (!files)
        files = cJSON_AddObjectToObject(json, "files");
    if (!cJSON_IsObject(files))
        return;
    struct string_set names = {0};
    const cJSON *file;
    cJSON_ArrayForEach (file, files)
        string_set_add(&names, file->string);
    cJSON_ArrayForEach (file, additions)
        if (!string_set_find(&names, file->string, NULL))
            cJSON_AddStringToObject(files, file->string, file->valuestring);
    string_set_release(&names);
}

bool worker_job_parse(struct worker_job *job, const struct shared_page *page, struct error *err)
{
    bool in_request = job->source->header.job_kind == JOB_IN_REQUEST;
    cJSON *json = job_read_json(packet_part(job->source, JOB_TEXT), &page->limits,
                                in_request ? ERROR_BAD_REQUEST : ERROR_INVALID_JOB, err);
    if (!json) {
        if (in_request)
            error_prefix(err, "in \"job\"");
        return false;
    }
    job->is_json = true;
    cJSON *attachments = parse_attachments(job);
    add_files(json, job->found_files);
    add_files(json, attachments);
    cJSON_Delete(attachments);
    job_release(&job->job);
    bool ok = job_parse(&job->job, json, &page->limits, err);
    cJSON_Delete(json);
    return ok;
}

static const char *last_component(const char *name)
{
    const char *slash = strrchr(name, '/'), *backslash = strrchr(slash ? slash : name, '\\');
    return backslash ? backslash + 1 : slash ? slash + 1 : name;
}

/* For each last component of a name, however it is spelt, the one value that goes with it. */
struct namesakes {
    struct string_set spellings;
    const char **values; /* NULL where different ones share a spelling */
    size_t capacity;
};

static void namesakes_add(struct namesakes *set, const char *name, const char *value)
{
    char *spelling = path_fold(last_component(name));
    size_t known = set->spellings.count, place = string_set_add(&set->spellings, spelling);
    set->values = memory_reserve(set->values, &set->capacity, place + 1, sizeof *set->values);
    bool agrees = place == known || (set->values[place] && strcmp(set->values[place], value) == 0);
    set->values[place] = agrees ? value : NULL;
    free(spelling);
}

static const char *namesakes_find(const struct namesakes *set, const char *name)
{
    char *spelling = path_fold(last_component(name));
    size_t place;
    bool found = set->values && string_set_find(&set->spellings, spelling, &place);
    free(spelling);
    return found ? set->values[place] : NULL;
}

static void namesakes_release(struct namesakes *set)
{
    string_set_release(&set->spellings);
    free(set->values);
}

/* Browsers and curl send a file's name without its folder. Returns whether any file was found. */
static bool find_among_attachments(struct worker_job *job, const struct string_set *missing)
{
    cJSON *attachments = parse_attachments(job);
    if (!attachments)
        return false;
    struct namesakes hashes = {0}, wanted = {0};
    const cJSON *file;
    cJSON_ArrayForEach (file, attachments)
        if (!strchr(file->string, '/'))
            namesakes_add(&hashes, file->string, file->valuestring);
    for (size_t i = 0; i < missing->count; i++)
        namesakes_add(&wanted, missing->items[i], missing->items[i]);
    bool found = false;
    for (size_t i = 0; i < missing->count; i++) {
        const char *name = missing->items[i], *hash = namesakes_find(&hashes, name);
        if (hash && namesakes_find(&wanted, name) &&
            !string_set_find(&job->job.file_names, name, NULL)) {
            cJSON_AddStringToObject(job->found_files, name, hash);
            found = true;
        }
    }
    namesakes_release(&hashes);
    namesakes_release(&wanted);
    cJSON_Delete(attachments);
    return found;
}

static void advise_on_forms(const struct worker_job *job, struct error *err)
{
    if (err->code != ERROR_MISSING_FILES || !packet_part(job->source, JOB_ATTACHMENTS).size)
        return;
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used,
             "; if files of the form share a name, name each field after the file's path");
}

static bool prepare_label_scene(struct worker_job *job, const struct shared_page *page,
                                struct error *err)
{
    int scene = worker_job_open_upload(job, page->front, job->job.file_hashes[0]);
    if (!drake_make_label_scene(&job->drake, scene, err))
        return false;
    cJSON_AddStringToObject(job->found_files, job->job.file_names.items[0],
                            job->drake.scene_sha256);
    return worker_job_parse(job, page, err);
}

bool worker_job_open(struct worker_job *job, struct renderer *renderer,
                     const struct shared_page *page, struct string_set *missing_files,
                     struct error *err)
{
    if (job->source->header.job_kind == JOB_DRAKE_LABEL && !prepare_label_scene(job, page, err))
        return false;
    for (int round = 0;; round++) {
        job->render_job = render_job_open(renderer, &job->job, missing_files, err);
        if (job->render_job || err->code != ERROR_MISSING_FILES || round == MOST_FILE_ROUNDS ||
            !find_among_attachments(job, missing_files))
            break;
        string_set_release(missing_files);
        if (!worker_job_parse(job, page, err))
            return false;
    }
    if (!job->render_job)
        advise_on_forms(job, err);
    return job->render_job;
}

int worker_job_open_upload(const struct worker_job *job, pid_t front, const char *sha256)
{
    if (strcmp(sha256, job->drake.scene_sha256) == 0)
        return fcntl(job->drake.scene, F_DUPFD_CLOEXEC, 0);
    struct bytes uploads = packet_part(job->source, JOB_UPLOADS);
    const struct upload_location *location = bsearch(
        sha256, uploads.data, uploads.size / sizeof *location, sizeof *location, sha256_compare);
    if (!location)
        return -1;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", front, location->descriptor);
    return open(path, O_RDONLY | O_CLOEXEC);
}
