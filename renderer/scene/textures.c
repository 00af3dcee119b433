#include "renderer/scene/textures.h"

#include "base/memory.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct texture_request {
    struct content_key key; /* first, so that a key alone can be searched for */
    struct texture *texture;
    struct texture_source source;
    const struct file *file; /* NULL for an embedded image */
    enum image_format format;
    const struct limits *limits;

    struct buffer content;
    struct image levels[IMAGE_MOST_LEVELS];
    int level_count;
    struct task_batch decoding;
    struct error error;
    struct texture_request *next;
};

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct content_key));
}

static void destroy_texture(void *value)
{
    struct texture *texture = value;
    if (!texture)
        return;
    texture->uploader->drop(texture->name);
    free(texture->fault);
    free(texture);
}

static bool blame(const struct texture_source *source, struct error *err)
{
    error_set_path(err, "%s.%s", source->path, source->field);
    return false;
}

static void refuse_texture_bytes(const struct library *library, struct error *err)
{
    error_set(err, ERROR_LIMIT,
              "with this one, the frame's decoded textures pass the limit texture_bytes, %" PRIu64,
              library->limits->texture_bytes);
}

static enum file_lookup find_source(struct library *library, const struct texture_source *source,
                                    const struct file **file, struct content_key *key,
                                    struct error *err)
{
    *file = NULL;
    if (source->image && !source->image->reference) {
        uintptr_t identity = (uintptr_t)source->image;
        *key = content_key_derive(library_model(library, source->model_name, err)->key, &identity,
                                  sizeof identity);
        return FILE_FOUND;
    }
    enum file_lookup lookup =
        files_find(library->files, source->image ? source->model_name : source->name, file, err);
    if (lookup == FILE_FOUND && source->image && source->image->via)
        lookup = files_find_reference(library->files, *file, source->image->via, file, err);
    if (lookup == FILE_FOUND && source->image)
        lookup = files_find_reference(library->files, *file, source->image->reference, file, err);
    if (lookup == FILE_FOUND)
        *key = (*file)->key;
    return lookup;
}

static void name_image(const struct texture_source *source, const struct file *file,
                       struct error *err)
{
    if (file)
        error_prefix(err, "%s", file->name);
    else
        error_prefix(err, "%s: %s", source->model_name, source->image->label);
}

static bool do_without(struct library *library, const struct error *cause)
{
    warnings_add(library->warnings, "%s; rendered without this texture", cause->message);
    return true;
}

bool library_texture(struct library *library, struct texture_source source,
                     enum image_format format, const struct texture **texture, struct error *err)
{
    *texture = NULL;
    const struct file *file;
    struct content_key key;
    enum file_lookup lookup = find_source(library, &source, &file, &key, err);
    if (lookup == FILE_WANTED)
        return true;
    if (lookup != FILE_FOUND)
        return err->code == ERROR_LIMIT ? blame(&source, err) : do_without(library, err);

    const int treatment[] = {'t', format, source.premultiplied, source.alpha_by_color};
    key = content_key_derive(key, treatment, sizeof treatment);
    size_t bytes;
    *texture = cache_find(&library->hold, key, &bytes);
    if (*texture && (*texture)->fault) {
        error_set(err, ERROR_BAD_ASSET, "%s", (*texture)->fault);
        name_image(&source, file, err);
        *texture = NULL;
        return do_without(library, err);
    }
    library->texture_bytes += bytes;
    if (*texture && library->texture_bytes > library->limits->texture_bytes) {
        refuse_texture_bytes(library, err);
        return blame(&source, err);
    }
    if (*texture)
        return true;
    struct texture_request **earlier = tfind(&key, &library->request_index, compare_keys);
    if (!earlier) {
        struct texture_request *request = memory_zeroed(1, sizeof *request);
        *request = (struct texture_request){.key = key,
                                            .texture = memory_zeroed(1, sizeof(struct texture)),
                                            .source = source,
                                            .file = file,
                                            .format = format,
                                            .limits = library->limits,
                                            .next = library->requests};
        request->texture->key = key;
        request->texture->uploader = library->uploader;
        request->texture->premultiplied = source.premultiplied;
        library->requests = request;
        earlier = tsearch(request, &library->request_index, compare_keys);
        if (!earlier)
            memory_exhausted();
    }
    *texture = (*earlier)->texture;
    return true;
}

static struct bytes encoded_bytes(const struct texture_request *request)
{
    return request->file ? buffer_view(&request->content) : request->source.image->embedded;
}

static size_t decoded_bytes(const struct texture_request *request)
{
    size_t pixels = (size_t)request->texture->width * request->texture->height;
    return pixels * image_pixel_bytes(request->format) * 4 / 3;
}

