#include "clients/deferctl/test/recording.h"

#include "base/memory.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/exchange.h"
#include "clients/deferctl/session/staging.h"
#include "clients/deferctl/session/terminal.h"
#include "clients/deferctl/test/node_ids.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SPOOL_NAME "a temporary file"

enum { FORMAT_VERSION = 1, MOST_SIDE = 1 << 16 };

static char *layer_path(const char *folder, enum layer layer, bool numbered, size_t frame)
{
    return numbered ? memory_printf("%s/%s.%06zu.png", folder, layer_name(layer), frame)
                    : memory_printf("%s/%s.png", folder, layer_name(layer));
}

static int side_of(const cJSON *manifest, const char *key)
{
    double side = member_number(manifest, key);
    return side >= 1 && side <= MOST_SIDE ? (int)side : 0;
}

/* Of an object whose keys, or a list whose items, are their names. */
static unsigned lobes_in(const cJSON *names)
{
    unsigned lobes = 0;
    const cJSON *item;
    cJSON_ArrayForEach (item, names) {
        const char *name = item->string ? item->string : cJSON_GetStringValue(item);
        for (int i = 0; name && i < LOBE_COUNT; i++)
            lobes |= strcmp(name, lobe_name(1U << i)) == 0 ? 1U << i : 0;
    }
    return lobes;
}

static bool has_layer(const struct recording *recording, enum layer layer)
{
    if (layer == LAYER_NODE)
        return recording->nodes;
    return layer < LAYER_FIRST_LOBE || layer_channel(layer)->lobes & recording->lobes;
}

static bool index_manifest(struct recording *recording, struct error *err)
{
    const cJSON *manifest = recording->manifest, *frame = NULL;
    const cJSON *frames = cJSON_GetObjectItem(manifest, "frames");
    double version = member_number(manifest, "version");
    if (version > FORMAT_VERSION)
        return FAIL(err, ERROR_LOCAL, "its version is %g, which needs a newer deferctl", version);
    recording->knows_lobes = cJSON_HasObjectItem(manifest, "lobes");
    recording->lobes = lobes_in(cJSON_GetObjectItem(manifest, "lobes"));
    recording->nodes = cJSON_GetObjectItem(manifest, "nodes");
    recording->width = side_of(manifest, "width");
    recording->height = side_of(manifest, "height");
    recording->cameras = memory_zeroed((size_t)cJSON_GetArraySize(frames), sizeof(cJSON *));
    recording->frame_objects = memory_zeroed((size_t)cJSON_GetArraySize(frames), sizeof(cJSON *));
    bool ok = version == FORMAT_VERSION && recording->width && recording->height &&
              cJSON_IsArray(frames) && frames->child &&
              cJSON_IsArray(cJSON_GetObjectItem(manifest, "objects"));
    cJSON_ArrayForEach (frame, frames) {
        const cJSON *camera = cJSON_GetObjectItem(frame, "camera");
        recording->frame_objects[recording->frame_count] = cJSON_GetObjectItem(frame, "objects");
        recording->cameras[recording->frame_count++] = camera;
        ok = ok && cJSON_IsObject(camera);
    }
    return ok ||
           FAIL(err, ERROR_LOCAL, "it lacks a valid version, size, camera or list of objects");
}

static bool read_manifest(struct recording *recording, const char *path, struct error *err)
{
    struct buffer text = {0};
    bool ok = disk_read(path, 256 * MIB, &text, err);
    if (ok) {
        recording->manifest =
            json_parse(buffer_view(&text), (unsigned)default_limits.job_nesting, ERROR_LOCAL, err);
        ok = recording->manifest && index_manifest(recording, err);
        if (!ok)
            error_prefix(err, "%s", path);
    }
    buffer_release(&text);
    return ok;
}

bool recording_open(struct recording *recording, const char *folder, struct error *err)
{
    recording->folder = folder;
    char *path = memory_printf("%s/" MANIFEST_NAME, folder);
    bool ok = read_manifest(recording, path, err);
    free(path);
    return ok;
}

