#include "renderer/assets/models/assimp/origins_collada.h"

#include "base/memory.h"
#include "base/string_set.h"
#include "renderer/assets/meshes/mesh.h"
#include "renderer/assets/models/assimp/origins.h"
#include "renderer/assets/models/assimp/xml_tags.h"

#include <stdlib.h>
#include <string.h>

struct marking {
    struct origin_edit edit;
    struct string_set pinned; /* ids of what a skin or an animation places, in the file's numbers */
};

static void find_pinned(struct marking *marking, const char *text)
{
    for (struct xml_tag tag = {.end = text}; xml_next_tag(&tag);) {
        bool channel = xml_tag_is(tag, "channel");
        if (!channel && !xml_tag_is(tag, "skin") && !xml_tag_is(tag, "morph"))
            continue;
        struct xml_value link = xml_attribute(tag, channel ? "target" : "source");
        char *id = memory_printf("%.*s", link.length, link.text ? link.text : "");
        *strchrnul(id, '/') = '\0';
        string_set_add(&marking->pinned, id);
        free(id);
    }
}

/* Returns false if the owner must stay as it is. */
static bool mark(struct marking *marking, struct xml_tag tag, enum origin_owner owner,
                 struct vec3 origin)
{
    if (vec3_length(origin) == 0 || tag.start < marking->edit.copied)
        return false;
    struct xml_value id = xml_attribute(tag, "id"), name = xml_attribute(tag, "name");
    char *key = memory_printf("%.*s", id.length, id.text ? id.text : "");
    bool pinned = string_set_find(&marking->pinned, key, NULL);
    free(key);
    if (pinned)
        return false;
    origin_copy_until(&marking->edit, name.text ? name.text - (name.text[-1] == '#') : tag.end);
    buffer_printf(&marking->edit.text, "%s", name.text ? "" : " name=\"");
    origin_write_mark(&marking->edit, owner, origin);
    buffer_printf(&marking->edit.text, "%s", name.text ? "" : "\"");
    return true;
}

static bool next_in_geometry(struct xml_tag *tag)
{
    return xml_next_tag(tag) && !xml_tag_is(*tag, "/geometry") && !xml_tag_is(*tag, "geometry");
}

/* The numbers of a geometry's positions, if they are a plain list of triples. */
static const char *find_positions(struct xml_tag geometry)
{
    struct xml_value wanted = {0};
    for (struct xml_tag tag = geometry; !wanted.text && next_in_geometry(&tag);)
        if (xml_tag_is(tag, "input") && xml_value_is(xml_attribute(tag, "semantic"), "POSITION"))
            wanted = xml_attribute(tag, "source");
    const char *numbers = NULL;
    bool inside = false;
    for (struct xml_tag tag = geometry; wanted.text && next_in_geometry(&tag);) {
        if (xml_tag_is(tag, "source")) {
            struct xml_value id = xml_attribute(tag, "id");
            inside = id.text && id.length == wanted.length &&
                     memcmp(id.text, wanted.text, id.length) == 0;
        } else if (inside && xml_tag_is(tag, "float_array")) {
            numbers = tag.end + 1;
        } else if (inside && xml_tag_is(tag, "accessor")) {
            struct xml_value offset = xml_attribute(tag, "offset");
            bool plain = xml_value_is(xml_attribute(tag, "stride"), "3") &&
                         (!offset.text || xml_value_is(offset, "0"));
            return plain ? numbers : NULL;
        }
    }
    return NULL;
}

static void move_geometry(struct marking *marking, struct xml_tag geometry)
{
    const char *numbers = find_positions(geometry);
    struct vec3 origin = numbers ? origin_of_list(&marking->edit, numbers) : vec3(0, 0, 0);
    if (mark(marking, geometry, ORIGIN_OF_MESH, origin))
        origin_move_list(&marking->edit, numbers, origin, ' ');
}

/* Only a node's first transform moves it in its parent's own axes. */
static void move_node(struct marking *marking, struct xml_tag node)
{
    struct xml_tag first = node;
    if (!xml_next_tag(&first))
        return;
    int count = xml_tag_is(first, "matrix") ? 16 : xml_tag_is(first, "translate") ? 3 : 0;
    const int places[2][3] = {{0, 1, 2}, {3, 7, 11}}, *place = places[count == 16];
    double values[16] = {0};
    const char *at = first.end + 1;
    for (int i = 0; i < count; i++) {
        char *end;
        values[i] = strtod(at, &end);
        if (end == at || !isfinite(values[i]))
            return;
        at = end;
    }
    struct vec3 offset = vec3(values[place[0]], values[place[1]], values[place[2]]);
    if (!mark(marking, node, ORIGIN_OF_NODE, mesh_origin_for((struct box){offset, offset})))
        return;
    values[place[0]] = values[place[1]] = values[place[2]] = 0;
    origin_copy_until(&marking->edit, first.end + 1);
    for (int i = 0; i < count; i++)
        buffer_printf(&marking->edit.text, "%.9g ", values[i]);
    marking->edit.copied = at;
}

void origins_mark_collada(struct buffer *content)
{
    const char *text = (const char *)content->data;
    struct marking marking = {.edit.copied = text};
    find_pinned(&marking, text);
    for (struct xml_tag tag = {.end = text}; xml_next_tag(&tag);) {
        if (tag.end[-1] == '/')
            continue;
        if (xml_tag_is(tag, "geometry"))
            move_geometry(&marking, tag);
        else if (xml_tag_is(tag, "node"))
            move_node(&marking, tag);
    }
    string_set_release(&marking.pinned);
    origin_finish_edit(&marking.edit, content);
}
