/* The images that assimp's materials name, and what their pixels say of their purpose. */
#include "renderer/models/import.h"

#include "protocol/memory.h"
#include "renderer/assets/image.h"

#include <stdlib.h>
#include <string.h>

enum {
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

/* The image stays empty if it cannot be read, which the renderer reports when it draws. */
static struct image decode(struct import *import, const struct model_image *source)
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
    if (encoded.size &&
        !image_decode(&image, encoded, IMAGE_RGBA8, import->loader->limits, &ignored))
        image = (struct image){0};
    buffer_release(&content);
    return image;
}

double import_partial_fraction(struct import *import, struct import_image *subject, int channel)
{
    if (!subject->measured) {
        struct image image = decode(import, &subject->image);
        const uint8_t *samples = image.pixels;
        size_t pixels = (size_t)image.width * image.height, partial[4] = {0};
        for (size_t i = 0; i < 4 * pixels; i++)
            partial[i % 4] += samples[i] > 16 && samples[i] < 240;
        for (int c = 0; pixels && c < 4; c++)
            subject->partial[c] = (double)partial[c] / (double)pixels;
        subject->measured = true;
        image_release(&image);
    }
    return subject->partial[channel];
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

/* As a TGA file, the simplest that the renderer reads: blue first, top row first. */
static struct bytes normals_from_heights(const struct image *image, size_t size,
                                         struct arena *arena)
{
    const uint8_t header[TGA_HEADER_BYTES] = {[2] = 2,
                                              [12] = image->width & 255,
                                              image->width >> 8,
                                              image->height & 255,
                                              image->height >> 8,
                                              24,
                                              0x20};
    uint8_t *file = arena_alloc(arena, size, 1), *out = mempcpy(file, header, sizeof header);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            struct vec3 normal =
                vec3_normalize(vec3(height_at(image, x - 1, y) - height_at(image, x + 1, y),
                                    height_at(image, x, y + 1) - height_at(image, x, y - 1), 2));
            *out++ = (uint8_t)(128 + 127.5 * normal.z);
            *out++ = (uint8_t)(128 + 127.5 * normal.y);
            *out++ = (uint8_t)(128 + 127.5 * normal.x);
        }
    return (struct bytes){file, size};
}

const struct model_image *import_normal_map(struct import *import, struct import_image *subject)
{
    if (subject->normals)
        return subject->normals;
    subject->normals = &subject->image;
    struct image image = decode(import, &subject->image);
    size_t size = TGA_HEADER_BYTES + 3 * (size_t)image.width * image.height;
    if (image.pixels && !holds_normals(&image) &&
        loader_charge_kept(import->loader, subject->image.label, (double)size)) {
        struct model_image *made = ARENA_NEW(import->loader->arena, struct model_image, 1);
        made->label = subject->image.label;
        made->embedded = normals_from_heights(&image, size, import->loader->arena);
        subject->normals = made;
    }
    image_release(&image);
    return subject->normals;
}
