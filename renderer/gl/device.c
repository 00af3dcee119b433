#include "renderer/gl/device.h"

#include "renderer/gl/abilities.h"
#include "renderer/renderer.h"

#include <EGL/eglext.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DEVICES = 64 };

static bool is_software(EGLDeviceEXT handle)
{
    PFNEGLQUERYDEVICESTRINGEXTPROC query =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    return query && has_extension(query(handle, EGL_EXTENSIONS), "EGL_MESA_device_software");
}

static bool egl_failure(const char *step, struct error *err)
{
    return FAIL(err, ERROR_UNSUPPORTED, "%s failed with EGL error 0x%x", step, eglGetError());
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
    return device_probe(device, err);
}

static bool try_platform(struct device *device, EGLenum platform, void *handle, struct error *err)
{
    device->display = eglGetPlatformDisplay(platform, handle, NULL);
    if (create_context(device, err))
        return true;
    device_close(device);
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
    EGLDeviceEXT handles[MOST_DEVICES];
    EGLint count = 0;
    PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    if (list && !list(MOST_DEVICES, handles, &count))
        count = 0;
    if (choice >= count)
        return FAIL(err, ERROR_UNSUPPORTED, "there is no EGL device %d: this machine has %d",
                    choice, count);

    *device = (struct device){0};
    for (int i = 0; i < count; i++)
        device->gpu_count += !is_software(handles[i]);
    error_set(err, ERROR_UNSUPPORTED, "EGL lists none");
    for (int software = choice == DEVICE_CPU; software <= 1; software++)
        for (device->index = 0; device->index < count; device->index++) {
            EGLDeviceEXT handle = handles[device->index];
            bool wanted =
                is_software(handle) == software && (choice < 0 || choice == device->index);
            if (wanted && try_platform(device, EGL_PLATFORM_DEVICE_EXT, handle, err))
                return true;
        }
    error_prefix(err, "no usable EGL device (the packages libegl-mesa0 and libgl1-mesa-dri "
                      "render without a GPU)");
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
