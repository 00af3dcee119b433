/* An input is a GLB file, or a glTF file's text, a NUL and its buffer. */
#include "renderer/assets/models/content.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {data, size}, buffer, text = fuzz_split(input, &buffer);
    check_model(bytes_start_with(input, "glTF") ? input : text, buffer);
    return 0;
}
