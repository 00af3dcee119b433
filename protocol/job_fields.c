/* Every field of a job. After a change here, `make update-job-docs` rewrites the schema and the
 * tables of docs/job.md. */
#include "protocol/job_fields.h"

#include "protocol/field_rows.h"
#include "protocol/job_checks.h"
#include "protocol/material_fields.h"
#include "protocol/view_checks.h"

enum { SOURCE = 1, PLACEMENT, LENS, VIEWS, SEQUENCE }; /* groups of exclusive fields */

/* Objects */

#define MATERIAL                                                                     \
    .kind = FIELD_RECORD, AT(material), .record = &material_record, .boxed = true,   \
    .otherwise = FORM(.kind = FIELD_TEXT, AT(material), .noun = "a material's name", \
                      .read = read_material_name)

#define HOLDER struct job_mesh
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ARRAY(member)                  \
    .kind = FIELD_NUMBERS, AT(member), \
    .otherwise = FORM(.kind = FIELD_FILE, AT(member.file), .noun = "a .npy file's name")
/* NOLINTEND(bugprone-macro-parentheses) */
static const struct field mesh_fields[] = {
    {"positions", "x, y, z of each vertex", ARRAY(positions), .required = true},
    {"mode", "What its vertices make", FIELD_ENUM, AT(mode), NAMES("triangles", "lines", "points")},
    {"indices",
     "From 0: three for each triangle, counter-clockwise; two for a line; one for a point",
     ARRAY(indices), .absent = "the vertices in order"},
    {"normals", "x, y, z for each vertex", FIELD_NUMBERS, AT(normals),
     .otherwise =
         FORM(.kind = FIELD_TEXT, AT(normals.file), .noun = "a .npy file's name, or \"smooth\""),
     .absent = "flat triangles, and unlit lines and points"},
    {"uvs", "u, v for each vertex, with v = 0 at an image's top row", ARRAY(uvs)},
    {"colors", "Linear RGB or RGBA for each vertex; in a .npy file of uint8, sRGB", ARRAY(colors)},
};
static const struct record mesh_record = {"mesh", "Mesh", FIELDS(mesh_fields), .path = SLOT(path),
                                          .check = check_mesh_normals};
#undef HOLDER

#define HOLDER struct job_part
static const struct field part_fields[] = {
    {"id", "Its value in the id channel", FIELD_INT, OPTIONAL(id), RANGE(1, 65535),
     .absent = "the object's"},
    {"label", "Its value in the label channel", FIELD_INT, OPTIONAL(label), RANGE(0, 65535),
     .absent = "the object's"},
    {"material", "Replaces the material fields that it gives", MATERIAL},
    {"visible", "Whether it is drawn", FIELD_BOOL, OPTIONAL(visible), .initial = {true}},
};
static const struct record part_record = {"part", "Part", FIELDS(part_fields), .path = SLOT(path),
                                          .check = check_part};
#undef HOLDER

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define SELECTOR(member)                                                        \
    .kind = FIELD_TEXT, AT(member.name), GIVEN(member.given), .noun = "a name", \
    .otherwise = FORM(.kind = FIELD_INT, AT(member.index), GIVEN(member.given), AT_LEAST(0))
/* NOLINTEND(bugprone-macro-parentheses) */

#define HOLDER struct job_parent
static const struct field parent_fields[] = {
    {"object", "Which object", FIELD_TEXT, AT(object), .noun = "an object's name",
     .required = true},
    {"node", "One of its model's nodes, or a robot's link", FIELD_TEXT, AT(node), .noun = "a name",
     .absent = "the object itself"},
};
static const struct record parent_record = {"parent", "Parent", FIELDS(parent_fields),
                                            .path = SLOT(path), .shorthand = 1};
#undef HOLDER

#define PARENT \
    .kind = FIELD_RECORD, AT(parent), .record = &parent_record, .boxed = true, .absent = "the world"

