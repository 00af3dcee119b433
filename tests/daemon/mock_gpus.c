/* Preloaded into the daemon, it lists made-up GPUs before EGL's real software device. Those that
 * work are llvmpipe under another name.
 *
 * MOCK_GPUS has "NAME,NODE,BEHAVIOUR" for each, separated by spaces. The behaviours are "works",
 * "closed" (eglInitialize fails), "feeble" (no GL extensions), "llvmpipe" and "crashes". */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum { MOST = 16 };

static struct gpu {
    char name[64], node[256], behaviour[16];
} gpus[MOST], *current;
static EGLDeviceEXT software;
static EGLint pending_error;

static bool behaves(const char *behaviour)
{
    return current && strcmp(current->behaviour, behaviour) == 0;
}

static const char *query_string(EGLDeviceEXT device, EGLint name)
{
    const struct gpu *gpu = device;
    if (device == software)
        return ((PFNEGLQUERYDEVICESTRINGEXTPROC)REAL(eglGetProcAddress)("eglQueryDeviceStringEXT"))(
            device, name);
    if (name == EGL_EXTENSIONS)
        return "EGL_EXT_device_drm EGL_EXT_device_query_name";
    return name == EGL_DRM_DEVICE_FILE_EXT ? gpu->node : gpu->name;
}

static EGLBoolean query_devices(EGLint most, EGLDeviceEXT *devices, EGLint *count)
{
    ((PFNEGLQUERYDEVICESEXTPROC)REAL(eglGetProcAddress)("eglQueryDevicesEXT"))(most, devices,
                                                                               count);
    for (int i = 0; i < *count; i++) {
        software = devices[i];
        if (strstr(query_string(software, EGL_EXTENSIONS), "EGL_MESA_device_software"))
            break;
    }
    *count = 0;
    const char *text = getenv("MOCK_GPUS");
    for (struct gpu *gpu = gpus; text && gpu < gpus + MOST; gpu++, text = strchr(text + 1, ' '))
        if (sscanf(text, " %63[^,],%255[^,],%15s", gpu->name, gpu->node, gpu->behaviour) == 3)
            devices[(*count)++] = gpu;
    devices[(*count)++] = software;
    return EGL_TRUE;
}

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *procname)
{
    if (strcmp(procname, "eglQueryDevicesEXT") == 0)
        return (__eglMustCastToProperFunctionPointerType)query_devices;
    if (strcmp(procname, "eglQueryDeviceStringEXT") == 0)
        return (__eglMustCastToProperFunctionPointerType)query_string;
    return REAL(eglGetProcAddress)(procname);
}

EGLDisplay eglGetPlatformDisplay(EGLenum platform, void *native_display,
                                 const EGLAttrib *attrib_list)
{
    current = native_display == software ? NULL : native_display;
    return REAL(eglGetPlatformDisplay)(platform, software, attrib_list);
}

EGLBoolean eglInitialize(EGLDisplay dpy, EGLint *major, EGLint *minor)
{
    if (behaves("crashes"))
        raise(SIGKILL);
    pending_error = behaves("closed") ? EGL_NOT_INITIALIZED : 0;
    return !pending_error && REAL(eglInitialize)(dpy, major, minor);
}

EGLint eglGetError(void)
{
    return pending_error ? pending_error : REAL(eglGetError)();
}

const GLubyte *glGetString(GLenum name)
{
    if (name == GL_EXTENSIONS && behaves("feeble"))
        return (const GLubyte *)"";
    if (name == GL_RENDERER && current && !behaves("llvmpipe"))
        return (const GLubyte *)current->name;
    return REAL(glGetString)(name);
}

/* A GPU that is passed over would unload Mesa's driver, whose globals would then look leaked. */
int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
