/* The built-in light: white soft boxes in a grey room. It is laid out for the default camera, at
 * azimuth 30 degrees, and has a box on every side so that a turntable never goes dull.
 * A white surface stays near the tone map's knee at most, above which shading would flatten, and
 * the floor is dark, so that top, front, side and underside all differ. */
#include "renderer/assets/images/environment.h"

#include "base/linalg.h"
#include "base/memory.h"

enum { WIDTH = 512, HEIGHT = 256 };

static const struct soft_box {
    double azimuth, elevation;      /* degrees, as a camera's orbit has them */
    double half_width, half_height; /* at distance 1 */
    double radiance;
} boxes[] = {
    {-34, 48, 0.40, 0.32, 4.6}, /* key */
    {92, 12, 0.22, 0.42, 1.1},  /* fill */
    {184, 20, 0.15, 0.48, 2.6}, /* rim */
    {258, 8, 0.20, 0.40, 0.9},  /* side */
    {80, 76, 0.42, 0.26, 0.8},  /* overhead */
    {16, -20, 0.2, 0.3, 0.8},   /* a card on the floor, which upright metal mirrors */
};

static double smoothstep(double from, double to, double value)
{
    double t = clamp((value - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

/* A floor and walls that meet in a soft horizon, and darken away from it: a curved mirror
 * needs such lines to show its shape. */
static double room_radiance(double height)
{
    double floor = 0.23 - 0.07 * smoothstep(0.3, 0.9, -height);
    double walls = 0.44 - 0.28 * smoothstep(0, 0.8, height);
    return floor + (walls - floor) * smoothstep(-0.12, 0.04, height);
}

/* Brightest in the middle, like cloth in front of a lamp. */
static double box_radiance(const struct soft_box *box, const struct mat4 *frame,
                           struct vec3 direction)
{
    double ahead = -vec3_dot(direction, mat4_column(frame, 2));
    if (ahead < 0.75)
        return 0;
    double x = fabs(vec3_dot(direction, mat4_column(frame, 0))) / ahead;
    double y = fabs(vec3_dot(direction, mat4_column(frame, 1))) / ahead;
    double inside = smoothstep(-0.05, 0.05, box->half_width - x) *
                    smoothstep(-0.05, 0.05, box->half_height - y);
    return box->radiance * inside * (1 - 1.2 * (x * x + y * y));
}

struct image environment_studio(void)
{
    struct mat4 frames[COUNT_OF(boxes)];
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        double azimuth = radians(boxes[i].azimuth), elevation = radians(boxes[i].elevation);
        struct vec3 towards =
            vec3(sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation));
        frames[i] = mat4_facing(vec3(0, 0, 0), towards, vec3(0, 1, 0));
    }
    struct vec3 around[WIDTH];
    for (int x = 0; x < WIDTH; x++) {
        double angle = radians(360 * (x + 0.5) / WIDTH - 180);
        around[x] = vec3(cos(angle), 0, sin(angle));
    }

    float *pixels = memory_resize(NULL, (size_t)WIDTH * HEIGHT, 3 * sizeof(float)), *out = pixels;
    for (int y = 0; y < HEIGHT; y++) {
        double polar = radians(180 * (y + 0.5) / HEIGHT), radius = sin(polar), height = cos(polar);
        double room = room_radiance(height);
        for (int x = 0; x < WIDTH; x++, out += 3) {
            struct vec3 direction = vec3(around[x].x * radius, height, around[x].z * radius);
            /* Dimmer away from the key, so that a metal box's sides differ. */
            double radiance = room * (1 + 0.25 * (direction.z - direction.x));
            for (size_t i = 0; i < COUNT_OF(boxes); i++)
                radiance += box_radiance(&boxes[i], &frames[i], direction);
            out[0] = out[1] = out[2] = (float)radiance;
        }
    }
    return (struct image){WIDTH, HEIGHT, IMAGE_RGB_FLOAT, pixels};
}