struct recorder {
    struct recording *recording;
    const struct job *job;
    cJSON *frames;
    bool small;
    enum layer layers[LAYER_COUNT]; /* of each output */
};

/* Makes the recording's layers from `first` on the job's outputs. */
static bool ask_for_layers(struct recorder *recorder, enum layer first, struct local_job *local,
                           struct connection *server, struct error *err)
{
    cJSON *outputs = cJSON_CreateArray();
    size_t count = 0;
    for (enum layer layer = first; layer < LAYER_COUNT; layer++) {
        if (!has_layer(recorder->recording, layer))
            continue;
        recorder->layers[count++] = layer;
        cJSON *output = cJSON_CreateObject();
        cJSON_AddStringToObject(output, "channel", layer_channel(layer)->name);
        cJSON_AddStringToObject(output, "format", "npy");
        if (layer_channel(layer)->has_space)
            cJSON_AddStringToObject(output, "space", "world");
        cJSON_AddItemToArray(outputs, output);
    }
    member_set(local->json, "outputs", outputs);
    return local_job_check(local, server, err);
}

static bool record_image(void *context, const struct image_reply *image, struct error *err)
{
    const struct recorder *recorder = context;
    struct recording *recording = recorder->recording;
    enum layer layer = recorder->layers[image->output];
    if (layer == LAYER_COLOR) {
        cJSON *frame = cJSON_CreateObject();
        cJSON_AddItemToObject(frame, "camera",
                              cJSON_Duplicate(cJSON_GetObjectItem(image->header, "camera"), true));
        const cJSON *objects = cJSON_GetObjectItem(image->header, "objects");
        if (objects && image->frame > 0)
            cJSON_AddItemToObject(frame, "objects", cJSON_Duplicate(objects, true));
        cJSON_AddItemToArray(recorder->frames, frame);
    }
    struct picture stored = {0};
    struct job_view view = job_view(recorder->job, 0);
    if (!layer_from_npy(layer, image->file, view.width, view.height, &stored, err))
        return false;
    struct buffer file = {0};
    picture_encode(&stored, recorder->small, &file);
    recording->files = memory_reserve(recording->files, &recording->file_capacity,
                                      (image->frame + 1) * LAYER_COUNT, sizeof *recording->files);
    recording->files[image->frame * LAYER_COUNT + layer] =
        (struct spooled){recording->spool_size, file.size};
    recording->spool_size += file.size;
    bool ok = disk_append(fileno(recording->spool), SPOOL_NAME, buffer_view(&file), err);
    buffer_release(&file);
    picture_release(&stored);
    return ok;
}

/* A second run, which shades nothing, since only the first tells which lobes there are. */
static bool record_lobes(struct recorder *recorder, const cJSON *done, struct local_job *local,
                         struct connection *server, struct error *err)
{
    struct recording *recording = recorder->recording;
    recording->lobes = lobes_in(cJSON_GetObjectItem(cJSON_GetObjectItem(done, "stats"), "lobes"));
    cJSON *names = cJSON_AddArrayToObject(recording->manifest, "lobes");
    for (int i = 0; i < LOBE_COUNT; i++)
        if (recording->lobes >> i & 1)
            cJSON_AddItemToArray(names, cJSON_CreateString(lobe_name(1U << i)));
    struct exchange exchange = {.on_image = record_image, .context = recorder};
    bool ok =
        !recording->lobes || (ask_for_layers(recorder, LAYER_FIRST_LOBE, local, server, err) &&
                              exchange_run(&exchange, local, server, err));
    reply_release(&exchange.last);
    return ok;
}

