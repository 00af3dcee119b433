/* A job as plain structs. docs/job.md gives each field's meaning.
 *
 * After job_parse every default is filled in, every number is finite and in range, colours are
 * linear RGBA, and named materials are resolved. A `given` flag, or a NULL pointer, tells whether
 * the job said something, wherever that matters; `value` then holds the default if there is one.
 * A parsed job never changes, so any thread may read it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/string_set.h"
#include "protocol/channels.h"
#include "protocol/formats.h"
#include "protocol/layouts.h"
#include "protocol/limits.h"
#include "protocol/material_table.h"

#include <stdbool.h>
#include <stddef.h>

struct optional_number {
    bool given;
    double value;
};

/* A whole number, or a value of the enum that the field's comment names. */
struct optional_int {
    bool given;
    int value;
};

struct optional_bool {
    bool given;
    bool value;
};

/* Two to four numbers. A single number given for a scale is repeated. */
struct optional_vector {
    bool given;
    double value[4];
};

struct optional_matrix {
    bool given;
    double rows[4][4]; /* affine: the last row is 0, 0, 0, 1 */
};

/* One of a model's cameras, animations or variants: by name, or else by index. */
struct selector {
    bool given;
    const char *name;
    int index;
};

/* Materials */

enum alpha_mode { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND };
enum mapping { MAPPING_FLAT, MAPPING_NORMAL, MAPPING_PARALLAX, MAPPING_POM, MAPPING_POM_SHADOW };

#define NUMBER_OPTION struct optional_number
#define RGB_OPTION struct optional_vector
#define RGBA_OPTION struct optional_vector
#define AS_OPTION(kind, name, ...) kind##_OPTION name;
#define AS_FILE_NAME(slot, name, ...) const char *name;

struct job_edges {
    bool enabled;
    bool given; /* as true or false */
    double angle, width, color[4];
};

struct job_material {
    const char *path; /* where the job has it, for errors */
    const char *name; /* in scene.materials; else NULL */
    JOB_FACTORS(AS_OPTION)
    JOB_MAPS(AS_FILE_NAME)
    const char *height_map, *depth_map; /* at most one of the two */
    struct optional_vector uv_scale;
    struct optional_number alpha_cutoff, height_scale, point_size, line_width;
    struct job_edges edges;
    struct optional_bool unlit, double_sided;
    struct optional_int alpha_mode; /* enum alpha_mode */
    struct optional_int mapping;    /* enum mapping; the renderer checks that its maps exist */
};

/* Objects */

enum shape { SHAPE_BOX, SHAPE_SPHERE, SHAPE_CYLINDER, SHAPE_CONE, SHAPE_TORUS, SHAPE_PLANE };
enum origin { ORIGIN_FILE, ORIGIN_CENTER, ORIGIN_BOTTOM };
enum up_axis { UP_AXIS_Y, UP_AXIS_Z };

/* One list of an inline mesh: the name of a .npy file, or numbers, or neither if not given. */
struct job_array {
    const char *file;
    const double *values;
    size_t count;   /* of numbers */
    int row_length; /* of a nested list; 0 for a flat one */
};

enum mesh_mode { MESH_TRIANGLES, MESH_LINES, MESH_POINTS };

struct job_mesh {
    const char *path;
    enum mesh_mode mode;
    bool smooth; /* in place of normals */
    struct job_array positions, indices, normals, uvs, colors;
};

struct job_part {
    const char *path;
    const char *node;
    struct optional_int id, label;
    struct optional_bool visible;
    const struct job_material *material;
};

/* What an object or a camera is placed relative to. Parents never form a cycle. */
struct job_parent {
    const char *path;
    const char *object;
    const char *node; /* NULL: the object itself */
    size_t place;     /* of the object in scene.objects */
};

struct job_joint {
    const char *name;
    double value;
    struct job_array list; /* in its place, for a joint that moves in several ways */
};

struct job_object {
    const char *path; /* "scene.objects[3]", or the frame's entry that changed it */
    const char *name; /* NULL if it has none */

    /* Exactly one of these three. */
    const char *model;
    struct optional_int shape; /* enum shape */
    const struct job_mesh *mesh;

