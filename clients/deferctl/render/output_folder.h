/* The folder that `deferctl render` fills: the images of one run, and its result.json.
 *
 * Where no earlier run is, each image appears as it comes. Otherwise they all wait for the job's
 * success, and then take that run's place. */
#pragma once

#include "clients/deferctl/session/exchange.h"

/* Set the first two members, and leave the rest zero. */
struct output_folder {
    const char *path;
    const struct local_job *local;

    enum { FOLDER_UNCLAIMED, FOLDER_FILLING, FOLDER_REPLACING } state;
    char *result_path, *unfinished_path;
    struct string_set files;
    struct buffer record; /* while filling, only what `unfinished` does not have yet */
    FILE *unfinished;
};

/* Claims the folder if it exists. A new one is made for the first image. */
bool output_folder_open(struct output_folder *folder, struct error *err);

bool output_folder_add(struct output_folder *folder, const struct image_reply *image,
                       struct error *err);

/* Ends a job that has succeeded. */
bool output_folder_finish(struct output_folder *folder, const cJSON *done, struct error *err);

/* Ends one that has not, for `cause`. `last` may be the server's error. */
void output_folder_abandon(struct output_folder *folder, const struct reply *last,
                           const struct error *cause);

void output_folder_release(struct output_folder *folder);
