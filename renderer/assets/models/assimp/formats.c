#include "renderer/assets/models/assimp/formats.h"

#include "renderer/assets/models/assimp/import.h"
#include "renderer/assets/models/assimp/stl_layout.h"
#include "renderer/assets/models/content.h"

#include <ctype.h>
#include <strings.h>

static bool has_obj_vertex(struct bytes content)
{
    struct bytes text = text_start(content);
    bool line_start = true;
    for (size_t i = 0; i + 1 < text.size && text.data[i]; i++) {
        if (line_start && text.data[i] == 'v' && isblank(text.data[i + 1]))
            return true;
        line_start =
            text.data[i] == '\n' || text.data[i] == '\r' || (line_start && isblank(text.data[i]));
    }
    return false;
}

static bool read_obj(struct loader *loader, struct buffer *content)
{
    return import_read(loader, IMPORT_OBJ, content);
}

const struct model_format obj_format = {"an",
                                        "OBJ",
                                        ".obj",
                                        .other_fault = "has no vertices",
                                        .shows[SIGN_ANY_LINE] = has_obj_vertex,
                                        .read = read_obj};

/* The first 80 bytes of a binary STL file may say anything. */
static bool has_stl_size(struct bytes content)
{
    return stl_binary_size(content) == content.size;
}

static bool opens_as_stl(struct bytes content)
{
    struct bytes text = text_start(content);
    return text.size >= 5 && strncasecmp((const char *)text.data, "solid", 5) == 0;
}

/* Only its name tells a binary STL file of the wrong length. */
static bool is_binary(struct bytes content)
{
    return head_holds(content, "", 1);
}

static bool read_stl(struct loader *loader, struct buffer *content)
{
    return import_read(loader, IMPORT_STL, content);
}

const struct model_format stl_format = {
    "an", "STL", ".stl",
    .shows =
        {[SIGN_SIZE] = has_stl_size, [SIGN_OPENING] = opens_as_stl, [SIGN_WITH_SUFFIX] = is_binary},
    .read = read_stl};

static bool has_fbx_header(struct bytes content)
{
    return bytes_start_with(content, "Kaydara FBX") ||
           head_holds(text_start(content), "FBXHeaderExtension:", 19);
}

static bool read_fbx(struct loader *loader, struct buffer *content)
{
    return import_read(loader, IMPORT_FBX, content);
}

const struct model_format fbx_format = {"an", "FBX", ".fbx",
                                        .shows[SIGN_SIGNATURE] = has_fbx_header, .read = read_fbx};

static bool opens_as_collada(struct bytes content)
{
    struct bytes text = text_start(content);
    return bytes_start_with(text, "<") && head_holds(text, "<COLLADA", 8);
}

static bool read_collada(struct loader *loader, struct buffer *content)
{
    return import_read(loader, IMPORT_COLLADA, content);
}

const struct model_format collada_format = {
    "a", "Collada", ".dae", .shows[SIGN_OPENING] = opens_as_collada, .read = read_collada};
