#include "renderer/assets/models/assimp/images.h"

#include "base/memory.h"
#include "renderer/assets/images/image.h"
#include "renderer/assets/models/content.h"

#include <stdlib.h>
#include <string.h>

enum {
    ALPHA = 3,
    TGA_HEADER_BYTES = 18,
    BUMP_DEPTH_TEXELS = 4, /* from black to white; no format gives a bump map a unit */
};

static const char *base_name(const char *path)
{
    for (const char *separator; (separator = strpbrk(path, "/\\"));)
        path = separator + 1;
    return path;
}

/* assimp names one by "*" and its number, or by the file that it came from. */
static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *name)
{
    if (name[0] == '*') {
        unsigned long index = strtoul(name + 1, NULL, 10);
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    }
    const struct aiTexture *similar = NULL;
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const char *own = scene->mTextures[i]->mFilename.data;
        if (strcmp(own, name) == 0)
            return scene->mTextures[i];
        if (strcmp(base_name(own), base_name(name)) == 0)
            similar = scene->mTextures[i];
    }
    return similar;
}

struct import_image *import_image(struct import *import, const char *name)
{
    size_t known = import->image_names.count, place = string_set_add(&import->image_names, name);
    if (place < known)
        return import->images[place];
    struct arena *arena = import->loader->arena;
    struct import_image *found = ARENA_NEW(arena, struct import_image, 1);
    import->images = memory_reserve(import->images, &import->image_capacity, place + 1,
                                    sizeof(struct import_image *));
    import->images[place] = found;
    found->image.label = arena_strdup(arena, name);
    const struct aiTexture *texture = find_embedded(import->scene, name);
    if (texture && texture->mHeight == 0 && texture->mWidth) { /* a file of mWidth bytes */
        uint8_t *copy = arena_alloc(arena, texture->mWidth, 1);
        found->image.embedded =
            (struct bytes){memcpy(copy, texture->pcData, texture->mWidth), texture->mWidth};
    } else {
        found->image.reference = found->image.label;
        loader_want(import->loader, name);
    }
    return found;
}

/* Spares the commonest colour maps a decoding: JPEG, and PNG with neither alpha nor tRNS. */
static bool may_have_alpha(struct bytes file)
{
    enum { PNG_COLOR_TYPE_AT = 25, PNG_ALPHA_BIT = 4 };
    if (!bytes_start_with(file, "\x89PNG") || file.size <= PNG_COLOR_TYPE_AT)
        return !bytes_start_with(file, "\xff\xd8");
    return file.data[PNG_COLOR_TYPE_AT] & PNG_ALPHA_BIT || memmem(file.data, file.size, "tRNS", 4);
}

/* The image stays empty if it cannot be read, which the renderer reports when it draws. */
static struct image decode(struct import *import, const struct model_image *source,
                           bool only_for_alpha)
{
    struct error ignored;
    struct buffer content = {0};
    struct bytes encoded = source->embedded;
    if (source->reference) {
        const struct file *file;
        enum file_lookup lookup = loader_find(import->loader, source->reference, &file, &ignored);
        import->wants_images |= lookup == FILE_WANTED;
        if (lookup == FILE_FOUND && file_read(file, &content, &ignored))
            encoded = buffer_view(&content);
    }
    struct image image = {0};
    if (encoded.size && (!only_for_alpha || may_have_alpha(encoded)) &&
        !image_decode(&image, encoded, IMAGE_RGBA8, import->loader->limits, &ignored))
        image = (struct image){0};
    buffer_release(&content);
    return image;
}

/* Starts an image of the same size as a TGA file, the simplest that the renderer reads: grey or
 * blue first, top row first. Returns where its pixels go, or NULL if there is no room for it. */
static uint8_t *derive_image(struct import *import, const struct import_image *subject,
                             const struct image *image, int channels,
                             const struct model_image **derived)
{
    struct loader *loader = import->loader;
    size_t size = TGA_HEADER_BYTES + (size_t)channels * image->width * image->height;
    *derived = NULL;
    if ((import->derived_bytes += size) > loader->limits->texture_bytes) {
        LOADER_WARN(loader, "%s was left out: the maps pass the limit texture_bytes",
                    subject->image.label);
        return NULL;
    }
    const uint8_t header[TGA_HEADER_BYTES] = {[2] = channels == 1 ? 3 : 2,
                                              [12] = image->width & 255,
                                              image->width >> 8,
                                              image->height & 255,
                                              image->height >> 8,
                                              8 * channels,
                                              0x20};
    uint8_t *file = arena_alloc(loader->arena, size, 1);
    struct model_image *made = ARENA_NEW(loader->arena, struct model_image, 1);
    *made = (struct model_image){.label = subject->image.label, .embedded = {file, size}};
    *derived = made;
    return mempcpy(file, header, sizeof header);
}

