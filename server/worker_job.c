#include "server/worker_job.h"

#include "protocol/json.h"
#include "protocol/memory.h"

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

/* The hash of the one attachment that is named like the end of `name`, or NULL. */
static const char *find_namesake(const cJSON *attachments, const char *name)
{
    const char *hash = NULL;
    const cJSON *file;
    cJSON_ArrayForEach (file, attachments) {
        if (strchr(file->string, '/') || strcasecmp(file->string, last_component(name)) != 0)
            continue;
        if (hash && strcmp(hash, file->valuestring) != 0)
            return NULL;
        hash = file->valuestring;
    }
    return hash;
}

static bool shares_last_component(const struct string_set *names, size_t place)
{
    for (size_t i = 0; i < names->count; i++)
        if (i != place &&
            strcasecmp(last_component(names->items[i]), last_component(names->items[place])) == 0)
            return true;
    return false;
}

/* Browsers and curl send a file's name without its folder. Returns whether any file was found. */
static bool find_among_attachments(struct worker_job *job, const struct string_set *missing)
{
    bool found = false;
    cJSON *attachments = parse_attachments(job);
    for (size_t i = 0; attachments && i < missing->count; i++) {
        const char *name = missing->items[i], *hash = find_namesake(attachments, name);
        if (hash && !string_set_find(&job->job.file_names, name, NULL) &&
            !shares_last_component(missing, i)) {
            cJSON_AddStringToObject(job->found_files, name, hash);
            found = true;
        }
    }
    cJSON_Delete(attachments);
    return found;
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
            return job->render_job;
        string_set_release(missing_files);
        if (!worker_job_parse(job, page, err))
            return false;
    }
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
