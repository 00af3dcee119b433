#include "server/http/drake_request.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For each type of image: members of the object, of the scene and of the job. Drake's own
 * renderers cull no faces, and its world is Z up, which matters only to the lighting. */
static const struct image_type {
    const char *name;
    enum job_kind kind;
    const char *object, *scene, *job;
} image_types[] = {
    {"color", JOB_DOCUMENT, "\"up_axis\":\"z\",\"material\":{\"double_sided\":true}",
     "\"background\":\"#cce5ff\"", "\"outputs\":[\"color\"]"},
    {"depth", JOB_DRAKE_DEPTH, "\"material\":{\"double_sided\":true}", "\"lights\":[]",
     "\"settings\":{\"samples\":1,\"alpha_threshold\":0.001}"},
    {"label", JOB_DRAKE_LABEL, "\"material\":{\"double_sided\":true,\"unlit\":true}",
     "\"lights\":[]", "\"settings\":{\"samples\":1},\"outputs\":[\"color:npy\"]"},
};

enum { WIDTH, HEIGHT, NEAR, FAR, FOCAL_X, FOCAL_Y, CENTER_X, CENTER_Y, MIN_DEPTH, MAX_DEPTH, ALL };

static bool read_numbers(const struct http_body *form, int count, double *values, struct error *err)
{
    static const char *const names[ALL] = {"width",     "height",   "near",     "far",
                                           "focal_x",   "focal_y",  "center_x", "center_y",
                                           "min_depth", "max_depth"};
    for (int i = 0; i < count; i++) {
        const char *text = http_body_field(form, names[i]);
        if (!text)
            return FAIL(err, ERROR_BAD_REQUEST, "the form has no field \"%s\"", names[i]);
        char *end;
        values[i] = strtod(text, &end);
        if (end == text || end[strspn(end, " \r\n")] || !isfinite(values[i]))
            return FAIL(err, ERROR_BAD_REQUEST, "%s: \"%s\" is not a number", names[i], text);
    }
    return count < ALL || (values[MIN_DEPTH] >= 0 && values[MIN_DEPTH] < values[MAX_DEPTH]) ||
           FAIL(err, ERROR_BAD_REQUEST, "min_depth must be 0 or more, and less than max_depth");
}

static char *print_job(const struct image_type *type, const double *values)
{
    char depth_output[160] = "";
    if (type->kind == JOB_DRAKE_DEPTH)
        snprintf(
            depth_output, sizeof depth_output,
            ",\"outputs\":[{\"channel\":\"depth\",\"format\":\"npy\",\"range\":[%.17g,%.17g]}]",
            values[MIN_DEPTH], values[MAX_DEPTH]);
    /* Drake's pixel u is sampled at u + 0.5, and ours at u. */
    return memory_printf(
        "{\"width\":%.17g,\"height\":%.17g,"
        "\"scene\":{\"objects\":[{\"model\":\"scene.gltf\",%s}],%s},"
        "\"camera\":{\"from_model\":0,\"near\":%.17g,\"far\":%.17g,"
        "\"intrinsics\":{\"fx\":%.17g,\"fy\":%.17g,\"cx\":%.17g,\"cy\":%.17g}},%s%s}",
        values[WIDTH], values[HEIGHT], type->object, type->scene, values[NEAR], values[FAR],
        values[FOCAL_X], values[FOCAL_Y], values[CENTER_X] - 0.5, values[CENTER_Y] - 0.5, type->job,
        depth_output);
}

bool drake_translate_form(const struct http_body *form, struct submission *submission,
                          struct error *err)
{
    const char *scene = http_body_file(form, "scene"), *name = http_body_field(form, "image_type");
    const struct image_type *type = NULL;
    for (size_t i = 0; name && i < COUNT_OF(image_types); i++)
        if (strcasecmp(name, image_types[i].name) == 0)
            type = &image_types[i];
    if (!scene)
        return FAIL(err, ERROR_BAD_REQUEST, "the form has no file \"scene\"");
    if (!type)
        return FAIL(err, ERROR_BAD_REQUEST, "image_type must be color, depth or label");
    double values[ALL];
    if (!read_numbers(form, type->kind == JOB_DRAKE_DEPTH ? ALL : MIN_DEPTH, values, err))
        return false;
    char *job = print_job(type, values);
    *submission = (struct submission){
        .kind = type->kind,
        .storage = {(uint8_t *)job, strlen(job), strlen(job)},
        .text = text_bytes(job),
        .attachments = memory_printf("{\"scene.gltf\":\"%s\"}", scene),
    };
    return true;
}

char *drake_explain(const struct error *err)
{
    static const struct {
        const char *path, *field, *message;
    } causes[] = {
        {"camera.from_model", "scene",
         "the glTF file has no camera. The image is taken from the pose of camera 0, so the file "
         "needs an entry in \"cameras\", and a node with \"camera\": 0 in its scene"},
        {"camera.intrinsics.fx", "focal_x", NULL},
        {"camera.intrinsics.fy", "focal_y", NULL},
        {"camera.intrinsics.cx", "center_x", NULL},
        {"camera.intrinsics.cy", "center_y", NULL},
        {"camera.near", "near", NULL},
        {"camera.far", "far", NULL},
        {"outputs", "min_depth and max_depth", NULL},
        {"scene", "scene", NULL},
    };
    if (err->code == ERROR_MISSING_FILES)
        return memory_printf("scene: %s; the glTF file must embed its buffers and images",
                             err->message);
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (strncmp(err->path, causes[i].path, strlen(causes[i].path)) == 0)
            return memory_printf("%s: %s", causes[i].field,
                                 causes[i].message ? causes[i].message : err->message);
    return memory_printf("%s%s%s", err->path, err->path[0] ? ": " : "", err->message);
}