#define HOLDER struct job_object
static const struct field object_fields[] = {
    {"name", "Unique; cameras, frames and replies refer to it", FIELD_TEXT, AT(name)},
    {"model", "A model file", FIELD_FILE, AT(model), .group = SOURCE},
    {"shape", "A built-in shape", FIELD_ENUM, OPTIONAL(shape),
     NAMES("box", "sphere", "cylinder", "cone", "torus", "plane"), .group = SOURCE, .side = 1},
    {"mesh", "Triangles, lines or points given in the job", FIELD_RECORD, AT(mesh),
     .record = &mesh_record, .boxed = true, .group = SOURCE, .side = 2},
    {"position", "Where its origin goes", FIELD_VECTOR, OPTIONAL(position), .length = 3,
     .group = PLACEMENT},
    {"rotation", "Angles turn it about the fixed X, then Y, then Z axis", FIELD_ROTATION,
     OPTIONAL(rotation), .initial = {0, 0, 0, 1}, .group = PLACEMENT},
    {"scale", "Applied before the rotation; may be zero or negative", FIELD_VECTOR, OPTIONAL(scale),
     .length = 3, .repeats = true, .initial = {1, 1, 1}, .group = PLACEMENT},
    {"matrix", "Object to world, or to its parent", FIELD_MATRIX, AT(matrix.rows),
     GIVEN(matrix.given), .group = PLACEMENT, .side = 1},
    {"parent", "What its placement is relative to; text stands for an object", PARENT},
    {"origin",
     "What goes to the position: the file's origin, the middle of the bounds, or of their "
     "underside",
     FIELD_ENUM, OPTIONAL(origin), NAMES("file", "center", "bottom")},
    {"id", "Its value in the id channel", FIELD_INT, OPTIONAL(id), RANGE(1, 65535),
     .absent = "its place in the list, from 1"},
    {"label", "Its value in the label channel", FIELD_INT, OPTIONAL(label), RANGE(0, 65535)},
    {"visible", "Whether it is drawn", FIELD_BOOL, OPTIONAL(visible), .initial = {true}},
    {"material", "On a model, it replaces only the fields that it gives", MATERIAL},
    {"shadow_catcher", "Show nothing but the shadows on it, as alpha", FIELD_BOOL,
     OPTIONAL(shadow_catcher)},
    {"in_data", "Whether it counts in the channels other than color and radiance", FIELD_BOOL,
     OPTIONAL(in_data), .initial = {true}},
    {"segments", "Round shapes: faces around the axis", FIELD_INT, OPTIONAL(segments),
     RANGE(3, 1024), .initial = {32}, .absent = "32, or as many as make it look round"},
    {"up_axis", "Models: the axis that is up in the file, which is turned to the world's up",
     FIELD_ENUM, OPTIONAL(up_axis), NAMES("y", "z"),
     .absent = "the format's own, or else the world's"},
    {"normalize", "Models: centre it and fit it in a unit cube, before placing it", FIELD_BOOL,
     OPTIONAL(normalize)},
    {"parts", "Models: changes to nodes, by the node's name", FIELD_MAP,
     ITEMS(parts, RECORD_ITEM(part_record)), .count = SLOT(part_count)},
    {"joints", "Robots: radians or metres, by the joint's name", FIELD_MAP,
     ITEMS(joints, .kind = FIELD_NUMBER, .offset = offsetof(struct job_joint, value),
           .size = sizeof(double), .check = check_joint,
           .otherwise = FORM(.kind = FIELD_NUMBERS, .offset = offsetof(struct job_joint, list),
                             .size = sizeof(struct job_array), .check = check_joint)),
     .count = SLOT(joint_count), .absent = "all 0"},
    {"lights", "Models: keep the file's own lights, which scale with it so that it stays lit alike",
     FIELD_BOOL, OPTIONAL(lights), .initial = {true}},
    {"animation", "Models: the animation that the time steps through", SELECTOR(animation),
     .absent = "the first"},
    {"variant", "Models: a material variant", SELECTOR(variant)},
};
static const struct record object_record = {"object",
                                            "Object",
                                            FIELDS(object_fields),
                                            .path = SLOT(path),
                                            .required_group = SOURCE,
                                            .check = check_object};
/* All but the name. */
const struct record object_change_record = {"object_change",   NULL,
                                            object_fields + 1, COUNT_OF(object_fields) - 1,
                                            sizeof(HOLDER),    .path = SLOT(path)};
#undef HOLDER

/* Light */

