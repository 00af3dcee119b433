/* A job's outputs as a tar archive that is read while it grows, and ends in result.json. */
#pragma once

#include "server/front/store.h"
#include "server/ipc/channel.h"

struct tar_stream *tar_create(struct store *store);

/* Accepts NULL. */
void tar_destroy(struct tar_stream *tar);

/* Takes over a PACKET_OUTPUT. */
void tar_add_output(struct tar_stream *tar, struct packet *output);

/* Takes over the job's last reply. */
void tar_finish(struct tar_stream *tar, cJSON *last_reply);

/* The bytes of outputs that are held because they have not been read. */
size_t tar_backlog(const struct tar_stream *tar);

/* Returns 0 if there is nothing to read yet or any more, and -1 if the disk has failed. */
ssize_t tar_read(struct tar_stream *tar, char *buffer, size_t size);
