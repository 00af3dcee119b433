#include "renderer/scene/geometry.h"

#include <stdlib.h>

enum { VERTICES, INDICES };

struct geometry geometry_of(const struct mesh *mesh)
{
    static uint64_t serials;
    return (struct geometry){.mesh = mesh, .serial = ++serials};
}

void geometry_release(struct geometry *geometry)
{
    if (geometry->vertex_array) {
        glDeleteVertexArrays(1, &geometry->vertex_array);
        glDeleteBuffers(2, geometry->buffers);
    }
    free(geometry->clusters);
    *geometry = (struct geometry){0};
}

const struct cluster *geometry_clusters(struct geometry *geometry)
{
    if (!geometry->clusters)
        geometry->clusters = mesh_clusters(geometry->mesh);
    return geometry->clusters;
}

static size_t attribute_bytes(const struct mesh *mesh, enum attribute attribute)
{
    size_t floats = mesh->attributes[attribute] ? attribute_components(attribute) : 0;
    return floats * sizeof(float) * mesh->vertex_count;
}

static size_t vertex_bytes(const struct mesh *mesh)
{
    size_t bytes = 0;
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        bytes += attribute_bytes(mesh, attribute);
    return bytes;
}

size_t geometry_bytes(const struct mesh *mesh)
{
    return vertex_bytes(mesh) + mesh->index_count * sizeof *mesh->indices;
}

static void feed_location(GLuint location, int components, GLuint buffer, size_t offset)
{
    glEnableVertexAttribArray(location);
    glVertexAttribFormat(location, components, GL_FLOAT, GL_FALSE, 0);
    glBindVertexBuffer(location, buffer, (GLintptr)offset, components * (int)sizeof(float));
}

static void bind(struct geometry *geometry)
{
    if (geometry->vertex_array) {
        glBindVertexArray(geometry->vertex_array);
        return;
    }
    const struct mesh *mesh = geometry->mesh;
    glGenVertexArrays(1, &geometry->vertex_array);
    glBindVertexArray(geometry->vertex_array);
    glGenBuffers(2, geometry->buffers);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, geometry->buffers[INDICES]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(mesh->index_count * sizeof *mesh->indices),
                 mesh->indices, GL_STATIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, geometry->buffers[VERTICES]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)vertex_bytes(mesh), NULL, GL_STATIC_DRAW);
    size_t offset = 0;
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        size_t bytes = attribute_bytes(mesh, attribute);
        if (bytes == 0)
            continue;
        glBufferSubData(GL_ARRAY_BUFFER, (GLintptr)offset, (GLsizeiptr)bytes,
                        mesh->attributes[attribute]);
        feed_location(attribute, attribute_components(attribute), geometry->buffers[VERTICES],
                      offset);
        offset += bytes;
    }
}

void geometry_draw(struct geometry *geometry, struct geometry *previous, struct index_run run)
{
    static const GLenum modes[] = {[TOPOLOGY_TRIANGLES] = GL_TRIANGLES,
                                   [TOPOLOGY_LINES] = GL_LINES,
                                   [TOPOLOGY_POINTS] = GL_POINTS};
    if (previous)
        bind(previous);
    bind(geometry);
    if (previous)
        feed_location(ATTRIBUTE_COUNT, 3, previous->buffers[VERTICES], 0);
    const struct mesh *mesh = geometry->mesh;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes the offset as a pointer */
    const void *offset = (const void *)(run.first * sizeof *mesh->indices);
    glDrawRangeElements(modes[mesh->topology], 0, (GLuint)mesh->vertex_count - 1,
                        (GLsizei)run.count, GL_UNSIGNED_INT, offset);
    if (previous) {
        glDisableVertexAttribArray(ATTRIBUTE_COUNT);
        glBindVertexBuffer(ATTRIBUTE_COUNT, 0, 0, 0);
    }
}