    struct optional_vector position, scale;
    struct optional_vector rotation; /* a unit quaternion, xyzw, also if angles were given */
    struct optional_matrix matrix;   /* never together with the three above */
    struct optional_int origin;      /* enum origin */
    const struct job_parent *parent; /* NULL: the world */

    struct optional_int id, label, segments;
    struct optional_bool visible, shadow_catcher, in_data;
    const struct job_material *material; /* NULL if it has none */

    struct optional_int up_axis; /* enum up_axis */
    struct optional_bool normalize, lights;
    struct selector animation, variant;
    const struct job_part *parts;
    size_t part_count;
    const struct job_joint *joints;
    size_t joint_count;
};

/* Light */

enum light_type { LIGHT_DIRECTIONAL, LIGHT_POINT, LIGHT_SPOT };

struct job_light {
    enum light_type type;
    double color[4], intensity;
    double position[3];
    double direction[3];             /* of length 1 */
    double range;                    /* 0: unlimited */
    double inner_angle, outer_angle; /* degrees */
    bool shadows;
    bool even;            /* a spot that is as bright at any distance */
    double angle, radius; /* of the source: its diameter in degrees if directional, else metres */
};

struct job_ambient {
    bool given;
    double sky[4], ground[4]; /* equal for a plain colour; black if not given */
};

enum environment_kind { ENVIRONMENT_NONE, ENVIRONMENT_STUDIO, ENVIRONMENT_FILE };

struct job_environment {
    bool given;
    const char *path;
    enum environment_kind kind;
    const char *file;
    double intensity;
    double rotation; /* degrees about the world's up */
    bool visible, shadows;
};

struct job_ground {
    bool given, enabled;
    struct optional_number height;
    double shadow;
};

struct job_background {
    const char *path;
    const char *image; /* NULL if the background is a colour */
};

struct job_scene {
    enum up_axis up;                      /* the same in every frame; see renderer/scene/up.h */
    const struct job_material *materials; /* the named ones, which objects point to */
    const struct job_object *objects;
    size_t object_count;
    bool lights_given;
    const struct job_light *lights;
    size_t light_count;
    struct job_ambient ambient;
    struct job_environment environment;
    struct job_ground ground;
    struct optional_vector background;      /* "transparent" is all zeros */
    struct job_background background_image; /* with an image, `background` is white */
    struct optional_number time;
};

/* Camera */

enum camera_axes { AXES_OPENGL, AXES_OPENCV };

struct job_orbit {
    bool given;
    struct optional_number azimuth, elevation, distance;
    struct optional_vector target;
};

enum lens_model { LENS_PINHOLE, LENS_FISHEYE };
enum { MOST_DISTORTION_TERMS = 14 };

struct job_distortion {
    const char *path; /* of the intrinsics */
    enum lens_model model;
    struct job_array terms; /* in OpenCV's order; may be empty */
};

struct job_intrinsics {
    bool given;
    double fx, fy;
    struct optional_number cx, cy; /* if not given, the middle of the image */
    struct job_distortion distortion;
};

struct job_camera {
    const char *path; /* "camera" or "frames[2].camera" */
    const char *name; /* in `cameras`; a frame's change to that camera has the same pointer */
    struct optional_int width, height; /* see job_view */

    /* At most one of these four ways to place it. */
    struct optional_vector position, look_at, up; /* `up` also goes with an orbit */
    struct optional_matrix pose;                  /* invertible */
    struct job_orbit orbit;
    struct selector from_model;
    enum camera_axes axes;
    const struct job_parent *parent; /* NULL: the world; never with from_model */

    /* At most one of these three lenses. */
    struct optional_number fov;
    struct job_intrinsics intrinsics;
    struct optional_number ortho_height; /* 0 for "fit" */

    struct optional_number near, far;
    const size_t *fit; /* places in scene.objects; none means all but shadow catchers */
    size_t fit_count;
    double margin; /* room around the fitted objects, as a fraction of their size */
};

static inline bool job_camera_fits_height(const struct job_camera *camera)
{
    return camera->ortho_height.given && camera->ortho_height.value == 0;
}

/* Settings, effects and outputs */

