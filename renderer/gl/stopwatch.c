#include "renderer/gl/stopwatch.h"

#include "base/memory.h"

#include <GLES2/gl2ext.h>
#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

double milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static bool uses_queries(const struct gl *gl)
{
    return gl->device.can.timer_queries && !gl->device.can.tuned_for_cpu;
}

void stopwatch_switch(struct stopwatch *watch, const struct gl *gl, const char *stage)
{
    if (watch->running && stage && strcmp(watch->laps[watch->lap_count - 1].stage, stage) == 0)
        return;
    if (watch->running) {
        if (uses_queries(gl))
            glEndQuery(GL_TIME_ELAPSED_EXT);
        else if (gl->device.can.tuned_for_cpu) /* llvmpipe waits between passes anyway */
            glFinish();
        watch->laps[watch->lap_count - 1].milliseconds = milliseconds_now() - watch->started;
    }
    watch->running = stage;
    if (!stage)
        return;
    watch->laps =
        memory_reserve(watch->laps, &watch->capacity, watch->lap_count + 1, sizeof *watch->laps);
    struct lap *lap = &watch->laps[watch->lap_count++];
    *lap = (struct lap){.stage = stage};
    if (uses_queries(gl)) {
        glGenQueries(1, &lap->query);
        glBeginQuery(GL_TIME_ELAPSED_EXT, lap->query);
    }
    watch->started = milliseconds_now();
}

void stopwatch_report(struct stopwatch *watch, cJSON *stage_ms)
{
    for (size_t i = 0; i < watch->lap_count; i++) {
        struct lap *lap = &watch->laps[i];
        if (lap->query) {
            GLuint nanoseconds = 0;
            glGetQueryObjectuiv(lap->query, GL_QUERY_RESULT, &nanoseconds);
            glDeleteQueries(1, &lap->query);
            lap->milliseconds = fmax(lap->milliseconds, nanoseconds / 1e6);
        }
        cJSON *total = cJSON_GetObjectItemCaseSensitive(stage_ms, lap->stage);
        if (total)
            cJSON_SetNumberHelper(total, total->valuedouble + lap->milliseconds);
        else
            cJSON_AddNumberToObject(stage_ms, lap->stage, lap->milliseconds);
    }
    free(watch->laps);
    *watch = (struct stopwatch){0};
}
