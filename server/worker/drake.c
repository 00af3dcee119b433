#include "server/worker/drake.h"

#include "base/content_key.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/srgb.h"
#include "renderer/encode/encode.h"
#include "server/ipc/channel.h"
#include "server/worker/float_tiff.h"

#include <errno.h>
#include <math.h>
#include <nettle/base16.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GLTF_NESTING = 128 };

/* In 16 bits of millimetres, the largest number means "too far". */
static const double png_too_far_m = 65.535, png_farthest_m = 65.534;

static cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

/* The linear value whose sRGB byte is `factor` times 255, rounded. */
static double label_component(const cJSON *factor)
{
    double encoded = cJSON_IsNumber(factor) ? fmin(fmax(factor->valuedouble, 0), 1) : 1;
    return srgb_decode(round(encoded * 255) / 255);
}

static void keep_only_label(cJSON *material)
{
    const cJSON *factor = member(member(material, "pbrMetallicRoughness"), "baseColorFactor");
    double color[4] = {[3] = 1};
    for (int i = 0; i < 3; i++)
        color[i] = label_component(cJSON_GetArrayItem(factor, i));
    cJSON_Delete(material->child);
    material->child = NULL;
    cJSON_AddItemToObject(cJSON_AddObjectToObject(material, "pbrMetallicRoughness"),
                          "baseColorFactor", cJSON_CreateDoubleArray(color, 4));
}

static void rewrite_for_labels(cJSON *gltf)
{
    cJSON *material, *mesh, *primitive;
    cJSON_ArrayForEach (material, member(gltf, "materials"))
        if (cJSON_IsObject(material))
            keep_only_label(material);
    cJSON_ArrayForEach (mesh, member(gltf, "meshes"))
        cJSON_ArrayForEach (primitive, member(mesh, "primitives"))
            cJSON_DeleteItemFromObjectCaseSensitive(member(primitive, "attributes"), "COLOR_0");
}

static cJSON *read_gltf(int descriptor, struct error *err)
{
    struct stat file;
    void *text = MAP_FAILED;
    if (fstat(descriptor, &file) == 0)
        text = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (text == MAP_FAILED) {
        error_set(err, ERROR_BAD_ASSET, "scene: the file is empty or cannot be read");
        return NULL;
    }
    cJSON *gltf = json_parse_asset((struct bytes){text, file.st_size}, GLTF_NESTING, err);
    munmap(text, file.st_size);
    if (!gltf)
        error_prefix(err, "scene: a label image needs glTF as JSON");
    return gltf;
}

bool drake_make_label_scene(struct drake_job *drake, int gltf, struct error *err)
{
    cJSON *json = read_gltf(gltf, err);
    if (!json)
        return false;
    rewrite_for_labels(json);
    char *text = cJSON_PrintUnformatted(json);
    cJSON_Delete(json);
    if (!text)
        memory_exhausted();
    size_t size = strlen(text);
    struct content_key hash = content_key_of(text, size);
    base16_encode_update(drake->scene_sha256, sizeof hash.bytes, hash.bytes);
    drake->scene = memfd_create("deferd-labels", MFD_CLOEXEC);
    bool ok = (drake->scene >= 0 && write_fully(drake->scene, &(struct iovec){text, size}, 1)) ||
              FAIL(err, ERROR_LIMIT, "cannot hold the label scene: %s", strerror(errno));
    free(text);
    return ok;
}

static void convert_depth(float *depths, size_t count, const double range[2], float too_far)
{
    for (size_t i = 0; i < count; i++) {
        if (depths[i] == 0 || depths[i] > range[1])
            depths[i] = too_far;
        else if (depths[i] < range[0])
            depths[i] = 0;
    }
}

static void put_on_white(uint8_t *pixels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pixels[4 * i + 3] == 0)
            memset(&pixels[4 * i], 255, 4);
}

static void append_png(struct buffer *file, const struct job *job, struct job_output output,
                       void *pixels)
{
    output.format = output.channel == CHANNEL_DEPTH ? FORMAT_PNG16 : FORMAT_PNG;
    output.range.given = false;
    struct task_pool *this_thread = task_pool_create(0);
    struct encode_request request = {.output = output,
                                     .width = job->width,
                                     .height = job->height,
                                     .pixels = pixels,
                                     .keep_alpha = true};
    struct encoding *encoding = encoding_start(this_thread, &request);
    struct bytes png = encoding_wait(encoding).file;
    buffer_append(file, png.data, png.size);
    encoding_destroy(encoding);
    task_pool_destroy(this_thread);
}

struct bytes drake_convert_output(struct drake_job *drake, const struct job *job,
                                  struct job_output output, struct bytes npy)
{
    /* Either way a pixel has four bytes, and the array ends the file. */
    size_t count = (size_t)job->width * job->height;
    void *pixels =
        memcpy(memory_resize(NULL, count, 4), npy.data + npy.size - count * 4, count * 4);
    const double *range = output.range.value;
    if (output.channel != CHANNEL_DEPTH) {
        put_on_white(pixels, count);
        append_png(&drake->image, job, output, pixels);
        drake->format = &format_rows[FORMAT_PNG];
    } else if (range[1] <= png_farthest_m) {
        convert_depth(pixels, count, range, (float)png_too_far_m);
        append_png(&drake->image, job, output, pixels);
        drake->format = &format_rows[FORMAT_PNG16];
    } else {
        convert_depth(pixels, count, range, INFINITY);
        float_tiff_write(&drake->image, pixels, job->width, job->height);
        static const struct format_row tiff = {.name = "tiff", .suffix = ".tiff"};
        drake->format = &tiff;
    }
    free(pixels);
    return buffer_view(&drake->image);
}

void drake_job_release(struct drake_job *drake)
{
    if (drake->scene_sha256[0])
        close(drake->scene);
    buffer_release(&drake->image);
    *drake = (struct drake_job){0};
}
