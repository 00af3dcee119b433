#include "renderer/assets/models/assimp/collada.h"

#include "base/memory.h"
#include "renderer/assets/models/assimp/xml_tags.h"

#include <assimp/scene.h>
#include <stdlib.h>

enum { MAX_DEPTH = 1024 };

struct link {
    size_t target;
    const struct link *next;
};

/* A node, or an id that stands for the nodes that have it. */
struct vertex {
    const struct link *links;
    bool is_node, open, counted;
    double nodes; /* that it expands to */
    int depth;
};

struct graph {
    struct loader *loader;
    struct string_set keys; /* "#id", or a node's place in the text */
    struct vertex *vertices;
    size_t capacity;
};

/* Frees the key. */
static size_t find_vertex(struct graph *graph, char *key)
{
    size_t known = graph->keys.count, place = string_set_add(&graph->keys, key);
    free(key);
    graph->vertices =
        memory_reserve(graph->vertices, &graph->capacity, place + 1, sizeof *graph->vertices);
    if (place == known)
        graph->vertices[place] = (struct vertex){0};
    return place;
}

static void add_link(struct graph *graph, size_t from, size_t to)
{
    struct link *link = ARENA_NEW(&graph->loader->scratch, struct link, 1);
    *link = (struct link){to, graph->vertices[from].links};
    graph->vertices[from].links = link;
}

/* The vertex for the id that an attribute names. */
static bool find_id(struct graph *graph, struct xml_tag tag, const char *attribute, size_t *vertex)
{
    struct xml_value id = xml_attribute(tag, attribute);
    if (id.text)
        *vertex = find_vertex(graph, memory_printf("#%.*s", id.length, id.text));
    return id.text;
}

static bool too_deep(const struct graph *graph)
{
    return LOADER_FAIL(graph->loader, ERROR_LIMIT, "", "its nodes nest more than %d deep",
                       MAX_DEPTH);
}

static bool read_graph(struct graph *graph, const char *text)
{
    size_t open[MAX_DEPTH], depth = 0, id;
    for (struct xml_tag tag = {.end = text}; xml_next_tag(&tag);) {
        if (xml_tag_is(tag, "/node") && depth)
            depth--;
        if (xml_tag_is(tag, "instance_node") && depth && find_id(graph, tag, "url", &id))
            add_link(graph, open[depth - 1], id);
        if (!xml_tag_is(tag, "node"))
            continue;
        size_t node = find_vertex(graph, memory_printf("%td", tag.start - text));
        graph->vertices[node].is_node = true;
        if (find_id(graph, tag, "id", &id))
            add_link(graph, id, node);
        if (depth)
            add_link(graph, open[depth - 1], node);
        if (depth == MAX_DEPTH)
            return too_deep(graph);
        if (tag.end[-1] != '/')
            open[depth++] = node;
    }
    return true;
}

static bool expand(struct graph *graph, size_t place, int above)
{
    struct vertex *vertex = &graph->vertices[place];
    if (vertex->open)
        return LOADER_FAIL(graph->loader, ERROR_BAD_ASSET, "instance_node",
                           "the nodes form a cycle");
    if (above + vertex->depth > MAX_DEPTH)
        return too_deep(graph);
    if (vertex->counted)
        return true;
    vertex->open = vertex->counted = true;
    vertex->nodes = vertex->is_node;
    for (const struct link *link = vertex->links; link; link = link->next) {
        const struct vertex *target = &graph->vertices[link->target];
        if (!expand(graph, link->target, above + vertex->is_node))
            return false;
        vertex->nodes += target->nodes;
        if (target->depth + vertex->is_node > vertex->depth)
            vertex->depth = target->depth + vertex->is_node;
    }
    vertex->open = false;
    return true;
}

bool import_check_collada_nodes(struct loader *loader, const char *text)
{
    struct graph graph = {.loader = loader};
    double most = 0;
    bool ok = read_graph(&graph, text);
    for (size_t i = 0; ok && graph.vertices && i < graph.keys.count; i++) {
        ok = expand(&graph, i, 0);
        most = fmax(most, graph.vertices[i].nodes);
    }
    string_set_release(&graph.keys);
    free(graph.vertices);
    return ok && loader_charge_scratch(loader, "its nodes", most * sizeof(struct aiNode));
}
