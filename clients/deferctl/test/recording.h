/* Every layer of every frame of one job, with a manifest: a baseline, or a fresh render. */
#pragma once

#include "clients/deferctl/session/local_job.h"
#include "clients/deferctl/test/layers.h"

#define MANIFEST_NAME "manifest.json"

struct spooled {
    size_t start, size;
};

/* Start with a zeroed one, and release it also after a failure. */
struct recording {
    cJSON *manifest;
    int width, height;
    size_t frame_count;
    const cJSON **cameras; /* for each frame; they belong to the manifest */
    /* Likewise, the objects that differ from the first frame's. NULL where a baseline does not say.
     */
    const cJSON **frame_objects;

    unsigned lobes;   /* enum lobe: those whose layers it has */
    bool knows_lobes; /* a baseline of the first release does not */

    const cJSON *nodes; /* what the values of the layer `node` stand for, if it has that */

    const char *folder;    /* of a baseline */
    FILE *spool;           /* of a fresh render: its files, one after another */
    struct spooled *files; /* for each frame and layer */
    size_t file_capacity, spool_size;
};

/* Replaces the job's outputs with the layers, and renders it. The job has one view. */
bool recording_render(struct recording *recording, struct local_job *local, bool small,
                      struct connection *server, struct string_set *warnings, struct error *err);

/* Reads a baseline's manifest. `folder` must outlive the recording. */
bool recording_open(struct recording *recording, const char *folder, struct error *err);

/* Makes a fresh render the baseline in `folder`. After a failure the old one is still there. */
bool recording_save(const struct recording *recording, const char *folder, struct error *err);

/* Also gives a layer of a lobe that the recording lacks. */
bool recording_read(const struct recording *recording, size_t frame, enum layer layer,
                    struct picture *stored, struct error *err);

void recording_release(struct recording *recording);