#define HOLDER struct job_light
enum { DIRECTIONAL = 1 << LIGHT_DIRECTIONAL, POINT = 1 << LIGHT_POINT, SPOT = 1 << LIGHT_SPOT };
static const struct field light_fields[] = {
    {"type", "The kind of light", FIELD_ENUM, AT(type), NAMES("directional", "point", "spot"),
     .required = true},
    {"color", "Multiplies the intensity", FIELD_COLOR, AT(color), AT_LEAST(0),
     .initial = {1, 1, 1, 1}, .absent = "white"},
    {"intensity", "Lux for a directional light, and otherwise candela", FIELD_NUMBER, AT(intensity),
     AT_LEAST(0), .initial = {1}},
    {"position", "Where it is", FIELD_VECTOR, AT(position), .length = 3, .only_for = POINT | SPOT},
    {"direction", "The way the light travels", FIELD_VECTOR, AT(direction), .length = 3,
     .initial = {0, 0, -1}, .only_for = DIRECTIONAL | SPOT},
    {"range", "Where it has faded to nothing", FIELD_NUMBER, AT(range), POSITIVE,
     .absent = "unlimited", .only_for = POINT | SPOT},
    {"inner_angle", "Degrees from the axis at which it starts to fade", FIELD_NUMBER,
     AT(inner_angle), RANGE(0, 90), .only_for = SPOT},
    {"outer_angle", "Degrees from the axis at which it ends", FIELD_NUMBER, AT(outer_angle),
     RANGE(SMALLEST_POSITIVE, 90), .initial = {45}, .only_for = SPOT},
    {"even", "As bright at any distance as at 1 m, like the spots of many simulators", FIELD_BOOL,
     AT(even), .only_for = SPOT},
    {"shadows", "Whether it casts shadows", FIELD_BOOL, AT(shadows)},
    {"angle", "The source's diameter in degrees, which softens its shadows; the sun's is 0.53",
     FIELD_NUMBER, AT(angle), RANGE(0, 120), .only_for = DIRECTIONAL},
    {"radius", "The source's radius in metres, which softens its shadows", FIELD_NUMBER, AT(radius),
     AT_LEAST(0), .only_for = POINT | SPOT},
};
static const struct record light_record = {"light", "Light", FIELDS(light_fields),
                                           .check = check_light};
#undef HOLDER

#define HOLDER struct job_ambient
static const struct field ambient_fields[] = {
    {"sky", "Radiance from above", FIELD_COLOR, AT(sky), AT_LEAST(0), .absent = "black"},
    {"ground", "Radiance from below", FIELD_COLOR, AT(ground), AT_LEAST(0), .absent = "black"},
};
static const struct record ambient_record = {"ambient", "Ambient", FIELDS(ambient_fields)};
#undef HOLDER

#define HOLDER struct job_environment
static const struct field environment_fields[] = {
    {"map", "An image is equirectangular, with +X in the middle and the world's up at the top",
     FIELD_TEXT, AT(file), .noun = "\"studio\", \"none\" or a file name", .absent = "\"studio\""},
    {"intensity", "Multiplies its radiance", FIELD_NUMBER, AT(intensity), AT_LEAST(0),
     .initial = {1}},
    {"rotation", "Degrees about the world's up", FIELD_NUMBER, AT(rotation)},
    {"visible", "Show it behind the objects", FIELD_BOOL, AT(visible)},
    {"shadows", "The scene blocks its light, and that of ambient", FIELD_BOOL, AT(shadows)},
};
static const struct record environment_record = {
    "environment",      "Environment",  FIELDS(environment_fields),
    .path = SLOT(path), .shorthand = 1, .check = check_environment};
#undef HOLDER

#define HOLDER struct job_background
static const struct field background_fields[] = {
    {"image", "Fills the frame, cropped to its shape", FIELD_FILE, AT(image), .required = true},
};
static const struct record background_record = {"background", "Background",
                                                FIELDS(background_fields), .path = SLOT(path)};
#undef HOLDER

#define HOLDER struct job_ground
static const struct field ground_fields[] = {
    {"height", "Where it lies along the world's up", FIELD_NUMBER, OPTIONAL(height),
     .absent = "the scene's lowest point"},
    {"shadow", "Multiplies the shadow's opacity", FIELD_NUMBER, AT(shadow), RANGE(0, 1),
     .initial = {1}},
};
static const struct record ground_record = {"ground", "Ground", FIELDS(ground_fields)};
#undef HOLDER

/* Camera */