/* A last run, of ids alone. A job whose nodes cannot be given ids is still compared. */
static bool record_nodes(struct recorder *recorder, struct local_job *local,
                         struct connection *server, struct error *err)
{
    struct recording *recording = recorder->recording;
    cJSON *unchanged = cJSON_Duplicate(local->json, true), *nodes = cJSON_CreateArray();
    struct exchange exchange = {.on_image = record_image, .context = recorder};
    struct error cause = {0};
    recording->nodes = nodes;
    bool ok = node_ids_assign(local, server, nodes, &cause) &&
              (!nodes->child || (ask_for_layers(recorder, LAYER_NODE, local, server, &cause) &&
                                 exchange_run(&exchange, local, server, &cause)));
    if (ok && nodes->child)
        cJSON_AddItemToObject(recording->manifest, "nodes", nodes);
    else
        cJSON_Delete(nodes);
    recording->nodes = NULL;
    reply_release(&exchange.last);
    cJSON_Delete(local->json);
    local->json = unchanged;
    if (ok || cause.code == ERROR_INVALID_JOB || cause.code == ERROR_LIMIT)
        return local_job_check(local, server, err);
    *err = cause;
    return false;
}

/* A spin's pivot follows the camera, and is needed to see it again from the same place. */
static bool record_pivot(cJSON *manifest, struct local_job *local, struct connection *server,
                         struct error *err)
{
    if (local->job.frames.sequence != SEQUENCE_SPIN)
        return true;
    cJSON *question = request_create("outline", 0);
    struct exchange exchange = {.question = question};
    bool ok = exchange_run(&exchange, local, server, err);
    cJSON *outline = cJSON_GetObjectItem(exchange.last.header, "outline");
    cJSON_AddItemToObject(manifest, "pivot", cJSON_DetachItemFromObject(outline, "pivot"));
    reply_release(&exchange.last);
    cJSON_Delete(question);
    return ok;
}

/* What stands for the name of an object that has none. */
static void note_sources(const cJSON *replied, const cJSON *job)
{
    const cJSON *given = cJSON_GetObjectItem(cJSON_GetObjectItem(job, "scene"), "objects");
    cJSON *entry = replied ? replied->child : NULL;
    for (given = given ? given->child : NULL; given && entry;
         given = given->next, entry = entry->next) {
        const char *model = member_text(given, "model"), *shape = member_text(given, "shape");
        if (!member_text(given, "name")[0])
            cJSON_AddStringToObject(entry, model[0] ? "model" : "shape",
                                    model[0]   ? model
                                    : shape[0] ? shape
                                               : "mesh");
    }
}

bool recording_render(struct recording *recording, struct local_job *local, bool small,
                      struct connection *server, struct string_set *warnings, struct error *err)
{
    struct recorder recorder = {recording, &local->job, .small = small};
    if (!ask_for_layers(&recorder, LAYER_COLOR, local, server, err))
        return false;
    if (!(recording->spool = tmpfile()))
        return FAIL_ERRNO(err, SPOOL_NAME);
    cJSON *manifest = recording->manifest = cJSON_CreateObject();
    cJSON_AddNumberToObject(manifest, "version", FORMAT_VERSION);
    cJSON_AddNumberToObject(manifest, "width", job_view(&local->job, 0).width);
    cJSON_AddNumberToObject(manifest, "height", job_view(&local->job, 0).height);
    recorder.frames = cJSON_AddArrayToObject(manifest, "frames");
    struct exchange exchange = {.on_image = record_image, .context = &recorder};
    bool ok = exchange_run(&exchange, local, server, err) &&
              record_lobes(&recorder, exchange.last.header, local, server, err) &&
              record_nodes(&recorder, local, server, err) &&
              record_pivot(manifest, local, server, err);
    if (ok) {
        note_sources(cJSON_GetObjectItem(exchange.last.header, "objects"), local->json);
        exchange_collect_warnings(&exchange, warnings);
        cJSON_AddItemToObject(manifest, "objects",
                              cJSON_DetachItemFromObject(exchange.last.header, "objects"));
        ok = index_manifest(recording, err);
        if (!ok)
            error_prefix(err, "the server's reply");
    }
    reply_release(&exchange.last);
    return ok;
}