static struct coverage measure(const struct image *image, int channel)
{
    const uint8_t *samples = image->pixels;
    size_t count = (size_t)image->width * image->height, clear = 0, partial = 0;
    for (size_t i = channel; i < 4 * count; i += 4) {
        clear += samples[i] <= 16;
        partial += samples[i] > 16 && samples[i] < 240;
    }
    if (!count || (channel == ALPHA && clear == count))
        return (struct coverage){0};
    return (struct coverage){(double)clear / (double)count, (double)partial / (double)count};
}

struct coverage import_alpha_coverage(struct import *import, struct import_image *subject)
{
    if (!subject->alpha_is_measured) {
        struct image image = decode(import, &subject->image, true);
        subject->of_alpha = measure(&image, ALPHA);
        subject->alpha_is_measured = true;
        image_release(&image);
    }
    return subject->of_alpha;
}

void import_opacity_map(struct import *import, struct import_image *subject)
{
    if (subject->opacities_are_made)
        return;
    subject->opacities_are_made = true;
    subject->opacities = &subject->image;
    struct image image = decode(import, &subject->image, false);
    struct coverage alpha = measure(&image, ALPHA);
    bool in_alpha = alpha.clear + alpha.partial > 0;
    subject->of_opacities = in_alpha ? alpha : measure(&image, 0);
    uint8_t *out = in_alpha ? derive_image(import, subject, &image, 1, &subject->opacities) : NULL;
    for (size_t i = 0; out && i < (size_t)image.width * image.height; i++)
        out[i] = ((const uint8_t *)image.pixels)[4 * i + ALPHA];
    image_release(&image);
}

static const uint8_t *nearest_pixel(const struct image *image, const struct image *larger, int x,
                                    int y)
{
    size_t column = (size_t)x * image->width / larger->width;
    size_t row = (size_t)y * image->height / larger->height;
    return (const uint8_t *)image->pixels + 4 * (row * image->width + column);
}

const struct model_image *import_cut_out(struct import *import, struct import_image *color,
                                         const struct import_image *opacity)
{
    if (color->cut_by == opacity || !opacity->opacities)
        return opacity->opacities ? color->cut_out : NULL;
    color->cut_by = opacity;
    color->cut_out = NULL;
    struct image colors = decode(import, &color->image, false);
    struct image opacities = decode(import, opacity->opacities, false);
    const struct image *larger = opacities.width > colors.width ? &opacities : &colors;
    uint8_t *out = colors.pixels && opacities.pixels
                       ? derive_image(import, color, larger, 4, &color->cut_out)
                       : NULL;
    for (int y = 0; out && y < larger->height; y++)
        for (int x = 0; x < larger->width; x++, out += 4) {
            const uint8_t *rgb = nearest_pixel(&colors, larger, x, y);
            uint8_t alpha = *nearest_pixel(&opacities, larger, x, y);
            memcpy(out, (const uint8_t[]){rgb[2], rgb[1], rgb[0], alpha}, 4);
        }
    image_release(&colors);
    image_release(&opacities);
    return color->cut_out;
}

/* Normals point out of the surface, which makes their map mostly blue. */
static bool holds_normals(const struct image *image)
{
    size_t count = (size_t)image->width * image->height, bluish = 0;
    for (const uint8_t *pixel = image->pixels, *end = pixel + 4 * count; pixel < end; pixel += 4)
        bluish += pixel[2] >= 128 && pixel[2] > (pixel[0] + pixel[1]) / 2 + 16;
    return bluish > count / 2;
}

static double height_at(const struct image *image, int x, int y)
{
    size_t row = (y + image->height) % image->height, column = (x + image->width) % image->width;
    return ((const uint8_t *)image->pixels)[4 * (row * image->width + column)] *
           (BUMP_DEPTH_TEXELS / 255.0);
}

static void normals_from_heights(const struct image *image, uint8_t *out)
{
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            struct vec3 normal =
                vec3_normalize(vec3(height_at(image, x - 1, y) - height_at(image, x + 1, y),
                                    height_at(image, x, y + 1) - height_at(image, x, y - 1), 2));
            *out++ = (uint8_t)(128 + 127.5 * normal.z);
            *out++ = (uint8_t)(128 + 127.5 * normal.y);
            *out++ = (uint8_t)(128 + 127.5 * normal.x);
        }
}

const struct model_image *import_normal_map(struct import *import, struct import_image *subject)
{
    if (subject->normals_are_made)
        return subject->normals;
    subject->normals_are_made = true;
    subject->normals = &subject->image;
    struct image image = decode(import, &subject->image, false);
    uint8_t *out = image.pixels && !holds_normals(&image)
                       ? derive_image(import, subject, &image, 3, &subject->normals)
                       : NULL;
    if (out)
        normals_from_heights(&image, out);
    image_release(&image);
    return subject->normals;
}