#define HOLDER struct job_orbit
static const struct field orbit_fields[] = {
    {"azimuth", "Degrees towards +X from +Z, or from -Y if Z is up", FIELD_NUMBER,
     OPTIONAL(azimuth)},
    {"elevation", "Degrees above the horizon", FIELD_NUMBER, OPTIONAL(elevation), RANGE(-90, 90)},
    {"distance", "From the target", FIELD_NUMBER, OPTIONAL(distance), POSITIVE, .absent = "fitted"},
    {"target", "The point in the middle of the view", FIELD_VECTOR, OPTIONAL(target), .length = 3,
     .absent = "fitted"},
};
static const struct record orbit_record = {"orbit", "Orbit", FIELDS(orbit_fields)};
#undef HOLDER

#define HOLDER struct job_intrinsics
static const struct field intrinsics_fields[] = {
    {"fx", "Horizontal focal length in pixels", FIELD_NUMBER, AT(fx), POSITIVE, .required = true},
    {"fy", "Vertical focal length in pixels", FIELD_NUMBER, AT(fy), POSITIVE, .required = true},
    {"cx", "Column of the principal point", FIELD_NUMBER, OPTIONAL(cx),
     .absent = "(width - 1) / 2"},
    {"cy", "Row of the principal point", FIELD_NUMBER, OPTIONAL(cy), .absent = "(height - 1) / 2"},
    {"model", "Whose formulas: cv2.projectPoints, or cv2.fisheye.projectPoints", FIELD_ENUM,
     AT(distortion.model), NAMES("pinhole", "fisheye")},
    {"distortion",
     "OpenCV's 4, 5, 8, 12 or 14 terms, from k1, k2, p1, p2, k3; for a fisheye, k1 to k4",
     FIELD_NUMBERS, AT(distortion.terms), .absent = "zeros"},
};
static const struct record intrinsics_record = {
    "intrinsics", "Intrinsics", FIELDS(intrinsics_fields), .path = SLOT(distortion.path),
    .check = check_intrinsics};
#undef HOLDER

#define HOLDER struct job_camera
static const struct field camera_fields[] = {
    {"position", "Where the eye is", FIELD_VECTOR, OPTIONAL(position), .length = 3,
     .absent = "fitted", .group = PLACEMENT},
    {"look_at", "The point in the middle of the view", FIELD_VECTOR, OPTIONAL(look_at), .length = 3,
     .absent = "fitted", .group = PLACEMENT},
    {"up", "The direction that is up in the image; also for an orbit", FIELD_VECTOR, OPTIONAL(up),
     .length = 3, .initial = {0, 1, 0}, .absent = "the world's"},
    {"pose", "Camera to world; scale and shear are ignored", FIELD_MATRIX, AT(pose.rows),
     GIVEN(pose.given), .group = PLACEMENT, .side = 1},
    {"axes", "Of the pose: OpenGL looks down -Z with +Y up, OpenCV down +Z with +Y down",
     FIELD_ENUM, AT(axes), NAMES("opengl", "opencv")},
    {"orbit", "A place on a sphere around a target", FIELD_RECORD, AT(orbit), GIVEN(orbit.given),
     .record = &orbit_record, .merges = true, .group = PLACEMENT, .side = 2},
    {"from_model",
     "One of the models' own cameras. All that it sees is in the image, whatever their shapes",
     SELECTOR(from_model), .group = PLACEMENT, .side = 3},
    {"parent", "What it is mounted on; text stands for an object", PARENT},
    {"fov", "Vertical field of view in degrees", FIELD_NUMBER, OPTIONAL(fov), RANGE(0.001, 179.9),
     .initial = {45}, .group = LENS, .absent = "45, or 30 for a fitted camera above a ground"},
    {"intrinsics", "A lens as OpenCV gives it", FIELD_RECORD, AT(intrinsics),
     GIVEN(intrinsics.given), .record = &intrinsics_record, .merges = true, .group = LENS,
     .side = 1},
    {"ortho_height",
     "An orthographic lens that sees this many metres from top to bottom, or all of `fit`",
     FIELD_NUMBER, OPTIONAL(ortho_height), POSITIVE, .group = LENS, .side = 2,
     .otherwise = FORM(.kind = FIELD_ENUM, NAMES("fit"), GIVEN(ortho_height.given))},
    {"near", "Nothing nearer is drawn; above 0 unless the lens is orthographic", FIELD_NUMBER,
     OPTIONAL(near), .absent = "fitted"},
    {"far", "Nothing further is drawn", FIELD_NUMBER, OPTIONAL(far), .absent = "fitted"},
    {"fit", "The objects to frame", FIELD_LIST,
     ITEMS(fit, .kind = FIELD_TEXT, .size = 1, .noun = "an object's name",
           .read = read_object_name),
     .count = SLOT(fit_count), .nonempty = true, .noun = "a list of names",
     .absent = "all but shadow catchers"},
    {"margin", "Room around the framed objects, as a fraction of their size", FIELD_NUMBER,
     AT(margin), AT_LEAST(0), .initial = {0.1}},
    {"width", "Pixels", FIELD_INT, OPTIONAL(width), AT_LEAST(1), LIMIT(image_side),
     .absent = "the job's"},
    {"height", "Pixels", FIELD_INT, OPTIONAL(height), AT_LEAST(1), LIMIT(image_side),
     .absent = "the job's"},
};
static const struct record camera_record = {"camera", "Camera", FIELDS(camera_fields),
                                            .path = SLOT(path), .check = check_camera};
