#include "renderer/gl/device_list.h"

#include "base/memory.h"
#include "renderer/gl/probe.h"

#include <stdlib.h>
#include <string.h>

/* NULL if the device has no such string. */
static const char *query(EGLDeviceEXT handle, const char *extension, EGLint name)
{
    PFNEGLQUERYDEVICESTRINGEXTPROC string =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    if (!string || !has_extension(string(handle, EGL_EXTENSIONS), extension))
        return NULL;
    const char *text = string(handle, name);
    return text && *text ? text : NULL;
}

/* A card's nodes have different names but one device in sysfs. Free the result. */
static char *hardware_of(const char *node)
{
    char *link = memory_printf("/sys/class/drm/%s/device", basename(node));
    char *hardware = realpath(link, NULL);
    free(link);
    return hardware ? hardware : memory_printf("%s", node);
}

static bool same_hardware(const char *node, const char *other_node)
{
    if (!node || !other_node)
        return false;
    char *hardware = hardware_of(node), *other = hardware_of(other_node);
    bool same = strcmp(hardware, other) == 0;
    free(hardware);
    free(other);
    return same;
}

static bool same_card(const struct listed_device *a, const struct listed_device *b)
{
    return same_hardware(a->primary_node, b->primary_node) ||
           same_hardware(a->render_node, b->render_node) ||
           same_hardware(a->primary_node, b->render_node) ||
           same_hardware(a->render_node, b->primary_node);
}

int device_list(struct listed_device devices[MOST_DEVICES])
{
    EGLDeviceEXT handles[MOST_DEVICES];
    EGLint count = 0;
    PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    if (!list || !list(MOST_DEVICES, handles, &count))
        return 0;
    for (int i = 0; i < count; i++) {
        devices[i] = (struct listed_device){
            .handle = handles[i],
            .software = query(handles[i], "EGL_MESA_device_software", EGL_EXTENSIONS),
            .primary_node = query(handles[i], "EGL_EXT_device_drm", EGL_DRM_DEVICE_FILE_EXT),
            .render_node =
                query(handles[i], "EGL_EXT_device_drm_render_node", EGL_DRM_RENDER_NODE_FILE_EXT),
            .card = i,
        };
        for (int earlier = 0; earlier < i && devices[i].card == i; earlier++)
            if (same_card(&devices[earlier], &devices[i]))
                devices[i].card = devices[earlier].card;
    }
    return count;
}

char *listed_device_name(const struct listed_device *device)
{
    const char *model = query(device->handle, "EGL_EXT_device_query_name", EGL_RENDERER_EXT);
    const char *node = device->render_node ? device->render_node : device->primary_node;
    if (model && node)
        return memory_printf("%s (%s)", model, node);
    return memory_printf("%s", model ? model : node ? node : "without a name");
}
