#include "renderer/assets/models/gltf/draco_shim.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

struct draco_geometry {
    std::unique_ptr<draco::PointCloud> points;
    const draco::Mesh *mesh; // the same object, if it has faces
};

// Reads as far as the counts, by the Draco bitstream specification, version 2.2.
static bool read_counts(draco::DecoderBuffer *buffer, draco_counts *counts)
{
    draco::DracoHeader header;
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(buffer, &header).ok() ||
        ((header.flags & METADATA_FLAG_MASK) &&
         !draco::MetadataDecoder().DecodeGeometryMetadata(buffer, &metadata)))
        return false;
    uint32_t vertices = 0, faces = 0;
    uint8_t traversal = 0;
    bool ok = false;
    if (header.encoder_type == draco::POINT_CLOUD)
        ok = buffer->Decode(&vertices);
    else if (header.version_major != 2 || header.version_minor != 2)
        ok = false; // the only version that KHR_draco_mesh_compression allows
    else if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
        ok = draco::DecodeVarint(&faces, buffer) && draco::DecodeVarint(&vertices, buffer);
    else
        ok = buffer->Decode(&traversal) && draco::DecodeVarint(&vertices, buffer) &&
             draco::DecodeVarint(&faces, buffer);
    *counts = {vertices, 3 * size_t{faces}};
    return ok;
}

bool draco_measure(const uint8_t *data, size_t size, draco_counts *counts)
{
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    try {
        return read_counts(&buffer, counts);
    } catch (const std::exception &) {
        return false;
    }
}

draco_geometry *draco_decode(const uint8_t *data, size_t size, draco_counts *counts)
{
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    try {
        auto result = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
        if (!result.ok())
            return nullptr;
        auto *geometry = new draco_geometry{std::move(result).value(), nullptr};
        geometry->mesh = dynamic_cast<const draco::Mesh *>(geometry->points.get());
        *counts = {geometry->points->num_points(),
                   geometry->mesh ? 3 * size_t{geometry->mesh->num_faces()} : 0};
        return geometry;
    } catch (const std::exception &) { // a damaged count that no allocation can meet
        return nullptr;
    }
}

void draco_destroy(draco_geometry *geometry)
{
    delete geometry;
}

void draco_read_indices(const draco_geometry *geometry, uint32_t *indices)
{
    for (draco::FaceIndex i(0); geometry->mesh && i < geometry->mesh->num_faces(); ++i)
        for (draco::PointIndex corner : geometry->mesh->face(i))
            *indices++ = corner.value();
}

bool draco_read_attribute(draco_geometry *geometry, size_t id, int components, bool normalized,
                          float *values)
{
    draco::PointCloud *points = geometry->points.get();
    int index = id <= UINT32_MAX ? points->GetAttributeIdByUniqueId(id) : -1;
    if (index < 0)
        return false;
    draco::PointAttribute *attribute = points->attribute(index);
    if (attribute->num_components() != components ||
        (!attribute->is_mapping_identity() && attribute->indices_map_size() < points->num_points()))
        return false;
    attribute->set_normalized(normalized); // the glTF accessor decides
    for (draco::PointIndex i(0); i < points->num_points(); ++i, values += components) {
        draco::AttributeValueIndex value = attribute->mapped_index(i);
        if (value.value() >= attribute->size() ||
            !attribute->ConvertValue<float>(value, static_cast<int8_t>(components), values))
            return false;
    }
    return true;
}
