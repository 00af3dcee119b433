#include "server/worker/worker_job.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/path_match.h"
#include "base/path_packages.h"
#include "protocol/job_parse.h"
#include "server/worker/question.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A job names a robot, which names meshes in packages, which name materials, which name images. */
enum { MOST_FILE_ROUNDS = 8 };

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
    string_set_release(&job->told_warnings);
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
            cJSON_AddItemToObject(files, file->string, cJSON_Duplicate(file, true));
    string_set_release(&names);
}

bool worker_job_parse(struct worker_job *job, const struct shared_page *page, struct error *err)
{
    bool in_request = job->source->header.job_kind == JOB_IN_REQUEST;
    struct arena tree = {0};
    cJSON *json = job_read_json(&tree, packet_part(job->source, JOB_TEXT), &page->limits,
                                in_request ? ERROR_BAD_REQUEST : ERROR_INVALID_JOB, err);
    if (!json) {
        if (in_request)
            error_prefix(err, "in \"job\"");
        arena_release(&tree);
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
    arena_release(&tree);
    return ok;
}

struct keyed_name {
    uint64_t key;
    const char *name;
};

static int compare_keys(const void *a, const void *b)
{
    uint64_t first = ((const struct keyed_name *)a)->key;
    uint64_t second = ((const struct keyed_name *)b)->key;
    return (first > second) - (first < second);
}

/* The form's files that could be meant by a missing name, as an offer; NULL if there are none. */
static cJSON *offer_of(const struct keyed_name *uploads, size_t count, uint64_t key,
                       bool needs_folder)
{
    cJSON *offer = NULL, *names = NULL;
    for (size_t i = 0; i < count; i++) {
        if (uploads[i].key != key || (needs_folder && !strchr(uploads[i].name, '/')))
            continue;
        if (!offer)
            names = cJSON_AddArrayToObject(offer = cJSON_CreateObject(), "names");
        cJSON_AddItemToArray(names, cJSON_CreateString(uploads[i].name));
    }
    return offer;
}

static bool any_has_folder(const struct keyed_name *uploads, size_t count, uint64_t key)
{
    for (size_t i = 0; i < count; i++)
        if (uploads[i].key == key && strchr(uploads[i].name, '/'))
            return true;
    return false;
}

/* Offers a form's files for the names that are missing, as a client would. Browsers and curl send a
 * file's name without its folder, so such a file cannot stand for one of two namesakes. Returns
 * whether anything was offered. */
static bool offer_attachments(struct worker_job *job, const struct string_set *missing)
{
    cJSON *attachments = parse_attachments(job);
    if (!attachments)
        return false;
    struct keyed_name *uploads = memory_zeroed(cJSON_GetArraySize(attachments), sizeof *uploads);
    size_t count = 0;
    const cJSON *file;
    cJSON_ArrayForEach (file, attachments)
        uploads[count++] = (struct keyed_name){path_match_key(file->string), file->string};
    struct keyed_name *wanted = memory_zeroed(missing->count, sizeof *wanted);
    for (size_t i = 0; i < missing->count; i++)
        wanted[i] = (struct keyed_name){path_match_key(missing->items[i]), missing->items[i]};
    qsort(wanted, missing->count, sizeof *wanted, compare_keys);
    bool offered = false;
    for (size_t i = 0; i < missing->count; i++) {
        if (string_set_find(&job->job.file_names, wanted[i].name, NULL))
            continue;
        bool has_namesake = (i > 0 && wanted[i - 1].key == wanted[i].key) ||
                            (i + 1 < missing->count && wanted[i + 1].key == wanted[i].key);
        /* A mesh's folder may show that it is another robot's, which its bare name would hide. */
        has_namesake |= path_kind_of(wanted[i].name) == PATH_MESH &&
                        any_has_folder(uploads, count, wanted[i].key);
        cJSON *offer = wanted[i].key == path_match_key(PACKAGE_MANIFEST)
                           ? cJSON_CreateNull() /* a folder need not have one */
                           : offer_of(uploads, count, wanted[i].key, has_namesake);
        offered |= offer && cJSON_AddItemToObject(job->found_files, wanted[i].name, offer);
    }
    free(wanted);
    free(uploads);
    cJSON_Delete(attachments);
    return offered;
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
    int scene = worker_job_open_upload(job, page->front, job->job.uploads[0].sha256);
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
    const struct packet_header *header = &job->source->header;
    if (!job->render_job && header->job_kind == JOB_DRAKE_LABEL &&
        !prepare_label_scene(job, page, err))
        return false;
    for (;;) {
        if (!job->render_job) {
            question_adjust_job(&header->question, &job->job);
            job->render_job = render_job_create(renderer, &job->job, header->frame);
        }
        if (render_job_open(job->render_job, missing_files, err))
            return true;
        render_job_close(job->render_job);
        job->render_job = NULL;
        if (err->code != ERROR_MISSING_FILES || job->file_rounds++ == MOST_FILE_ROUNDS ||
            !offer_attachments(job, missing_files))
            break;
        string_set_release(missing_files);
        if (!worker_job_parse(job, page, err))
            return false;
    }
    advise_on_forms(job, err);
    return false;
}

bool worker_job_is_open(const struct worker_job *job)
{
    return job->render_job && render_job_is_open(job->render_job);
}

static const struct upload_location *find_upload(const struct worker_job *job, const char *sha256)
{
    struct bytes uploads = packet_part(job->source, JOB_UPLOADS);
    size_t each = sizeof(struct upload_location);
    return bsearch(sha256, uploads.data, uploads.size / each, each, sha256_compare);
}

uint64_t worker_job_upload_size(const struct worker_job *job, const char *sha256)
{
    const struct upload_location *location = find_upload(job, sha256);
    return location ? location->size : 0;
}

int worker_job_open_upload(const struct worker_job *job, pid_t front, const char *sha256)
{
    if (strcmp(sha256, job->drake.scene_sha256) == 0)
        return fcntl(job->drake.scene, F_DUPFD_CLOEXEC, 0);
    const struct upload_location *location = find_upload(job, sha256);
    if (!location)
        return -1;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", front, location->descriptor);
    return open(path, O_RDONLY | O_CLOEXEC);
}
