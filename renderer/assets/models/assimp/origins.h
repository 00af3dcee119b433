/* assimp reads numbers as floats, which cannot hold millimetres in map coordinates. So a text is
 * first rewritten with far positions relative to an origin, which travels through assimp as a mark
 * before the name of their mesh or node. */
#pragma once

#include "base/buffer.h"
#include "base/linalg.h"

enum origin_owner { ORIGIN_OF_MESH, ORIGIN_OF_NODE };

/* The length of the mark that `name` starts with, or 0. Sets `origin` only if there is one. */
size_t origin_read_mark(const char *name, enum origin_owner owner, struct vec3 *origin);
const char *origin_skip_mark(const char *name);

/* Reads three finite numbers between blanks or commas, and returns what follows them, or NULL. */
const char *origin_read_position(const char *text, struct vec3 *position);

/* As mesh_origin_for, of the positions after `keyword` in tidy lines. */
struct vec3 origin_of_lines(struct bytes text, const char *keyword);

/* For origins_collada.c and origins_fbx.c: changes to a text, made from its start to its end. */
struct origin_edit {
    struct buffer text;
    const char *copied; /* how far the old text has been dealt with */
    size_t mark_count;
    struct vec3 latest; /* of a mesh */
};

/* Zero if the positions in this list need none. */
struct vec3 origin_of_list(struct origin_edit *edit, const char *list);
void origin_copy_until(struct origin_edit *edit, const char *until);
void origin_write_mark(struct origin_edit *edit, enum origin_owner owner, struct vec3 origin);
void origin_move_list(struct origin_edit *edit, const char *list, struct vec3 origin,
                      char separator);
void origin_finish_edit(struct origin_edit *edit, struct buffer *content);