static bool read_spooled(const struct recording *recording, size_t place, struct buffer *file,
                         struct error *err)
{
    assert(recording->files);
    size_t start = recording->files[place].start, size = recording->files[place].size;
    return pread(fileno(recording->spool), buffer_extend(file, size), size, (off_t)start) ==
               (ssize_t)size ||
           FAIL_ERRNO(err, SPOOL_NAME);
}

bool recording_read(const struct recording *recording, size_t frame, enum layer layer,
                    struct picture *stored, struct error *err)
{
    if (!has_layer(recording, layer)) {
        struct picture depth = {0};
        if (!recording_read(recording, frame, LAYER_DEPTH, &depth, err))
            return false;
        *stored = layer_without_lobe(layer, &depth);
        picture_release(&depth);
        return true;
    }
    char *path = recording->folder
                     ? layer_path(recording->folder, layer, recording->frame_count > 1, frame)
                     : memory_printf(SPOOL_NAME);
    struct buffer file = {0};
    bool read = recording->folder
                    ? disk_read(path, default_limits.file_bytes, &file, err)
                    : read_spooled(recording, frame * LAYER_COUNT + layer, &file, err);
    bool ok = read && picture_decode(stored, buffer_view(&file), err) &&
              (layer_fits(layer, stored, recording->width, recording->height) ||
               FAIL(err, ERROR_LOCAL, "its size or type is not what the manifest says"));
    if (read && !ok) {
        error_prefix(err, "%s", path);
        picture_release(stored);
    }
    buffer_release(&file);
    free(path);
    return ok;
}

static bool stage_layer(const struct recording *recording, const char *folder, size_t place,
                        struct error *err)
{
    char *path =
        layer_path(folder, place % LAYER_COUNT, recording->frame_count > 1, place / LAYER_COUNT);
    struct buffer file = {0};
    bool ok =
        read_spooled(recording, place, &file, err) && staging_add(path, buffer_view(&file), err);
    buffer_release(&file);
    free(path);
    return ok;
}

/* A file that is not the layer which the manifest describes was put there by someone else. */
static void remove_layer(const struct recording *old, size_t frame, enum layer layer)
{
    char *path = layer_path(old->folder, layer, old->frame_count > 1, frame);
    struct stat status;
    struct picture stored = {0};
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, W_OK) == 0 &&
        recording_read(old, frame, layer, &stored, &(struct error){0}))
        unlink(path);
    picture_release(&stored);
    free(path);
}

static void remove_listed_layers(const void *folder, const char *manifest_path)
{
    struct recording old = {.folder = folder};
    if (read_manifest(&old, manifest_path, &(struct error){0}))
        for (size_t place = 0; place < old.frame_count * LAYER_COUNT; place++)
            if (has_layer(&old, place % LAYER_COUNT))
                remove_layer(&old, place / LAYER_COUNT, place % LAYER_COUNT);
    recording_release(&old);
}

bool recording_save(const struct recording *recording, const char *folder, struct error *err)
{
    bool ok = disk_make_folder(folder, err) && staging_claim_folder(folder, err);
    for (size_t place = 0; ok && place < recording->frame_count * LAYER_COUNT; place++)
        ok = !has_layer(recording, place % LAYER_COUNT) ||
             stage_layer(recording, folder, place, err);
    char *text = cJSON_Print(recording->manifest);
    size_t length = strlen(text);
    text[length] = '\n';
    struct staged_run run = {.folder = folder,
                             .record_name = MANIFEST_NAME,
                             .record = {(uint8_t *)text, length + 1},
                             .remove_listed = remove_listed_layers,
                             .context = folder};
    ok = ok && staging_commit_run(&run, err);
    staging_discard();
    free(text);
    return ok;
}

void recording_release(struct recording *recording)
{
    if (recording->spool)
        fclose(recording->spool);
    cJSON_Delete(recording->manifest);
    free(recording->cameras);
    free(recording->frame_objects);
    free(recording->files);
    *recording = (struct recording){0};
}
