/* What a reader of a model format offers to model_load. */
#pragma once

#include "renderer/assets/models/loader.h"

/* What may tell a file's format, the strongest first. */
enum format_sign {
    SIGN_SIZE,
    SIGN_SIGNATURE,
    /* These do not count for a file that is known to be something else, such as an HTML page. */
    SIGN_OPENING,
    SIGN_ANY_LINE,
    SIGN_WITH_SUFFIX, /* only in a file that is named as the format's are */
    SIGN_COUNT
};

struct model_format {
    const char *article, *name, *suffix;                         /* "an", "OBJ", ".obj" */
    const char *other_fault;                                     /* that hides its signs; or NULL */
    bool (*shows[SIGN_COUNT])(struct bytes content);             /* NULL for a sign that it lacks */
    bool (*read)(struct loader *loader, struct buffer *content); /* may rewrite `content` */
};
