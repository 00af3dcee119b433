#include "renderer/resources/mesh_buffers.h"

#include "base/memory.h"

#include <GLES3/gl31.h>
#include <stdlib.h>

struct mesh_buffers {
    GLuint vertex_array, vertices, indices;
    bool takes_instances;
};

static void release(struct mesh_buffers *buffers)
{
    glDeleteVertexArrays(1, &buffers->vertex_array);
    glDeleteBuffers(2, (const GLuint[]){buffers->vertices, buffers->indices});
    free(buffers);
}

static void feed_location(GLuint location, int components, GLuint buffer, size_t offset)
{
    glEnableVertexAttribArray(location);
    glVertexAttribFormat(location, components, GL_FLOAT, GL_FALSE, 0);
    glBindVertexBuffer(location, buffer, (GLintptr)offset, components * (int)sizeof(float));
}

static void bind(struct geometry *geometry)
{
    if (geometry->buffers) {
        glBindVertexArray(geometry->buffers->vertex_array);
        return;
    }
    struct mesh_buffers *buffers = geometry->buffers = memory_zeroed(1, sizeof *buffers);
    geometry->release_buffers = release;
    const struct mesh *mesh = geometry->mesh;
    glGenVertexArrays(1, &buffers->vertex_array);
    glBindVertexArray(buffers->vertex_array);
    glGenBuffers(1, &buffers->vertices);
    glGenBuffers(1, &buffers->indices);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers->indices);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(mesh->index_count * sizeof *mesh->indices),
                 mesh->indices, GL_STATIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, buffers->vertices);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)vertex_bytes(mesh), NULL, GL_STATIC_DRAW);
    size_t offset = 0;
    for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        size_t bytes = attribute_bytes(mesh, attribute);
        if (bytes == 0)
            continue;
        glBufferSubData(GL_ARRAY_BUFFER, (GLintptr)offset, (GLsizeiptr)bytes,
                        mesh->attributes[attribute]);
        feed_location(attribute, attribute_components(attribute), buffers->vertices, offset);
        offset += bytes;
    }
}

static void feed_instances(struct mesh_buffers *buffers, struct instance_range instances)
{
    enum { FIRST_LOCATION = ATTRIBUTE_COUNT + 1, BINDING = FIRST_LOCATION };
    if (!buffers->takes_instances) {
        for (GLuint i = 0; i < INSTANCE_VECTORS; i++) {
            glEnableVertexAttribArray(FIRST_LOCATION + i);
            glVertexAttribFormat(FIRST_LOCATION + i, 4, GL_FLOAT, GL_FALSE, sizeof(float[4]) * i);
            glVertexAttribBinding(FIRST_LOCATION + i, BINDING);
        }
        glVertexBindingDivisor(BINDING, 1);
        buffers->takes_instances = true;
    }
    glBindVertexBuffer(BINDING, instances.buffer, (GLintptr)(instances.first * INSTANCE_BYTES),
                       INSTANCE_BYTES);
}

void geometry_draw(struct geometry *geometry, struct geometry *previous, struct index_run run,
                   struct instance_range instances)
{
    static const GLenum modes[] = {[TOPOLOGY_TRIANGLES] = GL_TRIANGLES,
                                   [TOPOLOGY_LINES] = GL_LINES,
                                   [TOPOLOGY_POINTS] = GL_POINTS,
                                   [TOPOLOGY_RIBBONS] = GL_TRIANGLES};
    if (previous)
        bind(previous);
    bind(geometry);
    if (previous)
        feed_location(ATTRIBUTE_COUNT, 3, previous->buffers->vertices, 0);
    if (instances.count)
        feed_instances(geometry->buffers, instances);
    const struct mesh *mesh = geometry->mesh;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes the offset as a pointer */
    const void *offset = (const void *)(run.first * sizeof *mesh->indices);
    if (instances.count > 1)
        glDrawElementsInstanced(modes[mesh->topology], (GLsizei)run.count, GL_UNSIGNED_INT, offset,
                                (GLsizei)instances.count);
    else
        glDrawRangeElements(modes[mesh->topology], 0, (GLuint)mesh->vertex_count - 1,
                            (GLsizei)run.count, GL_UNSIGNED_INT, offset);
    if (previous) {
        glDisableVertexAttribArray(ATTRIBUTE_COUNT);
        glBindVertexBuffer(ATTRIBUTE_COUNT, 0, 0, 0);
    }
}

void geometry_draw_indices(struct geometry *geometry, struct geometry *previous, uint32_t stream,
                           const uint32_t *indices, size_t count, struct instance_range instances)
{
    bind(geometry);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, stream);
    glBufferSubData(GL_ELEMENT_ARRAY_BUFFER, 0, (GLsizeiptr)(count * sizeof *indices), indices);
    geometry_draw(geometry, previous, (struct index_run){0, count}, instances);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, geometry->buffers->indices);
}
