#include "clients/deferctl/session/job_files.h"

#include "base/memory.h"
#include "base/paths.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A larger .gltf holds its data itself, and is not worth parsing twice. */
#define MOST_SCANNED_BYTES (2 * MIB)

enum {
    CHUNK_BYTES = 1 << 18,
    MOST_UPLOADS = 3,    /* of one file: a server may evict it, but not for ever */
    PUTS_IN_FLIGHT = 64, /* their replies fit a socket's buffer, so neither side blocks */
};

static uint8_t chunk[CHUNK_BYTES];

static struct job_file *file_named(struct job_files *files, const char *name)
{
    size_t count = files->names.count, place = string_set_add(&files->names, name);
    if (place == count) {
        files->files =
            memory_reserve(files->files, &files->capacity, count + 1, sizeof *files->files);
        files->files[place] = (struct job_file){0};
    }
    return &files->files[place];
}

static char *identity_of(const struct stat *status)
{
    return memory_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

bool job_files_include(const struct job_files *files, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    char *identity = identity_of(&status);
    bool found = string_set_find(&files->identities, identity, NULL);
    free(identity);
    return found;
}

/* Spares the user the wait for the hash of a file that the server would refuse. */
static bool check_size(const struct job_file *file, struct connection *server, struct error *err)
{
    uint64_t size = (uint64_t)file->status.st_size;
    struct limits limits = default_limits;
    if (size > limits.file_bytes && !connection_limits(server, &limits, err))
        return false;
    return size <= limits.file_bytes ||
           FAIL(err, ERROR_LIMIT, "%s: %" PRIu64 " bytes, and the server's limit is %" PRIu64,
                file->path, size, limits.file_bytes);
}

static bool hash_content(int opened, const struct job_file *file, char *hex, struct error *err)
{
    struct sha256_ctx context;
    sha256_init(&context);
    for (off_t left = file->status.st_size; left > 0;) {
        ssize_t got = read(opened, chunk, left < CHUNK_BYTES ? (size_t)left : CHUNK_BYTES);
        if (got <= 0)
            return got ? FAIL_ERRNO(err, file->path)
                       : FAIL(err, ERROR_LOCAL, "%s: changed while it was read", file->path);
        sha256_update(&context, (size_t)got, chunk);
        left -= got;
    }
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(&context, sizeof digest, digest);
    base16_encode_update(hex, sizeof digest, digest);
    return true;
}

/* Hashes the open file at `file->path`, and closes it. A hash that the job gave stays. */
static bool adopt(struct job_files *files, struct job_file *file, int opened,
                  struct connection *server, struct error *err)
{
    char sha256[sizeof file->sha256] = {0};
    bool ok = (fstat(opened, &file->status) == 0 || FAIL_ERRNO(err, file->path)) &&
              (S_ISREG(file->status.st_mode) ||
               FAIL(err, ERROR_LOCAL, "%s: not a regular file", file->path)) &&
              check_size(file, server, err) && hash_content(opened, file, sha256, err);
    close(opened);
    if (!ok)
        return false;
    if (!file->listed)
        memcpy(file->sha256, sha256, sizeof sha256);
    file->listed = true;
    file->local = strcmp(file->sha256, sha256) == 0;
    /* A private daemon starts empty, so there is no need to wait until it asks. */
    file->pending = file->local && !server->address;
    char *identity = identity_of(&file->status);
    string_set_add(&files->identities, identity);
    free(identity);
    return true;
}

static bool find_named(struct job_files *files, const char *name, const char *folder,
                       struct connection *server, struct error *err)
{
    struct job_file *file = file_named(files, name);
    bool as_written = name[0] == '/' || !folder[0];
    file->path = as_written ? memory_printf("%s", name) : memory_printf("%s/%s", folder, name);
    int opened = open(file->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (opened >= 0)
        return adopt(files, file, opened, server, err);
    return errno == ENOENT || errno == ENOTDIR || FAIL_ERRNO(err, file->path);
}

static void explain_absence(const struct job_files *files, const char *name, int error)
{
    if (error == ENOENT)
        return; /* the server says what that means for the picture */
    const char *why = error == EXDEV      ? "it is hidden, or outside the model's folder and --root"
                      : error == ENOTUNIQ ? files->folders.doubt
                                          : strerror(error);
    say(stderr, "deferctl: warning: %s was not sent: %s", name, why);
}

/* Looks for a file that the job does not name. One that is not `wanted` yet is only a guess. */
static bool find_reference(struct job_files *files, const char *name, bool wanted,
                           struct connection *server, struct error *err)
{
    struct job_file *file = file_named(files, name);
    if (file->path)
        return true;
    int opened = model_folders_open(&files->folders, name, &file->path);
    if (opened >= 0)
        return adopt(files, file, opened, server, err);
    if (wanted)
        explain_absence(files, name, errno);
    return true;
}

static bool find_uri(struct job_files *files, const char *model, const char *uri,
                     struct connection *server, struct error *err)
{
    if (!uri[0] || strchr(uri, ':'))
        return true;
    char *decoded = memory_printf("%s", uri);
    path_decode_percent(decoded);
    char *name = path_join_reference(model, decoded);
    bool ok = find_reference(files, name, false, server, err);
    free(name);
    free(decoded);
    return ok;
}

/* The server would ask for these a round trip later. Whatever this misses, it still does. */
static bool find_gltf_references(struct job_files *files, const char *model, const char *path,
                                 struct connection *server, struct error *err)
{
    struct buffer text = {0};
    cJSON *gltf = disk_read(path, MOST_SCANNED_BYTES, &text, err)
                      ? cJSON_ParseWithLength((const char *)text.data, text.size)
                      : NULL;
    const cJSON *lists[] = {cJSON_GetObjectItem(gltf, "buffers"),
                            cJSON_GetObjectItem(gltf, "images")};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const cJSON *item = NULL;
        cJSON_ArrayForEach (item, lists[i])
            ok = ok && find_uri(files, model, member_text(item, "uri"), server, err);
    }
    cJSON_Delete(gltf);
    buffer_release(&text);
    return ok;
}

static void note_model(struct string_set *models, struct job_files *files, const char *name)
{
    if (name && file_named(files, name)->local)
        string_set_add(models, name);
}

static bool find_models(struct job_files *files, const struct job *job, struct connection *server,
                        struct error *err)
{
    struct string_set models = {0};
    for (size_t i = 0; i < job->scene.object_count; i++)
        note_model(&models, files, job->scene.objects[i].model);
    for (size_t i = 0; job->frames.sequence == SEQUENCE_LIST && i < job->frames.count; i++)
        for (size_t k = 0; k < job->frames.list[i].change_count; k++)
            note_model(&models, files, job->frames.list[i].changes[k].fields.model);
    for (size_t i = 0; i < models.count; i++)
        model_folders_add(&files->folders, models.items[i],
                          file_named(files, models.items[i])->path);
    bool ok = true;
    for (size_t i = 0; ok && i < models.count; i++) {
        const char *name = models.items[i];
        if (strcasecmp(name_extension(name), ".gltf") == 0)
            ok = find_gltf_references(files, name, file_named(files, name)->path, server, err);
    }
    string_set_release(&models);
    return ok;
}

bool job_files_collect(struct job_files *files, const struct job *job, const char *folder,
                       const char *root, struct connection *server, struct error *err)
{
    if (root && !model_folders_set_root(&files->folders, root, err))
        return false;
    for (size_t i = 0; i < job->file_names.count; i++) {
        struct job_file *file = file_named(files, job->file_names.items[i]);
        file->listed = true;
        const struct job_upload *given = &job->uploads[i];
        snprintf(file->sha256, sizeof file->sha256, "%s", given->sha256 ? given->sha256 : "");
        file->offer = given->offer;
    }
    for (size_t i = 0; i < job->named_files.count; i++)
        if (!find_named(files, job->named_files.items[i], folder, server, err))
            return false;
    return find_models(files, job, server, err);
}

static cJSON *map_value(const struct job_file *file)
{
    if (file->sha256[0])
        return cJSON_CreateString(file->sha256);
    if (!file->offer.count)
        return cJSON_CreateNull();
    cJSON *offer = cJSON_CreateObject();
    cJSON_AddItemToObject(offer, "names",
                          cJSON_CreateStringArray(file->offer.names, (int)file->offer.count));
    if (file->offer.folder)
        cJSON_AddStringToObject(offer, "folder", file->offer.folder);
    return offer;
}

cJSON *job_files_map(const struct job_files *files)
{
    cJSON *map = cJSON_CreateObject();
    for (size_t i = 0; i < files->names.count; i++) {
        const struct job_file *file = &files->files[i];
        if (file->listed)
            cJSON_AddItemToObject(map, files->names.items[i], map_value(file));
    }
    return map;
}

static bool answer_one(struct job_files *files, const char *name, struct connection *server,
                       struct error *err)
{
    bool was_listed = file_named(files, name)->listed;
    if (!find_reference(files, name, true, server, err))
        return false;
    struct job_file *file = file_named(files, name);
    file->listed = true;
    if (!was_listed)
        return true;
    if (!file->local)
        return FAIL(err, ERROR_MISSING_FILES,
                    "%s: the server lacks it, and no file here has the hash that \"files\" gives",
                    name);
    file->pending = true;
    return file->uploads < MOST_UPLOADS ||
           FAIL(err, ERROR_MISSING_FILES,
                "%s: the server asks for it again after every upload; is its file store too "
                "small for this job?",
                name);
}

bool job_files_answer(struct job_files *files, const cJSON *names, struct connection *server,
                      struct error *err)
{
    struct string_set distinct = {0};
    const cJSON *name = NULL;
    cJSON_ArrayForEach (name, names)
        if (cJSON_IsString(name))
            string_set_add(&distinct, name->valuestring);
    bool ok = distinct.count > 0;
    for (size_t i = 0; ok && i < distinct.count; i++)
        ok = answer_one(files, distinct.items[i], server, err);
    string_set_release(&distinct);
    return ok;
}

struct upload {
    struct connection *server;
    uint64_t sent_bytes, total_bytes;
};

/* The path is opened anew, so it must still lead to the very file that was allowed and hashed. */
static bool put(struct upload *upload, const struct job_file *file, size_t id, struct error *err)
{
    int opened = open(file->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (opened < 0)
        return FAIL_ERRNO(err, file->path);
    struct stat now;
    bool unchanged = fstat(opened, &now) == 0 && now.st_dev == file->status.st_dev &&
                     now.st_ino == file->status.st_ino && now.st_size == file->status.st_size;
    bool ok = unchanged;
    if (ok) {
        cJSON *request = request_create("put", id);
        cJSON_AddStringToObject(request, "sha256", file->sha256);
        cJSON_AddNumberToObject(request, "bytes", (double)file->status.st_size);
        ok = connection_send(upload->server, request, err);
    }
    for (off_t left = file->status.st_size; ok && left > 0;) {
        ssize_t got = read(opened, chunk, left < CHUNK_BYTES ? (size_t)left : CHUNK_BYTES);
        unchanged = got > 0;
        ok = unchanged &&
             connection_send_bytes(upload->server, (struct bytes){chunk, (size_t)got}, err);
        left -= got;
        upload->sent_bytes += (uint64_t)got;
        progress_show("KiB uploaded", upload->sent_bytes >> 10, upload->total_bytes >> 10);
    }
    close(opened);
    return unchanged ? ok : FAIL(err, ERROR_LOCAL, "%s: changed while it was read", file->path);
}

static bool await_puts(struct job_files *files, struct connection *server, size_t count,
                       struct error *err)
{
    struct reply reply = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = connection_expect(server, "done", &reply, err);
        double id = member_number(reply.header, "id");
        if (!(id >= 1 && id <= (double)files->names.count))
            continue;
        struct job_file *file = &files->files[(size_t)id - 1];
        file->pending &= !ok;
        file->uploads += ok;
        if (!ok)
            error_prefix(err, "%s", files->names.items[(size_t)id - 1]);
    }
    reply_release(&reply);
    return ok;
}

bool job_files_upload(struct job_files *files, struct connection *server, struct error *err)
{
    struct upload upload = {.server = server};
    for (size_t i = 0; i < files->names.count; i++)
        upload.total_bytes +=
            files->files[i].pending ? (uint64_t)files->files[i].status.st_size : 0;
    bool ok = true;
    for (size_t next = 0; ok && next < files->names.count;) {
        size_t in_flight = 0;
        for (; ok && next < files->names.count && in_flight < PUTS_IN_FLIGHT; next++) {
            if (files->files[next].pending) {
                ok = put(&upload, &files->files[next], next + 1, err);
                in_flight++;
            }
        }
        ok = ok && await_puts(files, server, in_flight, err);
    }
    progress_hide();
    return ok;
}

void job_files_forget_uploads(struct job_files *files)
{
    for (size_t i = 0; i < files->names.count; i++)
        files->files[i].uploads = 0;
}

void job_files_release(struct job_files *files)
{
    for (size_t i = 0; i < files->names.count; i++)
        free(files->files[i].path);
    free(files->files);
    string_set_release(&files->names);
    string_set_release(&files->identities);
    model_folders_release(&files->folders);
    *files = (struct job_files){0};
}
