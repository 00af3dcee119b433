/* ETC1S blocks in BasisLZ, as the KTX specification's two appendices give them. */
#pragma once

#include "renderer/assets/images/codec.h"

/* Reads the codebooks, which all levels share. Returns NULL if they are damaged. The result points
 * into `global_data`; free it with free(). */
struct etc1s *etc1s_open(struct bytes global_data, int level_count);

/* Fills a SAMPLES_RGBA8 image; a second slice gives its alpha. Returns false for damaged data. */
bool etc1s_decode(const struct etc1s *etc1s, int level, struct bytes data, struct decoded *out);
