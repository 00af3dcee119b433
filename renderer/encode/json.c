/* The format json. Its channels come as text. */
#include "renderer/encode/encoder.h"

#include <string.h>

static bool write_strip(struct draft *draft, const struct strip *strip)
{
    (void)strip;
    buffer_append(&draft->file, draft->request->pixels, strlen(draft->request->pixels));
    return true;
}

const struct encoder json_encoder = {.write_strip = write_strip, .undivided = true};
