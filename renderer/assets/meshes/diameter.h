/* The greatest distance between two points of a set. No GL. */
#pragma once

#include <stddef.h>

/* Short by at most one part in 100,000. It is fastest if the points, of three floats each, lie
 * around the origin. They are overwritten. */
double points_diameter(float *positions, size_t count);
