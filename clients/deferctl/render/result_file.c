#include "clients/deferctl/render/result_file.h"

#include "base/memory.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/local_job.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_START "{\"frames\":[\n"
#define MOST_RECORD_BYTES (4096 * MIB)

struct hash {
    char hex[2 * SHA256_DIGEST_SIZE + 1];
};

static struct hash hash_of(struct bytes content)
{
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    struct hash hash = {0};
    sha256_init(&context);
    sha256_update(&context, content.size, content.data);
    sha256_digest(&context, sizeof digest, digest);
    base16_encode_update(hash.hex, sizeof digest, digest);
    return hash;
}

void result_file_add_image(struct buffer *text, bool first, const cJSON *header, const char *name,
                           struct bytes content)
{
    cJSON *entry = cJSON_Duplicate(header, true);
    member_set(entry, "file", cJSON_CreateString(name));
    member_set(entry, "sha256", cJSON_CreateString(hash_of(content).hex));
    char *line = cJSON_PrintUnformatted(entry);
    buffer_printf(text, "%s%s", first ? TEXT_START : ",\n", line);
    free(line);
    cJSON_Delete(entry);
}

void result_file_end(struct buffer *text, const cJSON *last_reply)
{
    char *reply = cJSON_PrintUnformatted(last_reply);
    buffer_printf(text, "\n],\"%s\":%s}\n", member_text(last_reply, "type"), reply);
    free(reply);
}

struct reading {
    const char *record_path;
    struct timespec written;
    bool has_hashes;
    void (*visit)(const void *context, const char *path);
    const void *context;
};

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

static bool is_unchanged(const struct reading *reading, const cJSON *entry, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (double)status.st_size != member_number(entry, "bytes"))
        return false;
    /* The first release stored no hashes, but wrote the record last. Its requests had the id 0,
     * which sets its records apart from those of the daemon's tar files and of Dask. */
    if (!reading->has_hashes)
        return member_number(entry, "id") == 0 && !is_later(status.st_mtim, reading->written);
    struct buffer content = {0};
    bool same = disk_read(path, (uint64_t)status.st_size, &content, &(struct error){0}) &&
                strcmp(hash_of(buffer_view(&content)).hex, member_text(entry, "sha256")) == 0;
    buffer_release(&content);
    return same;
}

/* Whether `file` is what deferctl calls the image that `entry` describes. */
static bool is_name_for(const char *file, const cJSON *entry)
{
    const char *view = member_text(entry, "view"), *extension = name_extension(file);
    char *output = memory_printf("%s%s%s", view, view[0] ? "." : "", member_text(entry, "name"));
    char *plain = memory_printf("%s%s", output, extension);
    char *numbered = memory_printf("%s.%06.0f%s", output, member_number(entry, "frame"), extension);
    bool is_named = strcmp(file, plain) == 0 || strcmp(file, numbered) == 0;
    free(numbered);
    free(plain);
    free(output);
    return is_named && !strchr(file, '/') && name_is_image(file);
}

static void read_entry(const struct reading *reading, const cJSON *entry)
{
    const char *file = member_text(entry, "file"), *record = reading->record_path;
    char *path = memory_printf("%.*s%s", (int)(name_base(record) - record), record, file);
    if (is_name_for(file, entry) && is_unchanged(reading, entry, path))
        reading->visit(reading->context, path);
    free(path);
}

static void read_lines(const struct reading *reading, char *lines)
{
    for (char *line; (line = strsep(&lines, "\n"));) {
        cJSON *entry = cJSON_Parse(line); /* which overlooks the comma after it */
        read_entry(reading, entry);
        cJSON_Delete(entry);
    }
}

static void read_document(const struct reading *reading, const char *text)
{
    cJSON *record = cJSON_Parse(text);
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, cJSON_GetObjectItem(record, "frames"))
        read_entry(reading, entry);
    cJSON_Delete(record);
}

void result_file_visit_unchanged(const char *record_path,
                                 void (*visit)(const void *context, const char *path),
                                 const void *context)
{
    struct stat status;
    struct buffer content = {0};
    if (stat(record_path, &status) == 0 && (uint64_t)status.st_size <= MOST_RECORD_BYTES &&
        disk_read(record_path, MOST_RECORD_BYTES, &content, &(struct error){0})) {
        buffer_append(&content, "", 1);
        char *text = (char *)content.data;
        struct reading reading = {record_path, status.st_mtim, strstr(text, "\"sha256\":"), visit,
                                  context};
        if (strncmp(text, TEXT_START "{\"", strlen(TEXT_START "{\"")) == 0)
            read_lines(&reading, text);
        else
            read_document(&reading, text);
    }
    buffer_release(&content);
}
