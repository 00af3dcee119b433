/* Rewrites an OBJ file into lines that assimp reads as they were meant. */
#include "renderer/models/import.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BAD(loader, ...) LOADER_FAIL(loader, ERROR_BAD_ASSET, "", __VA_ARGS__)

struct rewriting {
    struct buffer text;
    struct vec3 origin;
    const char *object, *group;
    bool group_has_elements;
};

/* Joins the lines that a backslash continues, and blanks a trailing comment, which assimp would
 * read as numbers. Returns the number of words after the keyword. */
static size_t clean_numbers(char *line, const char *end)
{
    size_t count = 0;
    bool comment = false;
    for (char *at = line + 1; *at != '\n'; at++) {
        comment |= *at == '#';
        if (comment)
            *at = ' ';
        else if (at[0] == '\\' && at[1] == '\n' && at + 2 < end)
            at[0] = at[1] = ' ';
        count += isblank((unsigned char)at[-1]) && !isblank((unsigned char)*at);
    }
    return count;
}

static bool check_lines(struct loader *loader, struct buffer *content, bool ends_its_line)
{
    char *end = (char *)content->data + content->size;
    size_t corners = 0;
    for (char *line = (char *)content->data; line < end; line = import_next_line(line)) {
        bool vertex = line[0] == 'v', face = line[0] == 'f';
        if (strncmp(line, "cstype ", 7) == 0)
            LOADER_WARN(loader, "free-form curves and surfaces were left out");
        if (!vertex && !face)
            continue;
        size_t count = clean_numbers(line, end);
        size_t needed = line[1] == 't' || line[1] == 'p' ? 1 : 3;
        corners += face ? count : 0;
        const char *next = import_next_line(line);
        bool cut = next == end && !ends_its_line;
        if ((count < needed && (vertex || cut)) || (cut && next[-2] == '/'))
            return BAD(loader, "%sthe line \"%.*s\" is incomplete",
                       cut ? "the file is truncated: " : "", (int)(next - line - 1) % 128, line);
    }
    if (!corners)
        LOADER_WARN(loader, "it has no faces, only points or lines");
    return loader_charge_scratch(loader, "", (double)(corners * IMPORT_BYTES_PER_CORNER));
}

/* Returns what follows the position in a "v" line, or NULL if it is not three plain numbers. */
static const char *read_position(const char *line, struct vec3 *position)
{
    double values[3];
    const char *at = line + 1;
    for (int i = 0; i < 3; i++) {
        char *end;
        values[i] = strtod(at, &end);
        if (end == at || (*end && !isspace((unsigned char)*end)) || !isfinite(values[i]))
            return NULL;
        at = end;
    }
    *position = VEC3_OF(values);
    return at;
}

static bool is_zero(struct vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

/* Stops at the first vertex that shows the origin to be near, which is usually the very first. */
static struct vec3 find_origin(const struct buffer *content)
{
    struct box bounds = box_empty();
    struct vec3 origin = {0}, position;
    char *end = (char *)content->data + content->size;
    for (char *line = (char *)content->data; line < end; line = import_next_line(line)) {
        if (line[0] != 'v' || line[1] != ' ')
            continue;
        if (!read_position(line, &position))
            return (struct vec3){0};
        bounds = box_include(bounds, position);
        origin = mesh_origin_for(bounds);
        if (is_zero(origin))
            break;
    }
    return origin;
}

static void write_moved_vertex(struct rewriting *out, const char *line)
{
    struct vec3 position = {0};
    const char *rest = read_position(line, &position);
    position = vec3_sub(position, out->origin);
    buffer_printf(&out->text, "v %.9g %.9g %.9g%s\n", position.x, position.y, position.z, rest);
}

/* assimp cuts an object's name at a space, loses it at the next group, and mixes up objects that
 * are opened again. Groups have none of these faults, so each carries its object's name too. */
static void write_part(struct rewriting *out, const char *line)
{
    enum { LONGEST_NAME = 500 }; /* assimp holds 1,023 bytes for the two */
    const char *name = line + 1 + (line[1] == ' ');
    if (line[0] == 'o')
        out->object = name;
    if (line[0] == 'g' || out->group_has_elements)
        out->group = line[0] == 'g' ? name : "";
    out->group_has_elements = false;
    buffer_printf(&out->text, "g %.*s%c%.*s\n", LONGEST_NAME, out->object, OBJ_GROUP_MARK,
                  LONGEST_NAME, out->group);
}

/* A line may name several libraries, and a name may hold spaces, so only ".mtl" ends one. */
static void write_libraries(struct rewriting *out, const char *names)
{
    while (*(names += strspn(names, " \t\"")) && *names != '#') {
        size_t length = 0;
        while (names[length] && names[length] != '"' &&
               !(isblank((unsigned char)names[length]) && length >= 4 &&
                 strncasecmp(names + length - 4, ".mtl", 4) == 0))
            length++;
        buffer_printf(&out->text, "mtllib %.*s\n", (int)length, names);
        names += length;
    }
}

static void write_line(struct rewriting *out, const char *line, size_t length)
{
    bool one_letter = length == 1 || (length > 1 && line[1] == ' ');
    out->group_has_elements |= one_letter && strchr("flp", line[0]);
    if (one_letter && line[0] == 'v' && !is_zero(out->origin)) {
        write_moved_vertex(out, line);
    } else if (one_letter && strchr("og", line[0])) {
        write_part(out, line);
    } else if (strncmp(line, "mtllib ", 7) == 0) {
        write_libraries(out, line + 7);
    } else {
        buffer_append(&out->text, line, length);
        buffer_append(&out->text, "\n", 1);
    }
}

bool import_prepare_obj(struct loader *loader, struct buffer *content, struct vec3 *origin)
{
    bool ends_its_line = isspace(content->data[content->size - 1]);
    import_tidy_lines(content);
    if (!check_lines(loader, content, ends_its_line))
        return false;
    *origin = find_origin(content);
    struct rewriting out = {.origin = *origin, .object = "", .group = ""};
    char *end = (char *)content->data + content->size;
    bool within_limit = true;
    for (char *line = (char *)content->data, *next; within_limit && line < end; line = next) {
        next = import_next_line(line);
        next[-1] = '\0';
        size_t before = out.text.size + (size_t)(next - line);
        write_line(&out, line, (size_t)(next - line - 1));
        if (out.text.size > before)
            within_limit = loader_charge_scratch(loader, "", (double)(out.text.size - before));
    }
    buffer_release(content);
    *content = out.text;
    return within_limit;
}
