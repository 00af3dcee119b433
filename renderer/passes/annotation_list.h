/* The channel annotations while it is measured, and its JSON. docs/datasets.md has its members. */
#pragma once

#include "renderer/encode/mask.h"
#include "renderer/plan/request.h"
#include "renderer/scene/id_list.h"

struct id_masks {
    struct mask seen, full;
    struct mask outside; /* of the image, and only counted */
};

/* A view's, summed over its bands and its lens's parts. */
struct annotations {
    struct id_list ids;
    struct id_masks *masks; /* for each entry */
    size_t run_count;       /* of them all */
    struct arena arena;
};

struct annotations *annotations_create(const struct plan_request *request);
/* Accepts NULL. */
void annotations_destroy(struct annotations *annotations);

/* The caller frees the text. */
char *annotations_print(const struct annotations *annotations, const struct plan_request *request);
