// The standard deviations, in texels, with which the four parts of the ground's shade are blurred.
const vec4 BLURS = vec4(1.1, 2.5, 5.5, 11.0);

#ifndef GRID_SIDE
#define GRID_SIDE 256
#endif
