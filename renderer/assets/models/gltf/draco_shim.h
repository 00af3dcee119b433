/* A C face for the Draco decoder. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct draco_counts {
    size_t vertices, indices;
};

/* What the stream's header claims, without decoding it. Seams may add to the vertices. */
bool draco_measure(const uint8_t *data, size_t size, struct draco_counts *counts);

/* Returns NULL if the data is damaged. A point cloud has no indices. */
struct draco_geometry *draco_decode(const uint8_t *data, size_t size, struct draco_counts *counts);

/* Accepts NULL. */
void draco_destroy(struct draco_geometry *geometry);

void draco_read_indices(const struct draco_geometry *geometry, uint32_t *indices);

/* Writes `components` floats for each vertex. Fails if there is no such attribute. */
bool draco_read_attribute(struct draco_geometry *geometry, size_t id, int components,
                          bool normalized, float *values);

#ifdef __cplusplus
}
#endif
