#include "renderer/assets/models/gltf/buffers.h"

#include "base/paths.h"
#include "renderer/assets/file_types.h"
#include "renderer/assets/models/gltf/json.h"

#include <nettle/base64.h>
#include <string.h>
#include <strings.h>

struct gltf_buffer {
    const struct file *file;
    struct bytes content; /* no data if it only stands in for compressed views */
};

bool gltf_is_data_uri(const char *uri)
{
    return strncasecmp(uri, "data:", 5) == 0;
}

const char *gltf_reference(const char *uri, struct arena *arena)
{
    char *reference = arena_strdup(arena, uri);
    path_decode_percent(reference);
    return reference;
}

const char *gltf_decode_data_uri(struct gltf *gltf, const char *uri, struct arena *arena,
                                 struct bytes *content)
{
    static const char marker[] = ";base64,";
    const char *text = strcasestr(uri, marker);
    if (!text)
        return "the data URI is not marked as base64";
    text += strlen(marker);
    if (strchr(text, '%'))
        text = gltf_reference(text, &gltf->loader->scratch);
    size_t length = strlen(text), size = BASE64_DECODE_LENGTH(length);
    uint8_t *data = arena_alloc(arena, size, 1);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (!base64_decode_update(&decoder, &size, data, length, text))
        return "the data URI is not valid base64";
    *content = (struct bytes){data, size};
    return NULL;
}

static void want_images(struct gltf *gltf)
{
    for (size_t i = 0; i < gltf->images.count; i++) {
        struct item image = gltf_list_item(&gltf->images, i);
        const char *uri = cJSON_GetStringValue(gltf_field(&image, "uri"));
        if (uri && !gltf_is_data_uri(uri))
            loader_want(gltf->loader, gltf_reference(uri, &gltf->loader->scratch));
    }
}

/* Returns false if the client must send the buffer's file. */
static bool locate_buffer(struct gltf *gltf, size_t index, struct gltf_buffer *buffer)
{
    struct loader *loader = gltf->loader;
    struct item item = gltf_list_item(&gltf->buffers, index);
    struct item meshopt = gltf_extension(gltf, &item, "EXT_meshopt_compression");
    const char *uri = gltf_string(gltf, &item, "uri", NULL);
    if (gltf_bool(gltf, &meshopt, "fallback"))
        return true;
    if (!uri) {
        if (index == 0)
            buffer->content = gltf->binary_chunk;
    } else if (gltf_is_data_uri(uri)) {
        const char *fault = gltf_decode_data_uri(gltf, uri, &loader->scratch, &buffer->content);
        if (fault)
            (void)GLTF_FAIL(gltf, &item, "%s", fault);
    } else {
        struct error err;
        enum file_lookup lookup =
            loader_find(loader, gltf_reference(uri, &loader->scratch), &buffer->file, &err);
        if (lookup == FILE_ABSENT || lookup == FILE_FAILED)
            loader_set_error(loader, err.code, item.place, "%s", err.message);
        return lookup != FILE_WANTED;
    }
    return true;
}

/* `names` numbers the files that were read, so that buffers which share one share its bytes. */
static bool read_buffer_file(struct gltf *gltf, const struct item *item, struct gltf_buffer *buffer,
                             struct string_set *names)
{
    size_t place = string_set_add(names, buffer->file->name);
    struct buffer *content = &gltf->buffer_files[place];
    if (place == gltf->buffer_file_count) {
        gltf->buffer_file_count++;
        struct error err;
        if (!loader_charge_scratch(gltf->loader, item->place, (double)buffer->file->size))
            return false;
        if (!file_read(buffer->file, content, &err))
            return LOADER_FAIL(gltf->loader, err.code, item->place, "%s", err.message);
    }
    buffer->content = buffer_view(content);
    return true;
}

static bool fill_buffer(struct gltf *gltf, size_t index, struct string_set *names)
{
    struct gltf_buffer *buffer = gltf->buffers.results[index];
    struct item item = gltf_list_item(&gltf->buffers, index);
    size_t size = gltf_size(gltf, &item, "byteLength", 0);
    if (!gltf_require(gltf, &item, "byteLength") ||
        (buffer->file && !read_buffer_file(gltf, &item, buffer, names)))
        return false;
    if (!buffer->file && !buffer->content.data)
        return true;
    if (size > buffer->content.size) {
        const char *name = buffer->file ? buffer->file->name : "its data";
        const char *description = file_describe_content(buffer->content);
        if (description)
            return GLTF_FAIL(gltf, &item, "%s is %s, not a buffer of %zu bytes", name, description,
                             size);
        return GLTF_FAIL(gltf, &item, "%s is truncated: it has %zu bytes, but byteLength is %zu",
                         name, buffer->content.size, size);
    }
    /* A small buffer can be shorter than the text that was downloaded in its place. */
    const char *description =
        buffer->file && size < buffer->content.size ? file_describe_content(buffer->content) : NULL;
    if (description && (strstr(description, "LFS") || strstr(description, "HTML")))
        return GLTF_FAIL(gltf, &item, "%s is %s, not a buffer", buffer->file->name, description);
    buffer->content.size = size;
    return true;
}

bool gltf_load_buffers(struct gltf *gltf)
{
    struct arena *scratch = &gltf->loader->scratch;
    size_t count = gltf->buffers.count;
    bool complete = true;
    for (size_t i = 0; i < count && gltf_ok(gltf); i++) {
        gltf->buffers.results[i] = ARENA_NEW(scratch, struct gltf_buffer, 1);
        complete &= locate_buffer(gltf, i, gltf->buffers.results[i]);
    }
    if (gltf_ok(gltf) && !complete) {
        want_images(gltf);
        return loader_fail_missing(gltf->loader);
    }
    gltf->buffer_files = ARENA_NEW(scratch, struct buffer, count);
    struct string_set names = {0};
    for (size_t i = 0; i < count && gltf_ok(gltf); i++)
        fill_buffer(gltf, i, &names);
    string_set_release(&names);
    return gltf_ok(gltf);
}

bool gltf_buffer_range(struct gltf *gltf, const struct item *item, struct bytes *range)
{
    int index = gltf_index(gltf, item, "buffer", &gltf->buffers);
    size_t offset = gltf_size(gltf, item, "byteOffset", 0);
    size_t size = gltf_size(gltf, item, "byteLength", 0);
    if (!gltf_require(gltf, item, "buffer") || !gltf_require(gltf, item, "byteLength"))
        return false;
    const struct gltf_buffer *buffer = gltf->buffers.results[index];
    if (!buffer->content.data)
        return GLTF_FAIL(gltf, item, "buffers[%d] has no data: no uri and no GLB chunk", index);
    if (offset + size > buffer->content.size)
        return GLTF_FAIL(gltf, item, "ends at byte %zu, but buffers[%d] has %zu", offset + size,
                         index, buffer->content.size);
    *range = (struct bytes){buffer->content.data + offset, size};
    return true;
}