#undef HOLDER

/* Settings and effects */

#define HOLDER struct job_ssao
static const struct field ssao_fields[] = {
    {"samples", "Samples for each pixel", FIELD_INT, AT(samples), RANGE(1, 256), .initial = {64}},
    {"radius", "How far a surface shades another, in metres", FIELD_NUMBER, OPTIONAL(radius),
     POSITIVE, .absent = "suits the scene"},
    {"blur", "Smooth the noise away", FIELD_BOOL, AT(blur), .initial = {true}},
};
static const struct record ssao_record = {"ssao", "SSAO", FIELDS(ssao_fields)};
#undef HOLDER

#define HOLDER struct job_settings
static const struct field settings_fields[] = {
    {"gbuffer", "The G-buffer's layout", FIELD_ENUM, OPTIONAL(gbuffer), .names = layout_names,
     .absent = "\"precise96\" for mirrors and sunny maps, else \"octahedral64\""},
    {"reconstruct", "How position is rebuilt from depth", FIELD_ENUM, AT(reconstruct),
     NAMES("inverse-projection", "frustum")},
    {"lighting", "How lights find their pixels", FIELD_ENUM, AT(lighting),
     NAMES("auto", "tiled", "volumes")},
    {"samples", "Anti-aliasing quality of color and radiance", FIELD_INT, AT(samples),
     .allowed = (const int[]){1, 4, 9, 16, 0}, .initial = {4}},
    {"tone_map", "Khronos PBR Neutral, ACES or none; unlit surfaces and the background skip it",
     FIELD_ENUM, AT(tone_map), NAMES("neutral", "aces", "none")},
    {"exposure", "Multiplies the light before the tone map", FIELD_NUMBER, AT(exposure),
     AT_LEAST(0), .initial = {1}},
    {"ssao", "Screen-space ambient occlusion", FIELD_RECORD, AT(ssao), GIVEN(ssao.enabled),
     .record = &ssao_record, .merges = true,
     .otherwise = FORM(.kind = FIELD_BOOL, AT(ssao.enabled)), .absent = "false"},
    {"shadow_size", "Texels along a light's shadow map; fewer are faster and softer", FIELD_INT,
     OPTIONAL(shadow_size), .allowed = (const int[]){256, 512, 1024, 2048, 0},
     .absent = "2048, or less for many lights"},
    {"alpha_threshold", "A blended surface counts in the data channels from this alpha up",
     FIELD_NUMBER, AT(alpha_threshold), RANGE(0, 1), .initial = {0.5}},
    {"compression", "Whether PNGs are quick to write or small", FIELD_ENUM, AT(compression),
     NAMES("fast", "small")},
};
static const struct record settings_record = {"settings", "Settings", FIELDS(settings_fields)};
#undef HOLDER

