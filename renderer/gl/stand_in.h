/* Textures for the samplers of a general shader that a draw has no map for. Their texels mean
 * nothing. llvmpipe builds a shader's code again for each mix of formats and of sides that are
 * powers of two, so a stand-in resembles the map that would be there. */
#pragma once

#include "renderer/gl/gl.h"

/* Its sides are powers of two where these are. It lives until stand_ins_release. */
GLuint stand_in_like(struct gl *gl, bool srgb, int width, int height);

void stand_ins_release(struct gl *gl);
