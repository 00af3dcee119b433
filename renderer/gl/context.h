/* Opens a device, and closes it with all that it keeps. */
#pragma once

#include "renderer/gl/gl.h"

bool gl_open(struct gl *gl, int device, unsigned threads, struct error *err);
void gl_close(struct gl *gl);