#define HOLDER struct job_effect
static const struct field effect_fields[] = {
    {"effect", "Which effect", FIELD_ENUM, AT(effect),
     NAMES("blur", "bloom", "dof", "motion_blur", "fxaa"), .required = true},
    {"radius", "Of the box, in pixels", FIELD_NUMBER, AT(radius), RANGE(0, 4096), .initial = {4},
     ONLY_FOR(EFFECT_BLUR)},
    {"threshold", "The radiance above which a pixel glows", FIELD_NUMBER, AT(threshold),
     AT_LEAST(0), .initial = {1}, ONLY_FOR(EFFECT_BLOOM)},
    {"strength", "How much of the glow is added", FIELD_NUMBER, AT(strength), AT_LEAST(0),
     .initial = {0.5}, ONLY_FOR(EFFECT_BLOOM)},
    {"focus", "The depth that is sharp, in metres", FIELD_NUMBER, OPTIONAL(focus), POSITIVE,
     .absent = "the depth in the image's middle", ONLY_FOR(EFFECT_DOF)},
    {"aperture", "The lens's diameter in metres", FIELD_NUMBER, OPTIONAL(aperture), AT_LEAST(0),
     .absent = "focus / 25", ONLY_FOR(EFFECT_DOF)},
    {"shutter", "How long the shutter is open, in frames", FIELD_NUMBER, AT(shutter), RANGE(0, 4),
     .initial = {0.5}, ONLY_FOR(EFFECT_MOTION_BLUR)},
};
static const struct record effect_record = {"effect", "Effect", FIELDS(effect_fields),
                                            .shorthand = 1};
#undef HOLDER

/* The scene and a frame share the fields in the middle of this table. */

_Static_assert(offsetof(struct job_frame, scene) == 0, "a frame's offsets serve for a scene");
enum { SCENE_ONLY = 3, FRAME_ONLY = 5 };

#define HOLDER struct job_frame
static const struct field scene_and_frame_fields[] = {
    {"up", "The world's up axis", FIELD_ENUM, AT(scene.up), NAMES("y", "z")},
    {"materials", "Materials that objects refer to by name", FIELD_MAP,
     ITEMS(scene.materials, RECORD_ITEM(material_record)), .check = check_materials},
    {"objects", "What is drawn", FIELD_LIST, ITEMS(scene.objects, RECORD_ITEM(object_record)),
     .count = SLOT(scene.object_count), LIMIT(objects), .check = check_objects},

    {"lights", "Directional, point and spot lights", FIELD_LIST,
     ITEMS(scene.lights, RECORD_ITEM(light_record)), .count = SLOT(scene.light_count),
     GIVEN(scene.lights_given), LIMIT(lights), .check = check_lights},
    {"ambient", "Radiance from every direction", FIELD_RECORD, AT(scene.ambient),
     GIVEN(scene.ambient.given), .record = &ambient_record,
     .otherwise = FORM(.kind = FIELD_COLOR, AT(scene.ambient.sky), GIVEN(scene.ambient.given),
                       AT_LEAST(0), .check = check_ambient_color)},
    {"environment", "Image-based light; text stands for its map", FIELD_RECORD,
     AT(scene.environment), GIVEN(scene.environment.given), .record = &environment_record,
     .absent = "\"studio\" if there is neither lights nor ambient, else \"none\""},
    {"ground", "An unseen floor that shows only a soft shadow", FIELD_RECORD, AT(scene.ground),
     GIVEN(scene.ground.enabled), .record = &ground_record,
     .otherwise = FORM(.kind = FIELD_BOOL, AT(scene.ground.enabled), GIVEN(scene.ground.given)),
     .absent = "false"},
    {"background", "What shows where there is no surface", FIELD_COLOR, OPTIONAL(scene.background),
     RANGE(0, 1), NAMES("transparent"), .absent = "\"transparent\"",
     .otherwise =
         FORM(.kind = FIELD_RECORD, AT(scene.background_image), GIVEN(scene.background.given),
              .record = &background_record, .check = check_background)},
    {"time", "Seconds into the models' animations", FIELD_NUMBER, OPTIONAL(scene.time),
     .absent = "the rest pose"},

    {"camera", "Replaces the job's whole camera", FIELD_RECORD, AT(camera),
     .record = &camera_record, .boxed = true, .group = VIEWS, .check = check_frame_camera},
    {"cameras", "Changes to the job's cameras, by name", FIELD_MAP,
     ITEMS(cameras, RECORD_ITEM(camera_record), .start = start_from_named_camera,
           .check = check_camera_change),
     .count = SLOT(camera_count), .group = VIEWS, .side = 1},
    {"settings", "Changes to the job's settings", FIELD_RECORD, AT(settings),
     .record = &settings_record, .boxed = true, .start = start_from_settings},
    {"post", "Replaces the job's effects", FIELD_LIST, ITEMS(post, RECORD_ITEM(effect_record)),
     .count = SLOT(post_count), GIVEN(post_given), LIMIT(post_effects)},
    {"objects", "Changes to objects, by the object's name: any of their fields but the name",
     FIELD_MAP,
     ITEMS(changes, RECORD_ITEM(object_change_record),
           .offset = offsetof(struct job_object_change, fields), .check = check_object_change),
     .count = SLOT(change_count)},
};
static const struct record scene_record = {"scene",
                                           "Scene",
                                           scene_and_frame_fields,
                                           COUNT_OF(scene_and_frame_fields) - FRAME_ONLY,
                                           sizeof(struct job_scene),
                                           .check = check_scene};
