#include "renderer/gl/device.h"

#include "renderer/gl/device_list.h"
#include "renderer/gl/probe.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool egl_failure(const char *step, struct error *err)
{
    EGLint code = eglGetError();
    if (code == EGL_SUCCESS)
        return FAIL(err, ERROR_UNSUPPORTED, "%s failed: the driver has none", step);
    const char *meaning = code == EGL_NOT_INITIALIZED ? " (no installed driver can run it)"
                          : code == EGL_BAD_ALLOC     ? " (it is out of memory)"
                          : code == EGL_BAD_MATCH     ? " (its driver is not capable of that)"
                                                      : "";
    return FAIL(err, ERROR_UNSUPPORTED, "%s failed with EGL error 0x%x%s", step, code, meaning);
}

static bool create_context(struct device *device, struct error *err)
{
    static const EGLint config_wishes[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                           EGL_OPENGL_ES3_BIT, EGL_NONE};
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1,
                                     EGL_NONE};
    if (!eglInitialize(device->display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_ES_API))
        return egl_failure("opening the display", err);
    EGLConfig config;
    EGLint count = 0;
    if (!eglChooseConfig(device->display, config_wishes, &config, 1, &count) || count == 0)
        return egl_failure("finding a GLES 3 configuration", err);
    device->context = eglCreateContext(device->display, config, EGL_NO_CONTEXT, version);
    if (!device->context ||
        !eglMakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, device->context))
        return egl_failure("creating a GLES 3.1 context", err);
    return abilities_probe(&device->can, err);
}

/* EGL gives one error for every cause, of which this is the most common. */
static void blame_node(const struct listed_device *listed, struct error *err)
{
    const char *node = listed->render_node ? listed->render_node : listed->primary_node;
    if (node && access(node, R_OK | W_OK) != 0)
        error_prefix(err, "cannot open %s (%s%s)", node, strerror(errno),
                     errno == EACCES ? "; deferd's user must be in the group that owns it" : "");
}

static bool try_device(struct device *device, const struct listed_device *list, int index,
                       struct error *err)
{
    const struct listed_device *listed = &list[index];
    device->index = index;
    device->display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, listed->handle, NULL);
    if (create_context(device, err)) {
        if (listed->software || !device->can.software)
            return true;
        error_set(err, ERROR_UNSUPPORTED, "Mesa has no driver for it, and would use the CPU");
    }
    if (!device->context || device->can.software)
        blame_node(listed, err);
    device_close(device);
    device->can.software = false;
    return false;
}

/* Tries each vendor's device for the card. The first vendor is the one that knows it best, so
 * that is whose cause counts. */
static bool try_card(struct device *device, const struct listed_device *list, int count, int card)
{
    struct gpu_survey *gpus = &device->gpus;
    struct error cause, later_cause;
    for (int i = card; i < count; i++) {
        if (list[i].card == card &&
            try_device(device, list, i, i == card ? &cause : &later_cause)) {
            gpus->usable[gpus->usable_count++] = i;
            return true;
        }
    }
    struct unusable_gpu *gpu = &gpus->unusable[gpus->unusable_count++];
    char *name = listed_device_name(&list[card]);
    gpu->device = card;
    snprintf(gpu->name, sizeof gpu->name, "%s", name);
    snprintf(gpu->cause, sizeof gpu->cause, "%.*s", (int)sizeof gpu->cause - 1, cause.message);
    text_make_valid(gpu->name);
    text_make_valid(gpu->cause);
    free(name);
    return false;
}

static bool open_gpu(struct device *device, const struct listed_device *list, int count,
                     bool survey)
{
    const struct gpu_survey *gpus = &device->gpus;
    for (int i = 0; i < count && gpus->usable_count + gpus->unusable_count < MOST_GPUS; i++) {
        if (list[i].software || list[i].card != i)
            continue;
        device_close(device);
        if (try_card(device, list, count, i) && !survey)
            return true;
    }
    if (device->display && gpus->usable_count == 1)
        return true;
    device_close(device);
    struct error ignored;
    return gpus->usable_count && try_device(device, list, gpus->usable[0], &ignored);
}

static bool open_cpu(struct device *device, const struct listed_device *list, int count,
                     struct error *err)
{
    error_set(err, ERROR_UNSUPPORTED,
              "EGL lists no software device, which the packages libegl-mesa0 and libgl1-mesa-dri "
              "provide");
    for (int i = 0; i < count; i++) {
        if (!list[i].software)
            continue;
        if (try_device(device, list, i, err))
            return true;
        error_prefix(err, "the CPU (through the package libgl1-mesa-dri)");
    }
    return false;
}

static bool open_chosen(struct device *device, const struct listed_device *list, int count,
                        int index, struct error *err)
{
    if (index >= count)
        return FAIL(err, ERROR_UNSUPPORTED, "there is no EGL device %d: this machine has %d", index,
                    count);
    if (try_device(device, list, index, err))
        return true;
    char *name = listed_device_name(&list[index]);
    error_prefix(err, "EGL device %d, %s", index, name);
    free(name);
    return false;
}

static void configure_mesa(unsigned threads)
{
    /* llvmpipe counts the visible cores, not this process's share of them. */
    char count[16];
    snprintf(count, sizeof count, "%u", threads);
    setenv("LP_NUM_THREADS", count, 0);
    /* Mesa otherwise reports each device node that it probes and cannot use. */
    setenv("EGL_LOG_LEVEL", "fatal", 0);
}

bool device_open(struct device *device, int choice, unsigned threads, struct error *err)
{
    configure_mesa(threads);
    struct listed_device list[MOST_DEVICES];
    int count = device_list(list);
    *device = (struct device){0};
    if (choice >= 0)
        return open_chosen(device, list, count, choice, err);
    if ((choice != DEVICE_CPU && open_gpu(device, list, count, choice == DEVICE_SURVEY)) ||
        open_cpu(device, list, count, err))
        return true;
    for (unsigned i = device->gpus.unusable_count; i-- > 0;) {
        const struct unusable_gpu *gpu = &device->gpus.unusable[i];
        error_prefix(err, "GPU %d, %s: %s; next", gpu->device, gpu->name, gpu->cause);
    }
    error_prefix(err, "no usable EGL device");
    return false;
}

void device_close(struct device *device)
{
    if (!device->display)
        return;
    eglMakeCurrent(device->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (device->context)
        eglDestroyContext(device->display, device->context);
    eglTerminate(device->display);
    eglReleaseThread();
    device->display = device->context = NULL;
}
