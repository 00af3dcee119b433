#include "renderer/assets/models/gltf/attachments.h"

#include "renderer/assets/models/gltf/json.h"

static void read_lens(struct gltf *gltf, const struct item *item, struct model_camera *camera)
{
    static const char *const types[] = {"perspective", "orthographic", NULL};
    int type = gltf_choice(gltf, item, "type", types);
    if (!gltf_require(gltf, item, "type") || !gltf_require(gltf, item, types[type]))
        return;
    struct item lens = gltf_object(gltf, item, types[type]);
    camera->orthographic = type == 1;
    camera->near = gltf_number(gltf, &lens, "znear", 0);
    camera->far = gltf_number(gltf, &lens, "zfar", 0);
    if (camera->orthographic) {
        camera->ortho_height = 2 * fabs(gltf_number(gltf, &lens, "ymag", 0));
        if (camera->ortho_height == 0)
            (void)GLTF_FAIL(gltf, &lens, "ymag must be given, and not 0");
        else
            camera->aspect = 2 * fabs(gltf_number(gltf, &lens, "xmag", 0)) / camera->ortho_height;
    } else {
        camera->fov_y = gltf_number(gltf, &lens, "yfov", 0);
        camera->aspect = gltf_number(gltf, &lens, "aspectRatio", 0);
        if (camera->fov_y <= 0 || camera->fov_y >= M_PI)
            (void)GLTF_FAIL(gltf, &lens, "yfov must be between 0 and pi radians");
    }
    if (camera->near < 0 || (camera->near == 0 && !camera->orthographic))
        (void)GLTF_FAIL(gltf, &lens, "znear must be above 0");
    if (camera->far != 0 && camera->far <= camera->near)
        (void)GLTF_FAIL(gltf, &lens, "zfar must be above znear");
}

const struct model_camera *gltf_node_camera(struct gltf *gltf, const struct item *node)
{
    int index = gltf_index(gltf, node, "camera", &gltf->cameras);
    if (index == GLTF_NONE)
        return NULL;
    if (!gltf->cameras.results[index]) {
        struct item item = gltf_list_item(&gltf->cameras, index);
        struct model_camera *camera = ARENA_NEW(gltf->loader->arena, struct model_camera, 1);
        camera->name = gltf_name(gltf, &item);
        camera->index = index;
        read_lens(gltf, &item, camera);
        gltf->cameras.results[index] = camera;
    }
    return gltf->cameras.results[index];
}

static void read_light(struct gltf *gltf, const struct item *item, struct job_light *light)
{
    static const char *const types[] = {
        [LIGHT_DIRECTIONAL] = "directional", [LIGHT_POINT] = "point", [LIGHT_SPOT] = "spot", NULL};
    gltf_require(gltf, item, "type");
    *light = (struct job_light){
        .type = gltf_choice(gltf, item, "type", types),
        .color = {1, 1, 1, 1},
        .intensity = gltf_number(gltf, item, "intensity", 1),
        .range = gltf_number(gltf, item, "range", 0),
    };
    gltf_numbers(gltf, item, "color", light->color, 3);
    if (light->intensity < 0 || light->range < 0 || light->color[0] < 0 || light->color[1] < 0 ||
        light->color[2] < 0)
        (void)GLTF_FAIL(gltf, item, "color, intensity and range must not be negative");
    struct item spot = gltf_object(gltf, item, "spot");
    double outer = clamp(gltf_number(gltf, &spot, "outerConeAngle", M_PI / 4), 0, M_PI / 2);
    double inner = clamp(gltf_number(gltf, &spot, "innerConeAngle", 0), 0, outer);
    light->outer_angle = outer / radians(1);
    light->inner_angle = inner / radians(1);
}

const struct job_light *gltf_node_light(struct gltf *gltf, const struct item *node)
{
    struct item extension = gltf_extension(gltf, node, "KHR_lights_punctual");
    int index = gltf_index(gltf, &extension, "light", &gltf->lights);
    if (index == GLTF_NONE)
        return NULL;
    if (!gltf->lights.results[index]) {
        struct item item = gltf_list_item(&gltf->lights, index);
        gltf->lights.results[index] = ARENA_NEW(gltf->loader->arena, struct job_light, 1);
        read_light(gltf, &item, gltf->lights.results[index]);
    }
    return gltf->lights.results[index];
}
