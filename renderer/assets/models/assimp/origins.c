#include "renderer/assets/models/assimp/origins.h"

#include "renderer/assets/meshes/mesh.h"

#include <stdlib.h>
#include <string.h>

/* A serial number, the origin and a closing bracket follow. */
static const char *const marks[] = {[ORIGIN_OF_MESH] = "$mesh-at(", [ORIGIN_OF_NODE] = "$node-at("};

const char *origin_read_position(const char *text, struct vec3 *position)
{
    double values[3];
    for (int i = 0; i < 3; i++) {
        char *end;
        text += strspn(text, " \t\r\n,");
        values[i] = strtod(text, &end);
        if (end == text || !strchr(" \t\r\n,<})", *end) || !isfinite(values[i]))
            return NULL;
        text = end;
    }
    *position = VEC3_OF(values);
    return text;
}

size_t origin_read_mark(const char *name, enum origin_owner owner, struct vec3 *origin)
{
    if (strncmp(name, marks[owner], strlen(marks[owner])) != 0)
        return 0;
    struct vec3 position;
    const char *end = origin_read_position(strchrnul(name, ' '), &position);
    if (!end || *end != ')')
        return 0;
    *origin = position;
    return end + 1 - name;
}

const char *origin_skip_mark(const char *name)
{
    struct vec3 unused;
    return name + origin_read_mark(name, ORIGIN_OF_MESH, &unused) +
           origin_read_mark(name, ORIGIN_OF_NODE, &unused);
}

/* Both searches stop at the first position that shows zero to be near: usually the very first. */
struct vec3 origin_of_lines(struct bytes text, const char *keyword)
{
    struct box bounds = box_empty();
    struct vec3 origin = {0}, position;
    const char *line = (const char *)text.data, *end = line + text.size;
    for (const char *next; line < end; line = next) {
        next = (const char *)rawmemchr(line, '\n') + 1;
        if (strncmp(line, keyword, strlen(keyword)) != 0)
            continue;
        /* A copy, so that a short line is not completed from the next. Commas may be decimal. */
        char numbers[256] = "";
        size_t length = next - line - strlen(keyword);
        memcpy(numbers, line + strlen(keyword), length < 255 ? length : 255);
        if (strchr(numbers, ',') || !origin_read_position(numbers, &position))
            return vec3(0, 0, 0);
        bounds = box_include(bounds, position);
        origin = mesh_origin_for(bounds);
        if (vec3_length(origin) == 0)
            break;
    }
    return origin;
}

struct vec3 origin_of_list(struct origin_edit *edit, const char *list)
{
    struct box bounds = box_empty();
    struct vec3 origin = {0}, position;
    for (const char *next; (next = origin_read_position(list, &position)); list = next) {
        bounds = box_include(bounds, position);
        origin = mesh_origin_for(bounds);
        if (vec3_length(origin) == 0)
            return origin;
    }
    if (box_is_empty(bounds) || !strchr("<}", list[strspn(list, " \t\r\n,")]))
        return vec3(0, 0, 0);
    /* Neighbours that share an origin round the corners that they share alike. */
    if (vec3_length(vec3_sub(origin, edit->latest)) > 256)
        edit->latest = origin;
    return edit->latest;
}

void origin_copy_until(struct origin_edit *edit, const char *until)
{
    buffer_append(&edit->text, edit->copied, until - edit->copied);
    edit->copied = until;
}

void origin_write_mark(struct origin_edit *edit, enum origin_owner owner, struct vec3 origin)
{
    buffer_printf(&edit->text, "%s%zu %.17g %.17g %.17g)", marks[owner], edit->mark_count++,
                  origin.x, origin.y, origin.z);
}

void origin_move_list(struct origin_edit *edit, const char *list, struct vec3 origin,
                      char separator)
{
    origin_copy_until(edit, list);
    struct vec3 at;
    for (const char *next; (next = origin_read_position(edit->copied, &at)); edit->copied = next) {
        at = vec3_sub(at, origin);
        buffer_printf(&edit->text, "%c%.9g%c%.9g%c%.9g", edit->copied == list ? ' ' : separator,
                      at.x, separator, at.y, separator, at.z);
    }
}

void origin_finish_edit(struct origin_edit *edit, struct buffer *content)
{
    if (!edit->mark_count)
        return;
    origin_copy_until(edit, (const char *)content->data + content->size + 1);
    edit->text.size--;
    buffer_release(content);
    *content = edit->text;
}
