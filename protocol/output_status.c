#include "protocol/output_status.h"

#include "protocol/formats.h"

static cJSON *viewer_hints(enum channel channel)
{
    static const char *const looks[] = {
        [LOOK_BYTES] = "bytes",
        [LOOK_LIGHT] = "light",
        [LOOK_FRACTION] = "fraction",
        [LOOK_DIRECTION] = "direction",
        [LOOK_REPEATING] = "repeating",
        [LOOK_LOW_BRIGHT] = "low_bright",
        [LOOK_HIGH_BRIGHT] = "high_bright",
        [LOOK_FALSE_COLOR] = "false_color",
        [LOOK_RAMP] = "ramp",
        [LOOK_MOTION] = "motion",
    };
    const struct channel_row *row = &channel_rows[channel];
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "look", looks[row->look]);
    cJSON_AddStringToObject(json, "letters", row->letters ? row->letters : "");
    if (row->rank)
        cJSON_AddNumberToObject(json, "rank", row->rank);
    if (channel_is_lit(channel))
        cJSON_AddTrueToObject(json, "lit");
    if (row->inspected)
        cJSON_AddTrueToObject(json, "inspected");
    if (row->from_zero)
        cJSON_AddTrueToObject(json, "from_zero");
    if (row->source == SOURCE_TRACED ||
        row->needs & (NEEDS_EMISSION | NEEDS_SSAO | NEEDS_UVS | NEEDS_TRUTH))
        cJSON_AddTrueToObject(json, "costly");
    if (row->needs & NEEDS_SSAO)
        cJSON_AddStringToObject(json, "setting", "ssao");
    return json;
}

cJSON *channels_describe(void)
{
    cJSON *channels = cJSON_CreateObject();
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        const struct channel_row *row = &channel_rows[channel];
        cJSON *json = cJSON_AddObjectToObject(channels, row->name);
        cJSON_AddStringToObject(json, "meaning", row->doc);
        cJSON *formats = cJSON_AddArrayToObject(json, "formats");
        for (enum format format = 0; format < FORMAT_COUNT; format++)
            if (format_takes(format, channel))
                cJSON_AddItemToArray(formats, cJSON_CreateString(format_names[format]));
        if (row->has_space)
            cJSON_AddStringToObject(json, "space", space_names[row->space]);
        cJSON_AddItemToObject(json, "viewer", viewer_hints(channel));
    }
    return channels;
}

cJSON *formats_describe(void)
{
    cJSON *formats = cJSON_CreateObject();
    for (const struct format_row *row = format_rows; row < format_rows + FORMAT_COUNT; row++) {
        cJSON *json = cJSON_AddObjectToObject(formats, row->name);
        cJSON_AddStringToObject(json, "title", row->title);
        cJSON_AddStringToObject(json, "suffix", row->suffix);
        cJSON_AddStringToObject(json, "media_type", row->media_type);
        cJSON_AddBoolToObject(json, "picture", row->content == CONTENT_PICTURE);
    }
    return formats;
}
