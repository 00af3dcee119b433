/* OBJ, STL, FBX and Collada, through assimp. The library is loaded when the first such file comes,
 * sees only the bytes that we hand it, and is told which importer to use. */
#pragma once

#include "renderer/assets/models/formats.h"

#include <assimp/scene.h>

enum { IMPORT_BYTES_PER_CORNER = 64 }; /* about what assimp takes for each corner of a face */

/* May rewrite `content`. */
bool import_read(struct loader *loader, enum model_format format, struct buffer *content);

/* import_checks.c: refuses what assimp would half read or take too much memory for, and rewrites
 * what it would misread. Sets `origin` if the positions are now relative to another point. */
bool import_prepare(struct loader *loader, enum model_format format, struct buffer *content,
                    struct vec3 *origin);
/* Leaves lines that start with their keyword and one space, each between two newlines, and a NUL
 * after them. */
void import_tidy_lines(struct buffer *content);
char *import_next_line(char *line);

/* import_collada.c */
bool import_check_collada_nodes(struct loader *loader, const char *text);

/* import_obj.c: leaves only groups, each named "OBJECT", this mark, and "GROUP". */
enum { OBJ_GROUP_MARK = '\1' };
bool import_prepare_obj(struct loader *loader, struct buffer *content, struct vec3 *origin);

/* import_mtl.c */
struct map_options {
    float offset[3], scale[3], angle, bump_scale;
    bool clamp;
};

/* `name` is the library's, as the OBJ file gives it. */
void import_prepare_mtl(struct buffer *content, const char *name);
/* Adds the names of the maps that a prepared MTL file gives the `used` materials. */
void import_list_maps(struct bytes library, const struct string_set *used,
                      struct string_set *names);
/* Reads the options that a prepared MTL file left before a map's name, and returns the name. */
const char *import_map_options(const char *text, struct map_options *options);

/* The conversion of assimp's scene. */
struct import {
    struct loader *loader;
    enum model_format format;
    const struct aiScene *scene;
    struct vec3 origin;

    const struct material *(*materials)[2]; /* by assimp's number and by having vertex colours */
    bool inverts_opacity;
    double full_color; /* of a vertex: 1, or 255 if they were written as bytes */
    struct string_set image_names;
    struct import_image **images; /* by the place of their name */
    size_t image_capacity, derived_bytes;
    bool wants_images;

    struct string_set node_names;
    size_t *named_nodes; /* the first node with each of those names */
};

/* import_scene.c */
bool import_convert(struct import *import);
struct mat4 import_matrix(const struct aiMatrix4x4 *matrix);

/* import_images.c. Those that read pixels set wants_images if the client has the file. */

/* The shares of an image's pixels in which a channel is empty, and neither empty nor full. */
struct coverage {
    double clear, partial;
};

struct import_image {
    struct model_image image;
    const struct model_image *normals, *opacities, *cut_out;
    const struct import_image *cut_by; /* the opacity map in `cut_out` */
    struct coverage of_alpha, of_opacities;
    bool alpha_is_measured, normals_are_made, opacities_are_made;
};

struct import_image *import_image(struct import *import, const char *name);
/* Zero if it has no alpha, or one that is empty throughout and so was never filled in. */
struct coverage import_alpha_coverage(struct import *import, struct import_image *subject);
/* Fills in `opacities`, whose red is the image's alpha if that has a shape, and else its grey. */
void import_opacity_map(struct import *import, struct import_image *subject);
/* The colour map with the opacity map as its alpha, so that its hidden texels can be kept from
 * darkening the rest; NULL if either cannot be read. */
const struct model_image *import_cut_out(struct import *import, struct import_image *color,
                                         const struct import_image *opacity);
/* Exporters write both normals and heights as "bump" maps; heights are turned into normals. */
const struct model_image *import_normal_map(struct import *import, struct import_image *subject);

/* import_materials.c */
void import_begin_materials(struct import *import);
const struct material *import_material(struct import *import, const struct aiMesh *mesh,
                                       bool coloured);

/* import_meshes.c */
void import_begin_meshes(struct import *import);
/* Makes up to three meshes, one for each topology, and returns how many. */
size_t import_mesh(struct import *import, const struct aiMesh *source, struct mesh *meshes,
                   struct primitive *primitives);

/* import_animation.c: both need the nodes' names. */
void import_skin(struct import *import, const struct aiMesh *mesh, size_t node, struct skin *skin);
void import_animations(struct import *import);
