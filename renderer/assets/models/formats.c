#include "renderer/assets/models/formats.h"

#include "base/memory.h"
#include "renderer/assets/models/assimp/import.h"
#include "renderer/assets/models/gltf/gltf.h"
#include "renderer/assets/models/ply/ply.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { UNKNOWN = -1, HEAD_BYTES = 4096 };

static const struct {
    const char *suffix, *name;
} suffixes[] = {
    {".gltf", "a glTF"}, {".glb", "a GLB"},  {".ply", "a PLY"},     {".obj", "an OBJ"},
    {".stl", "an STL"},  {".fbx", "an FBX"}, {".dae", "a Collada"},
};

static const char supported[] = "models are glTF, GLB, OBJ, PLY, STL, FBX or Collada";

struct bytes text_start(struct bytes content)
{
    size_t at = bytes_start_with(content, "\xef\xbb\xbf") ? 3 : 0;
    while (at < content.size && isspace(content.data[at]))
        at++;
    return at ? (struct bytes){content.data + at, content.size - at} : content;
}

bool bytes_start_with(struct bytes content, const char *start)
{
    return content.size >= strlen(start) && memcmp(content.data, start, strlen(start)) == 0;
}

size_t stl_binary_size(struct bytes content)
{
    if (content.size < STL_HEADER_BYTES)
        return 0;
    return STL_HEADER_BYTES +
           (size_t)read_u32(content.data + STL_HEADER_BYTES - 4) * STL_TRIANGLE_BYTES;
}

struct material material_plain(bool coloured)
{
    struct material material = material_default();
    material.color[0] = material.color[1] = material.color[2] = coloured ? 1 : 0.6F;
    material.metallic = 0;
    material.roughness = coloured ? 0.8F : 0.5F;
    material.double_sided = true;
    return material;
}

static bool head_holds(struct bytes content, const char *text, size_t length)
{
    return memmem(content.data, content.size < HEAD_BYTES ? content.size : HEAD_BYTES, text,
                  length);
}

static bool has_obj_vertex(struct bytes text)
{
    bool line_start = true;
    for (size_t i = 0; i + 1 < text.size && text.data[i]; i++) {
        if (line_start && text.data[i] == 'v' && isblank(text.data[i + 1]))
            return true;
        line_start =
            text.data[i] == '\n' || text.data[i] == '\r' || (line_start && isblank(text.data[i]));
    }
    return false;
}

static int recognize(struct bytes content)
{
    struct bytes text = text_start(content);
    if (!text.size)
        return UNKNOWN;
    if (stl_binary_size(content) == content.size) /* its first 80 bytes may say anything */
        return MODEL_STL;
    if (bytes_start_with(content, "glTF") || text.data[0] == '{')
        return MODEL_GLTF;
    if (text.size > 3 && strncasecmp((const char *)text.data, "ply", 3) == 0 &&
        isspace(text.data[3]))
        return MODEL_PLY;
    if (bytes_start_with(content, "Kaydara FBX") || head_holds(text, "FBXHeaderExtension:", 19))
        return MODEL_FBX;
    if (file_describe_content(content))
        return UNKNOWN;
    if (text.data[0] == '<' && head_holds(text, "<COLLADA", 8))
        return MODEL_COLLADA;
    if (text.size >= 5 && strncasecmp((const char *)text.data, "solid", 5) == 0)
        return MODEL_STL;
    return has_obj_vertex(text) ? MODEL_OBJ : UNKNOWN;
}

static bool refuse(struct loader *loader, struct bytes content, const char *suffix)
{
    const char *expected = NULL, *description = file_describe_content(content);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i].suffix) == 0)
            expected = suffixes[i].name;
    if (!expected)
        return LOADER_FAIL(loader, ERROR_UNSUPPORTED, "", "is %s; %s",
                           description ? description : "in an unknown format", supported);
    if (description)
        return LOADER_FAIL(loader, ERROR_BAD_ASSET, "", "is %s, not %s file", description,
                           expected);
    if (bytes_start_with(content, "\xff\xfe") || bytes_start_with(content, "\xfe\xff"))
        return LOADER_FAIL(loader, ERROR_BAD_ASSET, "", "is UTF-16 text; save it as UTF-8");
    return LOADER_FAIL(loader, ERROR_BAD_ASSET, "", "is not %s file%s", expected,
                       strcasecmp(suffix, ".obj") == 0 ? ", or has no vertices" : "");
}

bool formats_read(struct loader *loader, struct buffer *content)
{
    struct bytes bytes = buffer_view(content);
    const char *dot = strrchr(loader->file->name, '.'), *suffix = dot ? dot : "";
    int format = recognize(bytes);
    /* Only its name tells a binary STL file of the wrong length. */
    if (format == UNKNOWN && strcasecmp(suffix, ".stl") == 0 && !file_describe_content(bytes) &&
        head_holds(bytes, "", 1))
        format = MODEL_STL;
    switch (format) {
    case UNKNOWN:
        return refuse(loader, bytes, suffix);
    case MODEL_GLTF:
        return gltf_read(loader, bytes);
    case MODEL_PLY:
        buffer_append(content, "", 1);
        return ply_read(loader, text_start((struct bytes){content->data, content->size - 1}));
    default:
        return import_read(loader, format, content);
    }
}
