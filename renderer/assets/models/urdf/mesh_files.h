/* The mesh files that a URDF names, each read once and flattened in its rest pose. */
#pragma once

#include "renderer/assets/models/urdf/values.h"

struct piece {
    const struct mesh *mesh;
    const struct material *material;
    const char *material_name; /* NULL if no file has it */
    struct mat4 matrix;
};

struct mesh_file {
    const struct piece *pieces; /* in metres, and in the file's own axes */
    /* For each: the mesh that takes a URDF's material, or NULL if it has a material of its own. */
    const struct mesh *const *unpainted;
    size_t piece_count;
};

/* Zeroed but for the loader: none has been read. */
struct mesh_files {
    struct loader *loader;
    struct string_set references;
    struct mesh_file *files; /* for each */
    size_t capacity;
    bool wants_more; /* the client has yet to send something that one of them refers to */
    struct string_set warnings;
    struct warned_meshes {
        const char *first;
        size_t count;
    } * warned; /* for each warning */
    size_t warned_capacity;
};

/* That of a <mesh>, valid until the next call. It is empty if it waits for files, or has failed. */
const struct mesh_file *mesh_files_load(struct mesh_files *files, const struct element *mesh);
/* Passes on their warnings, each once: one exporter made them all, and there may be a hundred. */
void mesh_files_warn(const struct mesh_files *files);
void mesh_files_release(struct mesh_files *files);
