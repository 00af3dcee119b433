/* What a pass is given: its step, and the targets that the step names. It sets the GL state that it
 * needs, and assumes nothing of the pass before. GL's failures surface once: see gl_check. */
#pragma once

#include "renderer/gl/program.h"
#include "renderer/gl/readback.h"
#include "renderer/plan/plan.h"

struct run {
    struct gl *gl;
    const struct plan *plan;
    const struct step *step;
    struct view view; /* the step's, shifted to its sample */
    struct target *reads[ROLE_COUNT];
    struct target *writes[ROLE_COUNT]; /* the pass sets one of TARGET_TABLE */
    struct raster *outputs;            /* for each of the job's */
    struct annotations *annotations;   /* if the job asks for them */
    struct string_set *warnings;
};

/* Those of the frame's settings, and of the targets that the step reads. */
struct defines run_defines(const struct run *run);

/* Adds the location of each target that the step draws to. */
void run_define_writes(const struct run *run, struct defines *defines);
void run_define_tone_map(const struct run *run, struct defines *defines);

/* Gives the program in use what the step reads, and the constants of shaders/constants.glsl. */
void run_bind(const struct run *run);

/* Directs drawing to what the step writes. It tests against the depth that it writes, if any, or
 * else against its mask. */
void run_attach(const struct run *run);

/* Attaches, uses and binds, for a full-screen pass. */
void run_use_fullscreen(const struct run *run, const char *fragment, const struct defines *defines);