enum reconstruction { RECONSTRUCT_INVERSE_PROJECTION, RECONSTRUCT_FRUSTUM };
enum lighting_method { LIGHTING_AUTO, LIGHTING_TILED, LIGHTING_VOLUMES };
enum tone_map { TONE_MAP_NEUTRAL, TONE_MAP_ACES, TONE_MAP_NONE };
enum compression { COMPRESSION_FAST, COMPRESSION_SMALL };

struct job_ssao {
    bool enabled;
    int samples;
    struct optional_number radius;
    bool blur;
};

struct job_settings {
    struct optional_int gbuffer; /* enum gbuffer_layout */
    enum reconstruction reconstruct;
    enum lighting_method lighting;
    int samples;
    enum tone_map tone_map;
    double exposure;
    struct job_ssao ssao;
    struct optional_int shadow_size;
    double alpha_threshold;
    enum compression compression;
};

enum effect {
    EFFECT_BLUR,
    EFFECT_BLOOM,
    EFFECT_DOF,
    EFFECT_MOTION_BLUR,
    EFFECT_FXAA,
    EFFECT_COUNT
};

struct job_effect {
    enum effect effect;
    double radius;                          /* blur */
    double threshold, strength;             /* bloom */
    struct optional_number focus, aperture; /* dof */
    double shutter;                         /* motion_blur */
};

struct job_output {
    const char *name;
    enum channel channel;
    enum format format;            /* one that applies to the channel */
    enum space space;              /* if the channel has one */
    struct optional_vector range;  /* black point, white point: distinct, in either order */
    struct optional_int component; /* that a picture shows alone; one that the channel has */
    int quality;                   /* 1 to 100, if the format is lossy */
    double unit;                   /* metres a step, if format_counts_steps */
    bool stack;                    /* the format is then npy */
};

/* Frames */

enum sequence {
    SEQUENCE_SINGLE,
    SEQUENCE_TURNTABLE,
    SEQUENCE_SPIN,
    SEQUENCE_ANIMATE,
    SEQUENCE_LIST
};

struct job_object_change {
    size_t place;             /* in scene.objects */
    struct job_object fields; /* only those that the frame gives */
};

/* One entry of a frame list. */
struct job_frame {
    struct job_scene scene;           /* only what the frame gives, and no objects */
    const struct job_camera *camera;  /* NULL: the job's */
    const struct job_camera *cameras; /* those that it changes, with the changes merged in */
    size_t camera_count;
    const struct job_settings *settings; /* likewise merged; NULL: the job's */
    bool post_given;
    const struct job_effect *post;
    size_t post_count;
    const struct job_object_change *changes;
    size_t change_count;
};

struct job_animate {
    double fps, start;
    struct optional_number end;
};

struct job_frames {
    enum sequence sequence;
    size_t count; /* 0 for SEQUENCE_ANIMATE, where the models decide */
    const struct job_frame *list;
    int turntable, spin;          /* `count` as the job gave it */
    struct optional_vector pivot; /* of a spin */
    struct job_animate animate;
};

/* Whether they go once round the scene, so that the first follows the last. */
static inline bool job_frames_turn(const struct job_frames *frames)
{
    return frames->sequence == SEQUENCE_TURNTABLE || frames->sequence == SEQUENCE_SPIN;
}

/* The job */

enum { JOB_VERSION = 1 };

/* Files that the client has, and that may be meant by a name which it does not have. */
struct job_offer {
    const char *const *names;
    size_t count;
    const char *folder; /* the model's, as the names spell it; or NULL */
};

/* A value of `files`. All zero for null. */
struct job_upload {
    const char *sha256; /* 64 lower-case hex digits */
    struct job_offer offer;
};

struct job {
    int width, height;
    struct job_scene scene;
    struct job_camera camera;
    const struct job_camera *cameras; /* in place of `camera`, if there are any: see job_views.h */
    size_t camera_count;
    struct job_settings settings;
    const struct job_effect *post;
    size_t post_count;
    const struct job_output *outputs;
    size_t output_count;
    struct job_frames frames;
    struct optional_int only_frame; /* see job_only_frame.h */
    bool has_transparent_frame;
    struct optional_number test_tolerance;

    struct string_set file_names;     /* the keys of `files` */
    const struct job_upload *uploads; /* for each */
    struct string_set named_files;    /* every file that the job itself names */
    struct string_set warnings;       /* about fields that are valid but have no effect */

    struct arena arena;
};
