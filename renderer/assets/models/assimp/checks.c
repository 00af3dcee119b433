#include "renderer/assets/models/assimp/checks.h"

#include "renderer/assets/models/assimp/collada.h"
#include "renderer/assets/models/assimp/import_format.h"
#include "renderer/assets/models/assimp/lines.h"
#include "renderer/assets/models/assimp/obj.h"
#include "renderer/assets/models/assimp/origins.h"
#include "renderer/assets/models/assimp/origins_collada.h"
#include "renderer/assets/models/assimp/origins_fbx.h"
#include "renderer/assets/models/assimp/stl_layout.h"
#include "renderer/assets/models/content.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    FBX_HEADER_BYTES = 27,
    FBX_WIDE_VERSION = 7500,
    FBX_MAX_DEPTH = 64,
    MAX_DEFLATE_RATIO = 1032,
};

#define BAD(loader, ...) LOADER_FAIL(loader, ERROR_BAD_ASSET, "", __VA_ARGS__)

static void move_stl_vertices(struct buffer *content, struct vec3 origin)
{
    struct buffer moved = {0};
    char *end = (char *)content->data + content->size;
    for (char *line = (char *)content->data, *next; line < end; line = next) {
        next = import_next_line(line);
        next[-1] = '\0';
        struct vec3 at;
        if (strncmp(line, "vertex ", 7) == 0 && origin_read_position(line + 7, &at))
            buffer_printf(&moved, "vertex %.9g %.9g %.9g\n", at.x - origin.x, at.y - origin.y,
                          at.z - origin.z);
        else
            buffer_printf(&moved, "%s\n", line);
    }
    buffer_release(content);
    *content = moved;
}

static bool prepare_text_stl(struct loader *loader, struct buffer *content, struct vec3 *origin)
{
    import_tidy_lines(content);
    /* assimp wants "solid" first, and keywords in lower case. */
    memmove(content->data, content->data + 1, --content->size);
    char *end = (char *)content->data + content->size;
    bool open = false;
    size_t corners = 0;
    for (char *line = (char *)content->data; line < end; line = import_next_line(line)) {
        bool begins = strncasecmp(line, "solid", 5) == 0;
        for (char *at = line; *at != '\n' && !(begins && at == line + 5); at++)
            *at = (char)tolower((unsigned char)*at);
        open = begins ||
               (open && strncmp(line, "endsolid", 8) != 0 && strncmp(line, "end solid", 9) != 0);
        corners += strncmp(line, "vertex", 6) == 0;
    }
    if (open)
        return BAD(loader, "the file is truncated: it lacks its endsolid");
    if (corners % 3)
        return BAD(loader, "a facet does not have three vertices");
    *origin = origin_of_lines(buffer_view(content), "vertex ");
    if (vec3_length(*origin) > 0)
        move_stl_vertices(content, *origin);
    return loader_charge_scratch(loader, "", (double)(corners * IMPORT_BYTES_PER_CORNER));
}

/* With "COLOR=" in the header, a facet's top bit means that it takes the header's colour, as does
 * a zero. assimp reads the bit the other way round, so each facet is given a colour of its own. */
static void fill_in_stl_colors(struct buffer *content)
{
    enum { TOP_BIT = 0x8000 };
    const uint8_t *found = memmem(content->data, STL_HEADER_BYTES - 8, "COLOR=", 6);
    if (!found)
        return;
    unsigned common = found[6] >> 3 | found[7] >> 3 << 5 | found[8] >> 3 << 10;
    for (size_t end = STL_HEADER_BYTES + STL_TRIANGLE_BYTES; end <= content->size;
         end += STL_TRIANGLE_BYTES) {
        uint8_t *stored = content->data + end - 2;
        unsigned own = stored[0] | stored[1] << 8;
        unsigned color = TOP_BIT | (own && !(own & TOP_BIT) ? own : common);
        stored[0] = color & 0xff;
        stored[1] = color >> 8;
    }
}

static bool prepare_stl(struct loader *loader, struct buffer *content, struct vec3 *origin)
{
    size_t size = stl_binary_size(buffer_view(content));
    size_t head = content->size < 512 ? content->size : 512;
    if (size != content->size && !memchr(content->data, 0, head))
        return prepare_text_stl(loader, content, origin);
    if (!size)
        return BAD(loader, "the file is truncated within its STL header");
    size_t triangles = (size - STL_HEADER_BYTES) / STL_TRIANGLE_BYTES;
    if (size > content->size)
        return BAD(loader,
                   "the file is truncated: its header promises %zu triangles in %zu bytes, but it "
                   "has %zu",
                   triangles, size, content->size);
    if (content->size - size >= STL_TRIANGLE_BYTES)
        LOADER_WARN(loader, "%zu bytes after its %zu triangles were ignored", content->size - size,
                    triangles);
    content->size = size;
    fill_in_stl_colors(content);
    return loader_charge_scratch(loader, "", (double)(3 * triangles * IMPORT_BYTES_PER_CORNER));
}

