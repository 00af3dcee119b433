/* A distorted view as the requests for its parts: see scene/lens_map.h. */
#pragma once

#include "renderer/plan/request.h"
#include "renderer/scene/lens_map.h"

struct lens_request {
    struct plan_request request; /* its job has only some of the outputs */
    const size_t *places;        /* of those, among all */
    const struct lens_map *map;
    const struct lens_part *part;
    bool filters; /* its outputs are mixed from several of its pixels */
    struct lens_request *next;
};

/* A list in `arena`, or NULL with an error that names the camera's field. */
const struct lens_request *lens_requests(const struct plan_request *whole, struct library *library,
                                         struct arena *arena, struct error *err);
