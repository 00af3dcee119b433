/* What casts shadows, and the keys by which a map of it is known again. */
#pragma once

#include "renderer/plan/meshes.h"

/* All but catchers, points and lines. */
bool draw_blocks_light(const struct draw *draw);
/* The same without glass. */
bool draw_casts_shadow(const struct draw *draw);

/* Of everything about these draws that a map of those which block light shows. */
struct content_key casters_key(const struct draw *draws, size_t count);

/* For MESHES_SHADOW: the draws that `wanted` accepts, and that may lie within the clip space. */
const struct mesh_list *casters_within(const struct draw *draws, size_t count,
                                       bool (*wanted)(const struct draw *),
                                       const struct mat4 *to_clip, struct arena *arena);
/* The same wherever they lie, in any space. */
const struct mesh_list *casters_under(const struct draw *draws, size_t count,
                                      bool (*wanted)(const struct draw *),
                                      const struct mat4 *matrix, struct arena *arena);

/* A scene's draws that block light, as they are in every frame of a turntable or a spin: in the
 * frame of the unturned scene, where Y is up, and whatever the camera. */
struct still_casters {
    struct mat4 from_world; /* rigid */
    struct draw *draws;
    bool *near_view; /* for each: something in view may be within its reach */
    size_t count;
};

/* A draw's reach is so many times its size, and `least_reach` more. The result is in `arena`. */
struct still_casters still_casters_of(const struct plan_request *request, double sizes,
                                      double least_reach, struct arena *arena);

/* On a CPU, where triangles are what many small maps cost, replaces the meshes without holes by
 * ones that are about `error` from them. Take their key first. */
void still_casters_coarsen(struct still_casters *still, const struct abilities *can, double error);