/* assimp reserves room for the number that follows `marker`, whatever the text holds. Leaves a
 * NUL after the content. */
static bool check_claims(struct loader *loader, struct buffer *content, const char *marker)
{
    struct bytes text = text_start(buffer_view(content));
    memmove(content->data, text.data, text.size);
    content->size = text.size;
    buffer_append(content, "", 1);
    content->size--;
    for (const char *at = (char *)content->data; (at = strstr(at, marker));) {
        at += strlen(marker);
        unsigned long long count = strtoull(at + (*at == '"' || *at == '\''), NULL, 10);
        if (count > content->size)
            return BAD(loader, "an array claims %llu items, but the file has only %zu bytes", count,
                       content->size);
    }
    return true;
}

struct fbx_walk {
    struct loader *loader;
    struct bytes file;
    size_t word_bytes;
};

static bool fbx_damaged(const struct fbx_walk *walk, size_t at)
{
    return BAD(walk->loader, "the FBX record at byte %zu is damaged, or the file is truncated", at);
}

static size_t fbx_value_bytes(uint8_t type)
{
    switch (tolower(type)) {
    case 'b':
    case 'c':
        return 1;
    case 'y':
        return 2;
    case 'i':
    case 'f':
        return 4;
    default:
        return 8;
    }
}

/* A property is a type letter and then a value, a string, or an array that may be deflated. */
static bool check_fbx_properties(const struct fbx_walk *walk, size_t at, size_t end)
{
    while (at < end) {
        const uint8_t *property = walk->file.data + at;
        bool array = islower(property[0]), string = property[0] == 'S' || property[0] == 'R';
        size_t size = 1 + (array ? 12 : string ? 4 : fbx_value_bytes(property[0]));
        if (at + size > end)
            return fbx_damaged(walk, at);
        size_t stored = array ? read_u32(property + 9) : string ? read_u32(property + 1) : 0;
        size_t decoded = array ? read_u32(property + 1) * fbx_value_bytes(property[0]) : 0;
        if (at + size + stored > end || decoded > MAX_DEFLATE_RATIO * stored)
            return fbx_damaged(walk, at);
        if (!loader_charge_scratch(walk->loader, "", (double)decoded))
            return false;
        at += size + stored;
    }
    return true;
}

/* A record holds its end, its properties' count and size, its name, the properties, and then more
 * records. A record of zeros ends a list, and the file's own list must have one. */
static bool check_fbx_records(const struct fbx_walk *walk, size_t at, size_t end, int depth)
{
    size_t word = walk->word_bytes, header = 3 * word + 1;
    while (at < end || depth == 0) {
        if (at + header > end || depth > FBX_MAX_DEPTH)
            return fbx_damaged(walk, at);
        const uint8_t *record = walk->file.data + at;
        size_t record_end = read_u32(record), properties = at + header + record[3 * word];
        size_t children = properties + read_u32(record + 2 * word);
        if (!record_end)
            return true;
        if (record_end > end || children > record_end)
            return fbx_damaged(walk, at);
        if (!check_fbx_properties(walk, properties, children) ||
            !check_fbx_records(walk, children, record_end, depth + 1))
            return false;
        at = record_end;
    }
    return true;
}

static bool prepare_fbx(struct loader *loader, struct buffer *content)
{
    struct fbx_walk walk = {loader, buffer_view(content), 4};
    if (!bytes_start_with(walk.file, "Kaydara FBX")) {
        if (!check_claims(loader, content, ": *"))
            return false;
        origins_mark_fbx(content);
        return true;
    }
    if (content->size < FBX_HEADER_BYTES)
        return fbx_damaged(&walk, 0);
    if (read_u32(content->data + FBX_HEADER_BYTES - 4) >= FBX_WIDE_VERSION)
        walk.word_bytes = 8;
    return check_fbx_records(&walk, FBX_HEADER_BYTES, content->size, 0);
}

static bool prepare_collada(struct loader *loader, struct buffer *content)
{
    if (!memmem(content->data, content->size, "</COLLADA", 9))
        return BAD(loader, "the file is truncated: it lacks its </COLLADA>");
    if (!check_claims(loader, content, " count=") ||
        !import_check_collada_nodes(loader, (const char *)content->data))
        return false;
    origins_mark_collada(content);
    return true;
}

bool import_prepare(struct loader *loader, enum import_format format, struct buffer *content,
                    struct vec3 *origin)
{
    switch (format) {
    case IMPORT_OBJ:
        return import_prepare_obj(loader, content, origin);
    case IMPORT_STL:
        return prepare_stl(loader, content, origin);
    case IMPORT_FBX:
        return prepare_fbx(loader, content);
    default:
        return prepare_collada(loader, content);
    }
}
