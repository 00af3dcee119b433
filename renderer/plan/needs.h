/* What a job's outputs and effects call for. Whatever they do not is never computed. */
#pragma once

#include "protocol/job.h"

struct needs {
    bool picture, radiance;
    bool shading;   /* either of those */
    bool materials; /* more of a surface than where it is */
    bool data;      /* a channel taken at the pixel's centre */
    bool ids, uvs, truth, light_lists, emission, raw_targets;
    unsigned lobes; /* enum lobe: those that a channel shows */
    bool ssao, effects, flow, annotations;
    bool guide, motion, glow; /* for post effects */
};

struct needs needs_of(const struct job *job);

struct effect_needs {
    const char *name;
    bool guide, motion, glow;
    bool in_place; /* it goes by way of an image of its own, so its result can replace its source */
};

extern const struct effect_needs effect_needs[EFFECT_COUNT];
