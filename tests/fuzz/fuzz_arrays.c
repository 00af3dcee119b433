/* An input is a PLY or a .npy file. */
#include "renderer/assets/meshes/npy.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {data, size};
    struct npy_array array;
    struct error err = {0};
    if (npy_parse(&array, input, &err)) {
        assert(array.count <= size);
        for (size_t i = 0; i < array.count; i++)
            npy_value(&array, i);
    } else {
        check_error(&err);
        check_model(input, input);
    }
    return 0;
}
