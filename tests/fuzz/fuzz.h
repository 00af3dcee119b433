/* What the libFuzzer targets share. `./dev fuzz` builds and runs them. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "renderer/assets/meshes/mesh.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Low enough that an input within them loads in milliseconds. */
struct limits fuzz_limits(void);

/* An input is text, and after its first NUL, if it has one, binary data. */
struct bytes fuzz_split(struct bytes input, struct bytes *binary);

/* The SHA-256 names, in a job's `files`, of the two uploads that fuzz_uploads serves. */
#define FIRST_UPLOAD "1111111111111111111111111111111111111111111111111111111111111111"
#define SECOND_UPLOAD "2222222222222222222222222222222222222222222222222222222222222222"

/* Valid until the next call. */
const struct file_locations *fuzz_uploads(struct bytes first, struct bytes second);

/* Each aborts unless its argument keeps the promises of its header. */
void check_error(const struct error *err);
void check_mesh(const struct mesh *mesh);

/* Loads and poses a model whose buffer, if it names one, is "data.bin". */
void check_model(struct bytes content, struct bytes buffer);
