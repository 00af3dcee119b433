/* The wheel and the tarball bring EGL's loader, libglvnd, which learns from the environment which
 * drivers to load. In any other build these functions do nothing. See packaging/wheel. */
#pragma once

#include <stdbool.h>

/* In a worker, before any EGL function: the system's drivers, and then our software Mesa. */
void egl_vendors_add_bundled(void);

/* In the front: leaves later workers with our Mesa alone. Returns whether that is a change. */
bool egl_vendors_keep_only_bundled(void);
