/* One frame while it is drawn, and the passes that draw it. Each pass sets the GL state that it
 * needs. GL's failures surface once, at the end: see gl_check. */
#pragma once

#include "renderer/gl/program.h"
#include "renderer/gl/readback.h"
#include "renderer/gl/stopwatch.h"
#include "renderer/passes/gbuffer.h"
#include "renderer/passes/layers.h"
#include "renderer/passes/lights.h"
#include "renderer/passes/shadows.h"
#include "renderer/scene/extent.h"

/* What a job's outputs and effects call for. Whatever they do not is never computed. */
struct needs {
    bool picture, radiance;
    bool shading;   /* either of those */
    bool materials; /* more of a surface than where it is */
    bool data;      /* a channel taken at the pixel's centre */
    bool ids, uvs, errors, light_count, emission, raw_targets;
    bool ssao;
    bool guide, motion, glow; /* for post effects */
};

struct needs needs_of(const struct job *job);

/* A draw that the camera may see. */
struct visible_draw {
    const struct draw *draw;
    const struct draw *before; /* the same in the previous frame, if that is known */
    struct mat4 model_view;
    struct rect rect; /* the pixels that it may cover */
    double order;
    struct index_run *runs; /* the parts of its mesh to draw; NULL for all of it */
    size_t run_count;
};

struct draw_list {
    struct visible_draw *items;
    size_t count;
};

struct survey {
    struct rect *rects; /* for each of the scene's draws, the pixels that it may cover */
    bool *objects_seen;
    struct extent extent; /* of those */
    size_t draw_count, vertex_count;
    enum gbuffer_layout layout;
};

struct frame {
    /* Given */
    struct gl *gl;
    const struct job *job;
    const struct limits *limits;
    struct needs needs;
    const struct job_scene *setting; /* lights, ambient and background */
    const struct scene *scene, *previous_scene;
    const struct view *view, *previous_view;
    double subject_size; /* one for the whole sequence */
    const struct sky *sky;
    struct shadow_maps *shadow_maps;
    struct geometry *light_volume;
    struct string_set *warnings;
    struct stopwatch *stopwatch;

    /* Made by the passes */
    struct survey survey;
    struct arena arena;
    struct draw_list opaque, blended;
    struct rect covered;           /* nothing is drawn outside it */
    const struct view *whole_view; /* of which `view` may be a band */
    struct view sample_view;
    bool one_of_several; /* the sample that is being drawn */
    struct lights lights;
    struct gbuffer gbuffer;
    struct target *ssao, *guide;
    struct layers sum, veil; /* of the opaque surfaces where they show, and of the blended ones */
    struct target *hiding;   /* for each sample, how much of the opaque surface the veil hides */
    float list_region[4];    /* u_region of shaders/lighting/fragment_lists.glsl */
    int pass_count;          /* of the shading, which add up in `sum` */
    struct target *picture;  /* sRGB bytes */

    /* Results: for each output, pixels of its raster type that the caller releases */
    struct raster *rasters;
    size_t gbuffer_bytes;
    bool used_volumes;
    int shadow_maps_drawn;
};

/* bands.c: draws the frame and reads its outputs back. */
bool frame_render(struct frame *frame, struct error *err);
/* frame.c: the same for frame->view, which may be one band of the image. */
bool frame_render_view(struct frame *frame, struct error *err);

/* Whether most of the texels that the frame would read end up hidden. */
static inline bool frame_overlaps_much(const struct frame *frame)
{
    return frame->scene->mapped_layers > 3;
}

static inline bool frame_shows_sky(const struct frame *frame)
{
    return frame->sky && frame->setting->environment.visible;
}

/* The defines that every shader of the frame shares, and those of the G-buffer as it now is. */
struct defines frame_defines(const struct frame *frame);

/* `defines` with those of the lights and the tone map. */
struct defines frame_shading_defines(const struct frame *frame, struct defines defines,
                                     enum local_lighting local);

/* Binds what the program in use reads of the G-buffer, the lights and SSAO. */
void frame_bind(struct frame *frame);

/* Charges the time from here on to `stage`. */
void frame_stage(struct frame *frame, const char *stage);

/* survey.c: scene, whole view -> frame->survey, which lives in `arena` */
void frame_survey(struct frame *frame, struct arena *arena);

/* visible_parts.c: sets the runs of a draw that has clusters. Returns the pixels that they may
 * cover. */
struct rect visible_parts_choose(struct frame *frame, struct visible_draw *visible);

/* draw_list.c: scene, view -> the opaque and the blended draws, front to back */
void draw_lists_build(struct frame *frame);

/* geometry_pass.c: opaque draws -> G-buffer */
void pass_geometry(struct frame *frame, enum gbuffer_use use);
/* geometry_pass.c: blended draws, where they are opaque enough to count -> G-buffer */
void pass_blended_data(struct frame *frame);

/* ssao.c: depth, normals -> frame->ssao */
void pass_ssao(struct frame *frame);

/* lighting.c: depth, lights with a range -> tile lists or the light of the volumes */
void pass_local_lights(struct frame *frame);
/* lighting.c: whether one compute shader both finds the tiles' lights and shades */
bool frame_lights_by_compute(const struct frame *frame);
/* blended.c: blended draws, depth -> frame->veil, frame->hiding */
void pass_blended(struct frame *frame);
/* lighting.c: G-buffer, frame->hiding -> frame->sum, or straight to frame->picture */
void pass_shade(struct frame *frame);

/* resolve.c: frame->sum and veil, background, post effects -> frame->picture, the radiance */
void pass_resolve(struct frame *frame);
/* resolve.c: gives the program in use the job's background */
void frame_set_background(const struct frame *frame);

/* post.c: G-buffer -> frame->guide */
void pass_guide(struct frame *frame);
/* post.c: takes over `color`, and returns it with the job's effects applied */
struct target *pass_post(struct frame *frame, struct target *color);
/* post.c: adds what the job's effects need */
void post_add_needs(const struct job *job, struct needs *needs);
/* post.c: of the images between effects */
GLenum post_format(const struct gl *gl);

/* channels.c: G-buffer -> the rasters of the data channels */
void pass_channels(struct frame *frame);
/* channels.c: the rasters of color and radiance */
void pass_read_picture(struct frame *frame);
