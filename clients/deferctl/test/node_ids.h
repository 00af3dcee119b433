/* Giving the nodes of a job's models ids of their own, so that a change can be named by its node.
 */
#pragma once

#include "clients/deferctl/session/local_job.h"

/* Changes `local->json`, and adds the `id`, `object` and `name` of each such node to `nodes`.
 * A model with fewer than two names is left whole, and so is one that a frame replaces. */
bool node_ids_assign(struct local_job *local, struct connection *server, cJSON *nodes,
                     struct error *err);
