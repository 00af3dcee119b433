/* Normals for the faces of an OBJ file that name none: shared at a vertex by the faces of one
 * smoothing group, and flat outside any. They are written as "vn" lines after the file's own. */
#pragma once

#include "renderer/assets/models/loader.h"

/* Zeroed: the file needs none. */
struct obj_normals {
    struct shared_normal *items;
    size_t count, capacity;
    struct buffer corners; /* uint32_t: twice the place in `items`, plus 1 if it looks away */
    size_t corners_written;
};

/* `text` has tidy lines. Release the result whether or not this succeeds. */
bool obj_normals_make(struct obj_normals *normals, const char *text, struct loader *loader);
void obj_normals_release(struct obj_normals *normals);

/* Appends an "f" line. It must be given each of them in turn. */
void obj_normals_write_face(struct obj_normals *normals, const char *line, struct buffer *out);
void obj_normals_write(const struct obj_normals *normals, struct buffer *out);
