/* Marks the origins in a Collada file: see origins.h. */
#pragma once

#include "base/buffer.h"

/* Takes a text that is followed by a NUL, and leaves it so. */
void origins_mark_collada(struct buffer *content);
