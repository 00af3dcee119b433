/* The time that each stage of a frame takes, on the device or the CPU, whichever is longer. */
#pragma once

#include "renderer/gl/gl.h"

/* Zeroed: stopped, with no laps. */
struct stopwatch {
    struct lap {
        const char *stage;
        double milliseconds;
        GLuint query;
    } * laps;
    size_t lap_count, capacity;
    double started;
    bool running;
};

double milliseconds_now(void);

/* Ends another stage that is running, and starts `stage` unless that is NULL. */
void stopwatch_switch(struct stopwatch *watch, const struct gl *gl, const char *stage);

struct cJSON;

/* Adds each stage's total to the object `stage_ms`, and leaves the stopwatch zeroed. It must have
 * been stopped, and this waits until the device has come that far. */
void stopwatch_report(struct stopwatch *watch, struct cJSON *stage_ms);