static bool blame_image(const struct texture_request *request, struct error *err)
{
    name_image(&request->source, request->file, err);
    return blame(&request->source, err);
}

/* Caches `err` in the texture's place, so that the image is not tried again. Only a limit fails. */
static bool give_up(struct library *library, struct texture_request *request, struct error *err)
{
    if (err->code == ERROR_LIMIT)
        return blame_image(request, err);
    request->texture->fault = memory_printf("%s", err->message);
    cache_add(&library->hold, request->key, request->texture, 0, destroy_texture);
    request->texture = NULL;
    buffer_release(&request->content);
    return true;
}

static bool measure(struct library *library, struct texture_request *request, struct error *err)
{
    struct texture *texture = request->texture;
    if (request->file && !file_read(request->file, &request->content, err))
        return blame(&request->source, err);
    struct limits limits = *library->limits;
    if (limits.texture_side > (uint64_t)library->uploader->max_side)
        limits.texture_side = library->uploader->max_side;
    if (!image_measure(encoded_bytes(request), &limits, &texture->width, &texture->height, err))
        return give_up(library, request, err);
    library->texture_bytes += decoded_bytes(request);
    if (library->texture_bytes <= limits.texture_bytes)
        return true;
    refuse_texture_bytes(library, err);
    return blame_image(request, err);
}

static void decode(void *context, size_t index)
{
    (void)index;
    struct texture_request *request = context;
    struct image *level = request->levels;
    /* A file's own mipmaps have mixed in the colours of clear texels, which would be a fringe. */
    int stored = request->source.premultiplied
                     ? image_decode(level, encoded_bytes(request), request->format, request->limits,
                                    &request->error)
                     : image_decode_levels(level, encoded_bytes(request), request->format,
                                           request->limits, &request->error);
    if (!stored)
        return;
    buffer_release(&request->content);
    if (request->source.premultiplied)
        image_premultiply(level);
    if (request->format != IMAGE_GREY_FLOAT) {
        request->texture->low_green = image_quantile(level, 1, 0.1);
        request->texture->high_alpha = image_quantile(level, 3, 0.9);
    }
    for (level += stored - 1; level->width > 1 || level->height > 1; level++) {
        level[1] = image_halve(level);
        if (request->source.alpha_by_color)
            image_weigh_alpha(level, level + 1);
    }
    request->level_count = (int)(level - request->levels) + 1;
}

static void upload(struct library *library, struct texture_request *request)
{
    struct texture *texture = request->texture;
    const struct uploader *uploader = library->uploader;
    texture->name = uploader->mipmaps(uploader->context, request->levels, request->level_count);
    for (int i = 0; i < request->level_count; i++)
        image_release(&request->levels[i]);
    cache_add(&library->hold, request->key, texture, decoded_bytes(request), destroy_texture);
    request->texture = NULL;
}

bool library_load_textures(struct library *library, bool *any_lost, struct error *err)
{
    /* Decoding runs only this far ahead of uploading, so that few images exist twice. */
    const size_t most_bytes_ahead = 128 * MIB;
    *any_lost = false;
    for (struct texture_request *request = library->requests; request; request = request->next) {
        if (!measure(library, request, err))
            return false;
        *any_lost |= !request->texture;
    }
    struct texture_request *unstarted = library->requests;
    size_t bytes_ahead = 0;
    for (struct texture_request *request = library->requests; request; request = request->next) {
        for (; unstarted && bytes_ahead < most_bytes_ahead; unstarted = unstarted->next) {
            if (!unstarted->texture)
                continue;
            tasks_start(library->pool, &unstarted->decoding, decode, unstarted, 1);
            bytes_ahead += decoded_bytes(unstarted);
        }
        if (!request->texture)
            continue;
        tasks_wait(library->pool, &request->decoding);
        bytes_ahead -= decoded_bytes(request);
        if (request->level_count > 0) {
            upload(library, request);
            continue;
        }
        library->texture_bytes -= decoded_bytes(request);
        *any_lost = true;
        *err = request->error;
        if (!give_up(library, request, err))
            return false;
    }
    library_drop_requests(library);
    return true;
}

void library_drop_requests(struct library *library)
{
    for (struct texture_request *request = library->requests; request; request = request->next) {
        tasks_wait(library->pool, &request->decoding);
        for (int i = 0; i < request->level_count; i++)
            image_release(&request->levels[i]);
        buffer_release(&request->content);
        destroy_texture(request->texture);
    }
    tdestroy(library->request_index, free);
    library->request_index = library->requests = NULL;
}