static const struct record frame_record = {"frame",
                                           "Frame",
                                           scene_and_frame_fields + SCENE_ONLY,
                                           COUNT_OF(scene_and_frame_fields) - SCENE_ONLY,
                                           sizeof(HOLDER),
                                           .check = check_frame};
#undef HOLDER

#define HOLDER struct job_animate
static const struct field animate_fields[] = {
    {"fps", "Frames a second", FIELD_NUMBER, AT(fps), POSITIVE, .initial = {30}},
    {"start", "The first frame's time in seconds", FIELD_NUMBER, AT(start)},
    {"end", "The time before which it stops", FIELD_NUMBER, OPTIONAL(end),
     .absent = "the end of the animation"},
};
static const struct record animate_record = {"animate", "Animate", FIELDS(animate_fields)};
#undef HOLDER

#define HOLDER struct job_frames
static const struct field sequence_fields[] = {
    {"turntable", "Frames in which the camera circles its target once, about the world's up",
     FIELD_INT, AT(turntable), AT_LEAST(1), LIMIT(frames), .group = SEQUENCE},
    {"spin", "The same views, but the objects turn while the camera and the light stay", FIELD_INT,
     AT(spin), AT_LEAST(1), LIMIT(frames), .group = SEQUENCE, .side = 2},
    {"pivot", "The point that a spin turns about", FIELD_VECTOR, OPTIONAL(pivot), .length = 3,
     .absent = "the first camera's target"},
    {"animate", "Steps the time", FIELD_RECORD, AT(animate), .record = &animate_record,
     .group = SEQUENCE, .side = 1},
};
static const struct record sequence_record = {"sequence", "Sequence", FIELDS(sequence_fields),
                                              .required_group = SEQUENCE, .check = check_sequence};
#undef HOLDER

/* Outputs */

static bool has_space(int channel)
{
    return channel_rows[channel].has_space;
}

#define HOLDER struct job_output
static const struct field output_fields[] = {
    {"channel", "What the image holds", FIELD_ENUM, AT(channel), .names = channel_names,
     .required = true},
    {"format", "The kind of file; one that takes the channel", FIELD_ENUM, AT(format),
     .names = format_names, .absent = "\"png\", or \"json\" for annotations"},
    {"space", "The axes of the vectors", FIELD_ENUM, AT(space), .names = space_names,
     .absent = "the channel's own", .only_if = has_space, .strict = true},
    {"range", "The values that a picture shows as black and as white", FIELD_VECTOR,
     OPTIONAL(range), .length = 2, .absent = "suits the channel"},
    {"component", "The one that a picture shows, in grey: 0 is red or X", FIELD_INT,
     OPTIONAL(component), RANGE(0, 3), .absent = "all"},
    {"quality", "Of jpeg and webp; a webp of 100 is lossless", FIELD_INT, AT(quality),
     RANGE(1, 100), .initial = {90}},
    {"unit", "For depth and distance as png16: metres a step", FIELD_NUMBER, AT(unit),
     RANGE(1e-9, 1e9), .initial = {0.001}},
    {"stack", "One npy array for all frames, with the frame as its first axis", FIELD_BOOL,
     AT(stack)},
    {"name", "Unique; clients name files after it", FIELD_TEXT, AT(name),
     .pattern = "^[^./\\\\\\x00-\\x1f\\x7f][^/\\\\\\x00-\\x1f\\x7f]*$", .absent = "the channel"},
};
static const struct record output_record = {"output", "Output", FIELDS(output_fields),
                                            .shorthand = 2, .check = check_output};
