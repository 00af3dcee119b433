#include "renderer/scene/background_image.h"

#include "base/linalg.h"
#include "base/memory.h"

#include <stdlib.h>

enum { MOST_LEVELS = 32 };

static void destroy_background(void *value)
{
    struct background_image *background = value;
    background->uploader->drop(background->texture);
    free(background);
}

static void lay_over_white(const struct image *image)
{
    uint8_t *pixel = image->pixels;
    for (size_t left = (size_t)image->width * image->height; left; left--, pixel += 4)
        for (int c = 0; c < 4 && pixel[3] < 255; c++)
            pixel[c] = c == 3 ? 255 : (uint8_t)(255 - ((255 - pixel[c]) * pixel[3] + 127) / 255);
}

static struct background_image *decode_background(const struct library *library, struct bytes file,
                                                  struct error *err)
{
    const struct uploader *uploader = library->uploader;
    struct limits limits = *library->limits;
    if (limits.texture_side > (uint64_t)uploader->max_side)
        limits.texture_side = uploader->max_side;
    struct image levels[MOST_LEVELS];
    if (!image_decode(levels, file, IMAGE_SRGB_ALPHA8, &limits, err))
        return NULL;
    levels->format = IMAGE_RGBA8;
    lay_over_white(levels);
    int count = 1;
    for (; levels[count - 1].width > 1 || levels[count - 1].height > 1; count++)
        levels[count] = image_halve(&levels[count - 1]);
    struct background_image *background = memory_zeroed(1, sizeof *background);
    *background =
        (struct background_image){uploader, uploader->mipmaps(uploader->context, levels, count),
                                  levels->width, levels->height, exif_orientation(file)};
    for (int i = 0; i < count; i++)
        image_release(&levels[i]);
    return background;
}

static const struct background_image *load_background(const struct library *library,
                                                      const struct file *file,
                                                      struct cache_hold *hold, struct error *err)
{
    struct content_key key = content_key_derive(file->key, "background", 10);
    size_t bytes;
    struct background_image *background = cache_find(hold, key, &bytes);
    if (background)
        return background;
    struct buffer content = {0};
    if (file_read(file, &content, err) &&
        !(background = decode_background(library, buffer_view(&content), err)))
        error_prefix(err, "%s", file->name);
    buffer_release(&content);
    if (background)
        cache_add(hold, key, background, (size_t)background->width * background->height * 16 / 3,
                  destroy_background);
    return background;
}

static bool blame(const struct job_background *source, struct error *err)
{
    error_set_path(err, "%s.image", source->path);
    return false;
}

bool library_ask_for_background(struct library *library, const struct job_background *source,
                                struct error *err)
{
    const struct file *file;
    enum file_lookup lookup =
        source->image ? files_find(library->files, source->image, &file, err) : FILE_FOUND;
    return lookup == FILE_FOUND || lookup == FILE_WANTED || blame(source, err);
}

bool library_background(struct library *library, const struct job_background *source,
                        struct cache_hold *hold, const struct background_image **background,
                        struct error *err)
{
    struct cache_hold next = {.cache = hold->cache};
    const struct file *file;
    *background =
        source->image && files_find(library->files, source->image, &file, err) == FILE_FOUND
            ? load_background(library, file, &next, err)
            : NULL;
    cache_hold_release(hold);
    *hold = next;
    return *background || !source->image || blame(source, err);
}

struct image_crop background_crop(const struct background_image *background, int width, int height)
{
    struct orientation turn = background->orientation;
    double upright_width = turn.transpose ? background->height : background->width;
    double upright_height = turn.transpose ? background->width : background->height;
    struct image_crop crop = {.texels_per_pixel =
                                  lesser(upright_width / width, upright_height / height)};
    double step_x = (turn.mirror_x ? -1 : 1) * crop.texels_per_pixel / upright_width;
    double step_y = (turn.mirror_y ? -1 : 1) * crop.texels_per_pixel / upright_height;
    vec3_store(vec3(step_x, 0, (1 - step_x * width) / 2), turn.transpose ? crop.v : crop.u);
    vec3_store(vec3(0, step_y, (1 - step_y * height) / 2), turn.transpose ? crop.u : crop.v);
    return crop;
}
