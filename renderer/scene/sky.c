#include "renderer/scene/sky.h"

#include "base/memory.h"

#include <stdlib.h>

static void destroy_sky(void *value)
{
    struct sky *sky = value;
    sky->uploader->drop(sky->levels);
    sky->uploader->drop(sky->panorama);
    free(sky);
}

static size_t count_floats(const struct image *image)
{
    return (size_t)3 * image->width * image->height;
}

/* The device's texels end at 65,408, which a sun may pass. A power of two brings the brightest
 * within that, as far as the dimmest side's light keeps its digits. */
static float choose_unit(const struct environment *environment)
{
    const struct image *mirror = environment->levels, *matte = mirror + ENVIRONMENT_LEVELS - 1;
    const float *texels = mirror->pixels;
    float brightest = 0, dimmest = INFINITY;
    for (size_t i = 0; i < count_floats(mirror); i++)
        brightest = texels[i] > brightest ? texels[i] : brightest;
    texels = matte->pixels;
    for (size_t i = 0; i < count_floats(matte); i += 3)
        dimmest = fminf(dimmest, texels[i] + texels[i + 1] + texels[i + 2]);
    float unit = fminf(brightest / 32768, dimmest > 0 ? 256 * dimmest : INFINITY);
    return unit > 1 ? exp2f(ceilf(log2f(unit))) : 1;
}

static void divide(const struct image *image, float unit)
{
    for (size_t i = 0; unit != 1 && i < count_floats(image); i++)
        ((float *)image->pixels)[i] /= unit;
}

/* Changes `map`. */
static struct sky *create_sky(const struct image *map, const struct job_environment *source,
                              const struct library *library)
{
    struct sky *sky = memory_zeroed(1, sizeof *sky);
    const struct uploader *uploader = sky->uploader = library->uploader;
    struct environment environment = {0};
    struct taken_pixels taken = {0};
    if (source->shadows)
        sky->suns = suns_take(map, &taken);
    environment_prefilter(&environment, map, library->pool);
    sky_patches_measure(&sky->patches, map);
    suns_put_back(&taken);
    sky->unit = choose_unit(&environment);
    divide(map, sky->unit);
    for (int i = 0; i < ENVIRONMENT_LEVELS; i++) {
        divide(&environment.levels[i], sky->unit);
        int side = environment.levels[i].height;
        sky->level_side[i] = side;
        sky->level_top[i] = sky->height;
        sky->height += side;
        sky->width = 6 * side > sky->width ? 6 * side : sky->width;
    }
    sky->sunny = environment.sunny;
    sky->levels =
        uploader->radiance(environment.levels, ENVIRONMENT_LEVELS, sky->width, sky->height);
    environment_release(&environment);
    if (source->visible)
        sky->panorama = uploader->radiance(map, 1, map->width, map->height);
    return sky;
}

static bool decode_map(struct image *map, const struct file *file, const struct limits *limits,
                       struct error *err)
{
    struct buffer content = {0};
    bool ok = file_read(file, &content, err);
    if (ok && !image_decode(map, buffer_view(&content), IMAGE_RGB_FLOAT, limits, err)) {
        error_prefix(err, "%s", file->name);
        ok = false;
    }
    buffer_release(&content);
    return ok;
}

static bool load_sky(struct library *library, const struct job_environment *source,
                     const struct sky **sky, struct error *err)
{
    const struct file *file = NULL;
    if (source->kind == ENVIRONMENT_FILE) {
        enum file_lookup lookup = files_find(library->files, source->file, &file, err);
        if (lookup != FILE_FOUND)
            return lookup == FILE_WANTED && files_check_complete(library->files, NULL, err);
    }
    struct content_key key = content_key_derive(file ? file->key : (struct content_key){0},
                                                source->visible ? "sky+" : "sky-", 4);
    if (source->shadows)
        key = content_key_derive(key, "suns", 4);
    size_t bytes;
    *sky = cache_find(&library->hold, key, &bytes);
    if (!*sky) {
        struct image map = {0};
        if (!file)
            map = environment_studio();
        else if (!decode_map(&map, file, library->limits, err))
            return false;
        struct sky *created = create_sky(&map, source, library);
        bytes = sizeof(uint32_t) * ((size_t)created->width * created->height +
                                    (source->visible ? (size_t)map.width * map.height : 0));
        image_release(&map);
        cache_add(&library->hold, key, created, bytes, destroy_sky);
        *sky = created;
    }
    library->texture_bytes += bytes;
    return library->texture_bytes <= library->limits->texture_bytes ||
           FAIL(err, ERROR_LIMIT, "the frame's decoded images pass the limit texture_bytes");
}

bool library_sky(struct library *library, const struct job_environment *source,
                 const struct sky **sky, struct error *err)
{
    *sky = NULL;
    if (source->kind == ENVIRONMENT_NONE || load_sky(library, source, sky, err))
        return true;
    error_set_path(err, "%s", source->path ? source->path : "scene.environment");
    return false;
}