#undef HOLDER

/* The job */

#define HOLDER struct optional_number
static const struct field test_fields[] = {
    {"tolerance",
     "The share of a frame's pixels that may change in each channel, beyond what another driver "
     "explains",
     FIELD_NUMBER, AT(value), GIVEN(given), RANGE(0, 1),
     .absent = "deferctl test's --tolerance, or 0"},
};
static const struct record test_record = {"test", "Test", FIELDS(test_fields)};
#undef HOLDER

#define HOLDER struct job_offer
static const struct field offer_fields[] = {
    {"names", "The client's files that may be meant; the server asks for the one that fits best",
     FIELD_LIST, ITEMS(names, .kind = FIELD_TEXT, .size = sizeof(char *)), .count = SLOT(count),
     .required = true},
    {"folder", "The model's folder, as those names spell it", FIELD_TEXT, AT(folder),
     .absent = "that of the model's name"},
};
static const struct record offer_record = {"offer", "Offer", FIELDS(offer_fields)};
#undef HOLDER

#define HOLDER struct job
static const struct field job_fields[] = {
    {"version", "Of the job format", FIELD_INT, .allowed = (const int[]){JOB_VERSION, 0},
     .initial = {1}},
    {"width", "Pixels", FIELD_INT, AT(width), AT_LEAST(1), LIMIT(image_side), .initial = {1280}},
    {"height", "Pixels", FIELD_INT, AT(height), AT_LEAST(1), LIMIT(image_side), .initial = {720}},
    {"scene", "Objects and light", FIELD_RECORD, AT(scene), .record = &scene_record},
    {"camera", "Where it is seen from", FIELD_RECORD, AT(camera), .record = &camera_record,
     .absent = "frames the scene", .group = VIEWS},
    {"cameras", "In place of camera: several by name, each of which draws every frame", FIELD_MAP,
     ITEMS(cameras, RECORD_ITEM(camera_record), .check = check_named_camera),
     .count = SLOT(camera_count), LIMIT(cameras), .check = check_cameras, .group = VIEWS,
     .side = 1},
    {"settings", "How it is rendered", FIELD_RECORD, AT(settings), .record = &settings_record},
    {"post",
     "Applied in order to color, after the tone map; text stands for an effect with its defaults",
     FIELD_LIST, ITEMS(post, RECORD_ITEM(effect_record)), .count = SLOT(post_count),
     LIMIT(post_effects)},
    {"frames", "A sequence, or one entry for each frame", FIELD_RECORD, AT(frames),
     .record = &sequence_record, .absent = "one frame",
     .otherwise = FORM(.kind = FIELD_LIST, ITEMS(frames.list, RECORD_ITEM(frame_record)),
                       .count = SLOT(frames.count), .nonempty = true, LIMIT(frames),
                       .check = check_frame_list)},
    {"only_frame",
     "Gives this one of the frames alone, counted from 0, exactly as it is among the others",
     FIELD_INT, OPTIONAL(only_frame), AT_LEAST(0), .absent = "all"},
    {"outputs", "The images of each frame; text is \"CHANNEL\" or \"CHANNEL:FORMAT\"", FIELD_LIST,
     ITEMS(outputs, RECORD_ITEM(output_record)), .count = SLOT(output_count), .nonempty = true,
     LIMIT(outputs), .check = check_outputs, .absent = "[\"color\"]"},
    {"test", "For deferctl test", FIELD_RECORD, AT(test_tolerance), .record = &test_record},
    {"files",
     "Each uploaded file's SHA-256, or null or an offer if there is no such file; clients fill it "
     "in",
     FIELD_MAP,
     ITEMS(uploads, .kind = FIELD_TEXT, .size = sizeof(char *), .nullable = true,
           .noun = "a SHA-256", .pattern = "^[0-9a-fA-F]{64}$", .check = check_file_hash,
           .otherwise =
               FORM(RECORD_ITEM(offer_record), .offset = offsetof(struct job_upload, offer))),
     .check = check_files},
};
static const struct record job_record = {"job", "Job", FIELDS(job_fields), .check = check_job};
#undef HOLDER

const struct field job_field = {RECORD_ITEM(job_record)};
