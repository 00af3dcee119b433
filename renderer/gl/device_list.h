/* EGL's devices, and which of them are one card: each vendor's library lists the cards that it
 * sees, so Mesa lists NVIDIA's too, without being able to open them. */
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stdbool.h>

enum { MOST_DEVICES = 64 };

struct listed_device {
    EGLDeviceEXT handle;
    const char *primary_node, *render_node; /* under /dev/dri, or NULL */
    int card;                               /* the index of the first device of the same card */
    bool software;
};

/* Returns how many there are. */
int device_list(struct listed_device devices[MOST_DEVICES]);

/* Its model and its node, as far as EGL tells them without a context. Free the result. */
char *listed_device_name(const struct listed_device *device);
