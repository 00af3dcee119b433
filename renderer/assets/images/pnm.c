/* Netpbm's PBM, PGM and PPM, as text or binary. stb_image reads only the binary two, and only those
 * with a maximum of 255 rightly. */
#include "renderer/assets/images/codec.h"

#include <ctype.h>
#include <limits.h>

struct reader {
    const uint8_t *next, *end;
    bool is_text, is_bitmap;
    int channels, maximum;
};

static void skip_space(struct reader *reader)
{
    for (bool in_comment = false; reader->next < reader->end; reader->next++) {
        uint8_t c = *reader->next;
        in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
        if (!in_comment && !isspace(c))
            return;
    }
}

/* Of at most `digits` digits; -1 if there is none. */
static int read_number(struct reader *reader, int digits)
{
    skip_space(reader);
    int value = -1;
    for (; digits > 0 && reader->next < reader->end && isdigit(*reader->next); digits--)
        value = (value < 0 ? 0 : 10 * value) + (*reader->next++ - '0');
    return value;
}

enum { MOST_DIGITS = 9 };

static bool read_header(struct reader *reader, struct decoded *out, struct bytes file)
{
    int kind = file.data[1] - '1';
    *reader = (struct reader){file.data + 2, file.data + file.size, .is_text = kind < 3,
                              .is_bitmap = kind % 3 == 0, .channels = kind % 3 == 2 ? 3 : 1};
    out->width = read_number(reader, MOST_DIGITS);
    out->height = read_number(reader, MOST_DIGITS);
    reader->maximum = reader->is_bitmap ? 1 : read_number(reader, MOST_DIGITS);
    return out->width >= 0 && out->height >= 0 && reader->maximum >= 1 &&
           reader->maximum <= UINT16_MAX && reader->next < reader->end && isspace(*reader->next++);
}

/* Exact for a binary file. */
static uint64_t least_bytes(const struct reader *reader, uint64_t width, uint64_t height)
{
    if (reader->is_bitmap && !reader->is_text)
        return (width + 7) / 8 * height;
    return width * height * reader->channels * (!reader->is_text && reader->maximum > 255 ? 2 : 1);
}

/* -1 if a text file has no more. */
static int read_sample(struct reader *reader, int column, int width)
{
    if (reader->is_text)
        return read_number(reader, reader->is_bitmap ? 1 : MOST_DIGITS);
    int value = *reader->next;
    if (reader->is_bitmap) {
        reader->next += column % CHAR_BIT == CHAR_BIT - 1 || column == width - 1;
        return value >> (CHAR_BIT - 1 - column % CHAR_BIT) & 1;
    }
    reader->next++;
    return reader->maximum > 255 ? value << 8 | *reader->next++ : value;
}

static bool read_pixels(struct reader *reader, struct decoded *out)
{
    uint32_t white = out->type == SAMPLES_RGBA16 ? UINT16_MAX : UINT8_MAX;
    uint32_t maximum = reader->maximum, level = 0;
    for (size_t i = 0; i < (size_t)4 * out->width * out->height; i++) {
        int channel = (int)(i % 4);
        if (channel < reader->channels) {
            int value = read_sample(reader, (int)(i / 4 % out->width), out->width);
            if (value < 0 || value > reader->maximum)
                return false;
            level = ((reader->is_bitmap ? !value : value) * white + maximum / 2) / maximum;
        }
        if (out->type == SAMPLES_RGBA16)
            ((uint16_t *)out->pixels)[i] = (uint16_t)(channel == 3 ? white : level);
        else
            ((uint8_t *)out->pixels)[i] = (uint8_t)(channel == 3 ? white : level);
    }
    return true;
}

static bool read_pnm(struct decoded *out, struct bytes file, enum codec_task task,
                     struct error *err)
{
    struct reader reader;
    if (!read_header(&reader, out, file))
        return FAIL(err, ERROR_BAD_ASSET, "the PNM image's header is cut short or damaged");
    if (least_bytes(&reader, out->width, out->height) > (size_t)(reader.end - reader.next))
        return FAIL(err, ERROR_BAD_ASSET, "the PNM image is cut short");
    if (task == CODEC_MEASURE)
        return true;
    bool deep = task == CODEC_DECODE_DEEP && reader.maximum > 255;
    out->type = deep ? SAMPLES_RGBA16 : SAMPLES_RGBA8;
    out->pixels = image_allocate(out->width, out->height, deep ? 8 : 4);
    return read_pixels(&reader, out) ||
           FAIL(err, ERROR_BAD_ASSET, "the PNM image is cut short or damaged");
}

static bool is_pnm(struct bytes file)
{
    return file.size > 2 && file.data[0] == 'P' && file.data[1] >= '1' && file.data[1] <= '6' &&
           isspace(file.data[2]);
}

const struct image_codec pnm_codec = {"PNM", is_pnm, read_pnm};
