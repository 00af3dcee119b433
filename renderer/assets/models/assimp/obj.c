#include "renderer/assets/models/assimp/obj.h"

#include "renderer/assets/models/assimp/import_format.h"
#include "renderer/assets/models/assimp/lines.h"
#include "renderer/assets/models/assimp/obj_colors.h"
#include "renderer/assets/models/assimp/obj_normals.h"
#include "renderer/assets/models/assimp/origins.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BAD(loader, ...) LOADER_FAIL(loader, ERROR_BAD_ASSET, "", __VA_ARGS__)

struct rewriting {
    struct buffer text;
    struct vec3 origin;
    struct obj_colors colors;
    struct obj_normals normals;
    size_t vertex_count;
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

/* assimp divides by a fourth number, which only weights a curve, and skips a vertex that has five
 * or seven. */
static void write_vertex(struct rewriting *out, const char *line)
{
    const char *rest = line + 1;
    for (int i = 0; i < 3; i++) {
        rest += strspn(rest, " \t");
        rest += strcspn(rest, " \t");
    }
    struct vec3 at;
    if (vec3_length(out->origin) > 0 && origin_read_position(line + 1, &at))
        buffer_printf(&out->text, "v %.9g %.9g %.9g", at.x - out->origin.x, at.y - out->origin.y,
                      at.z - out->origin.z);
    else
        buffer_append(&out->text, line, rest - line);
    obj_colors_write(&out->colors, out->vertex_count++, rest, &out->text);
    buffer_append(&out->text, "\n", 1);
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
    if (one_letter && line[0] == 'v') {
        write_vertex(out, line);
    } else if (one_letter && line[0] == 'f') {
        obj_normals_write_face(&out->normals, line, &out->text);
        buffer_append(&out->text, "\n", 1);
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
    struct bytes text = buffer_view(content);
    *origin = origin_of_lines(text, "v ");
    struct rewriting out = {
        .origin = *origin, .colors = obj_colors_survey(text), .object = "", .group = ""};
    char *end = (char *)content->data + content->size;
    bool within_limit = obj_normals_make(&out.normals, (const char *)text.data, loader);
    for (char *line = (char *)content->data, *next; within_limit && line < end; line = next) {
        next = import_next_line(line);
        next[-1] = '\0';
        size_t before = out.text.size + (size_t)(next - line);
        write_line(&out, line, (size_t)(next - line - 1));
        if (out.text.size > before)
            within_limit = loader_charge_scratch(loader, "", (double)(out.text.size - before));
    }
    obj_normals_write(&out.normals, &out.text);
    obj_normals_release(&out.normals);
    buffer_release(&out.colors.painted);
    buffer_release(content);
    *content = out.text;
    return within_limit;
}
