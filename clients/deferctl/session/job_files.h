/* A job's `files` map on the client's side: finding, hashing and uploading. */
#pragma once

#include "clients/deferctl/session/connection.h"
#include "clients/deferctl/session/model_folders.h"
#include "protocol/job.h"

#include <sys/stat.h>

struct job_file {
    char *path;   /* where it is or would be on this machine; NULL if nowhere */
    bool local;   /* `path` holds the content that `sha256` stands for */
    bool listed;  /* the map has it: with `sha256`, or if that is empty, as `offer` or null */
    bool pending; /* to be uploaded */
    int uploads;  /* on this connection */
    char sha256[65];
    struct job_offer offer; /* if the job came with one for this name */
    struct stat status;     /* when it was looked for; zeroed if it was not there */
};

struct job_files {
    struct string_set names;
    struct job_file *files; /* for each name */
    size_t capacity;
    struct model_folders folders;
    struct string_set identities; /* the device and inode of each file that was read */
};

/* Starting from a zeroed value, hashes the files that the job names, relative to `folder`, and
 * those that its glTF models will ask for. `root` may be NULL. Release it also after a failure. */
bool job_files_collect(struct job_files *files, const struct job *job, const char *folder,
                       const char *root, struct connection *server, struct error *err);

/* The `files` member for the job. */
cJSON *job_files_map(const struct job_files *files);

/* Acts on the names of a missing_files error, which `err` holds. Fails if sending the job again
 * would change nothing. */
bool job_files_answer(struct job_files *files, const cJSON *names, struct connection *server,
                      struct error *err);

/* Uploads what is pending. */
bool job_files_upload(struct job_files *files, struct connection *server, struct error *err);

/* For a new connection, which may lead to another replica. */
void job_files_forget_uploads(struct job_files *files);

/* Whether `path` is one of the files that were read. */
bool job_files_include(const struct job_files *files, const char *path);

void job_files_release(struct job_files *files);
