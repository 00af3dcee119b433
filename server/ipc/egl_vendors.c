#include "server/ipc/egl_vendors.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define VENDOR_FILES "__EGL_VENDOR_LIBRARY_FILENAMES"
#define VENDOR_FOLDERS "__EGL_VENDOR_LIBRARY_DIRS"
#define SYSTEM_FOLDERS "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d"

/* Returns -1 if there is none. */
static int open_bundled_folder(void)
{
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return -1;
    char *path = memory_printf("%s/../lib/deferd-egl", dirname(program));
    int folder = open(path, O_PATH | O_CLOEXEC);
    free(path);
    return folder;
}

/* Through the descriptor, because the folder's own path may have a colon in it. */
static void append_to_list(const char *variable, int folder, const char *name)
{
    const char *list = getenv(variable);
    char *longer = memory_printf("%s:/proc/self/fd/%d/%s", list ? list : "", folder, name);
    setenv(variable, longer, 1);
    free(longer);
}

void egl_vendors_add_bundled(void)
{
    int folder = open_bundled_folder();
    if (folder < 0)
        return;
    /* A wheel's Mesa is another package. Once loaded, it is found by its name alone. */
    const char *mesa = getenv("DEFERD_MESA");
    if (mesa && !dlopen(mesa, RTLD_LAZY))
        fprintf(stderr, "deferd: DEFERD_MESA: %s\n", dlerror());

    if (getenv(VENDOR_FILES)) {
        append_to_list(VENDOR_FILES, folder, "mesa/vendor.json");
        return;
    }
    if (!getenv(VENDOR_FOLDERS)) {
        setenv(VENDOR_FOLDERS, SYSTEM_FOLDERS, 1);
        /* Containers often get NVIDIA's driver without the file that points to it. */
        append_to_list(VENDOR_FOLDERS, folder, "nvidia");
    }
    append_to_list(VENDOR_FOLDERS, folder, "mesa");
}

bool egl_vendors_keep_only_bundled(void)
{
    int folder = open_bundled_folder();
    if (folder < 0)
        return false;
    close(folder);
    const char *files = getenv(VENDOR_FILES);
    /* Left alone, this one would send our Mesa to the system's drivers. */
    bool misdirected = getenv("LIBGL_DRIVERS_PATH");
    if (files && !files[0] && !misdirected)
        return false;
    unsetenv("LIBGL_DRIVERS_PATH");
    return setenv(VENDOR_FILES, "", 1) == 0;
}
