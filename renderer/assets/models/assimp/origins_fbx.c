#include "renderer/assets/models/assimp/origins_fbx.h"

#include "renderer/assets/meshes/mesh.h"
#include "renderer/assets/models/assimp/origins.h"

#include <string.h>

/* What follows `word` in the line, or NULL. */
static const char *after(const char *line, const char *end, const char *word)
{
    const char *found = memmem(line, end - line, word, strlen(word));
    return found ? found + strlen(word) : NULL;
}

static bool starts_with(const char *line, const char *word)
{
    return strncmp(line, word, strlen(word)) == 0;
}

/* `rest` follows "Vertices:", as in `*12 { a: 0,0,0,1,0,0 }`. */
static void move_vertices(struct origin_edit *edit, const char *name, const char *rest)
{
    rest += strspn(rest, " \t\r\n*0123456789{");
    struct vec3 origin = starts_with(rest, "a:") ? origin_of_list(edit, rest + 2) : vec3(0, 0, 0);
    if (vec3_length(origin) == 0)
        return;
    origin_copy_until(edit, name);
    origin_write_mark(edit, ORIGIN_OF_MESH, origin);
    origin_move_list(edit, rest + 2, origin, ',');
}

/* The line is `P: "Lcl Translation", "Lcl Translation", "", "A",x,y,z`. */
static void move_node(struct origin_edit *edit, const char *name, const char *line, const char *end)
{
    const char *numbers = (const char *)memrchr(line, '"', end - line) + 1;
    struct vec3 offset;
    const char *rest = origin_read_position(numbers, &offset);
    if (!rest || vec3_length(mesh_origin_for((struct box){offset, offset})) == 0)
        return;
    origin_copy_until(edit, name);
    origin_write_mark(edit, ORIGIN_OF_NODE, offset);
    origin_copy_until(edit, numbers);
    buffer_printf(&edit->text, ",0,0,0");
    edit->copied = rest;
}

void origins_mark_fbx(struct buffer *content)
{
    const char *text = (const char *)content->data, *mesh = NULL, *node = NULL;
    /* Skins and animations place things in the file's own numbers. */
    bool skinned = strstr(text, "\"Deformer::"), animated = strstr(text, "AnimationCurve:");
    struct origin_edit edit = {.copied = text};
    for (const char *line = text, *end; *(line += strspn(line, " \t\r\n")); line = end) {
        end = line + strcspn(line, "\r\n");
        if (line < edit.copied)
            continue;
        if (starts_with(line, "Geometry:") || starts_with(line, "Model:")) {
            mesh = skinned || line[0] != 'G' ? NULL : after(line, end, "\"Geometry::");
            node = animated || line[0] != 'M' ? NULL : after(line, end, "\"Model::");
        } else if (mesh && starts_with(line, "Vertices:")) {
            move_vertices(&edit, mesh, line + strlen("Vertices:"));
            mesh = NULL;
        } else if (node && starts_with(line, "P: \"Lcl Translation\"")) {
            move_node(&edit, node, line, end);
            node = NULL;
        }
    }
    origin_finish_edit(&edit, content);
}
