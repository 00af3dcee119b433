#include "protocol/material_table.h"

const struct material_map_row material_map_rows[MAP_COUNT] = {
    [MAP_COLOR] = {"COLOR_MAP"},       [MAP_METALLIC_ROUGHNESS] = {"ROUGHNESS_MAP"},
    [MAP_NORMAL] = {"NORMAL_MAP"},     [MAP_OCCLUSION] = {"OCCLUSION_MAP"},
    [MAP_EMISSION] = {"EMISSION_MAP"}, [MAP_OPACITY] = {"OPACITY_MAP"},
    [MAP_HEIGHT] = {"RELIEF"},
};
