/* An input is a URDF's text, a NUL and the mesh that it calls "data.bin". */
#include "base/path_packages.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes mesh, text = fuzz_split((struct bytes){data, size}, &mesh);
    check_model(text, mesh);
    free(package_name_in(text));
    return 0;
}
