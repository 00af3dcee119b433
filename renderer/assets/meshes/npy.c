#include "renderer/assets/meshes/npy.h"

#include "base/memory.h"
#include "renderer/assets/file_types.h"
#include "renderer/assets/files.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_HEADER = 1 << 16 };

static uint64_t read_unsigned(const uint8_t *data, size_t size, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | data[big_endian ? i : size - 1 - i];
    return value;
}

/* The text after `key` and its colon in the header, which is a Python dictionary; or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    if (!found)
        return "";
    found += strlen(key);
    return found + strspn(found, "'\" :");
}

static bool parse_type(struct npy_array *array, const char *type, struct error *err)
{
    int length = (int)strcspn(type, "'\"");
    bool plain = length == 3 && strchr("<>|=", type[0]) && strchr("fiu", type[1]) &&
                 strchr(type[1] == 'f' ? "248" : "1248", type[2]);
    if (type[0] == '[')
        return FAIL(err, ERROR_BAD_ASSET, "holds records with fields; it must hold plain numbers");
    if (!plain)
        return FAIL(err, ERROR_BAD_ASSET,
                    "has the dtype \"%.*s\"; it must hold whole or real numbers of up to 64 bits",
                    length < 16 ? length : 16, type);
    array->big_endian = type[0] == '>';
    array->kind = type[1];
    array->item_bytes = (size_t)(type[2] - '0');
    return true;
}

static bool parse_shape(struct npy_array *array, const char *text, struct error *err)
{
    bool valid = text[0] == '(';
    array->count = 1;
    text += valid;
    while (valid && isdigit((unsigned char)*(text += strspn(text, ", L")))) {
        if (array->axes == NPY_MOST_AXES)
            return FAIL(err, ERROR_BAD_ASSET, "has more than %d axes", NPY_MOST_AXES);
        char *end = NULL;
        size_t length = array->shape[array->axes++] = strtoull(text, &end, 10);
        valid = !__builtin_mul_overflow(array->count, length, &array->count);
        text = end;
    }
    if (!valid || text[0] != ')')
        return FAIL(err, ERROR_BAD_ASSET, "has no valid shape in its header");
    return true;
}

static bool find_header(struct bytes file, struct bytes *header, struct error *err)
{
    if (file.size < 6 || memcmp(file.data, "\x93NUMPY", 6) != 0) {
        const char *content = file_describe_content(file);
        return FAIL(err, ERROR_BAD_ASSET, "is not a .npy file%s%s", content ? " but " : "",
                    content ? content : "");
    }
    if (file.size < 12)
        return FAIL(err, ERROR_BAD_ASSET, "is cut short in its header");
    int version = file.data[6];
    if (version < 1 || version > 3)
        return FAIL(err, ERROR_BAD_ASSET, "has the unknown .npy version %d", version);
    size_t start = version == 1 ? 10 : 12;
    *header = (struct bytes){file.data + start, read_unsigned(file.data + 8, start - 8, false)};
    if (header->size > file.size - start)
        return FAIL(err, ERROR_BAD_ASSET, "is cut short in its header");
    if (header->size > LONGEST_HEADER)
        return FAIL(err, ERROR_BAD_ASSET, "has a header of more than %d bytes", LONGEST_HEADER);
    return true;
}

bool npy_parse(struct npy_array *array, struct bytes file, struct error *err)
{
    struct bytes header;
    if (!find_header(file, &header, err))
        return false;
    char *text = memory_printf("%.*s", (int)header.size, (const char *)header.data);
    *array = (struct npy_array){
        .data = header.data + header.size,
        .fortran_order = value_of(text, "fortran_order")[0] == 'T',
    };
    bool ok = parse_type(array, value_of(text, "descr"), err) &&
              parse_shape(array, value_of(text, "shape"), err);
    free(text);
    if (!ok)
        return false;
    size_t present = (size_t)(file.data + file.size - array->data) / array->item_bytes;
    if (present < array->count)
        return FAIL(err, ERROR_BAD_ASSET, "is cut short: it holds %zu of its %zu numbers", present,
                    array->count);
    return true;
}

static size_t fortran_place(const struct npy_array *array, size_t index)
{
    size_t place = 0;
    for (int axis = array->axes - 1; axis >= 0; axis--) {
        place = place * array->shape[axis] + index % array->shape[axis];
        index /= array->shape[axis];
    }
    return place;
}

static double half_to_double(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

double npy_value(const struct npy_array *array, size_t index)
{
    size_t size = array->item_bytes;
    size_t place = array->fortran_order ? fortran_place(array, index) : index;
    union {
        uint64_t bits;
        float single;
        double twice;
    } item = {read_unsigned(array->data + place * size, size, array->big_endian)};
    if (array->kind == 'f')
        return size == 2 ? half_to_double(item.bits) : size == 4 ? item.single : item.twice;
    if (array->kind == 'u')
        return (double)item.bits;
    return size == 1   ? (int8_t)item.bits
           : size == 2 ? (int16_t)item.bits
           : size == 4 ? (int32_t)item.bits
                       : (double)(int64_t)item.bits;
}
