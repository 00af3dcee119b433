/* Gives the program in use a draw's material: the uniforms and maps of shaders/material. */
#pragma once

#include "renderer/gl/program.h"
#include "renderer/scene/scene.h"

/* What the pass decides about it. */
struct material_use {
    float alpha_cutoff;
    float fineness;        /* the view's, for the sizes of points and lines */
    bool paint_is_encoded; /* the shader takes the colour in sRGB */
    bool one_of_several;   /* samples, each of which has a mipmap bias */
    bool general;          /* the shader has samplers for maps that the draw lacks */
};

void material_set(struct gl *gl, const struct draw *draw, struct material_use use);

/* The first of the factors that it sets, for an instance to carry. */
void material_own_factors(float out[OWN_FACTOR_FLOATS], const struct draw *draw,
                          bool paint_is_encoded);
