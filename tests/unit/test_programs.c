/* Which programs a context keeps. They are linked but never drawn with, which is quick. */
#include "renderer/gl/context.h"
#include "renderer/gl/program.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static struct gl gl;

/* Returns how many of them had to be built. */
static size_t use(int first, int count)
{
    size_t known = gl.program_keys.count;
    for (int number = first; number < first + count; number++) {
        struct defines defines = {0};
        define_number(&defines, "NUMBER", number);
        program_use(&gl, program_get(&gl, "blur.comp", NULL, &defines));
    }
    return gl.program_keys.count - known;
}

static void the_programs_unused_for_longest_go_but_never_the_frames_own(void **state)
{
    (void)state;
    enum { FEW = 4 };
    struct error err = {0};
    assert_true(gl_open(&gl, DEVICE_CPU, 1, &err));
    assert_int_equal(use(0, MOST_PROGRAMS + FEW), MOST_PROGRAMS + FEW);
    programs_trim(&gl);
    assert_int_equal(use(0, FEW), 0);
    assert_int_equal(use(2 * FEW, MOST_PROGRAMS - FEW), 0);
    programs_trim(&gl);
    assert_int_equal(gl.program_keys.count, MOST_PROGRAMS);

    assert_int_equal(use(0, FEW), 0);
    assert_int_equal(use(2 * FEW, MOST_PROGRAMS - FEW), 0);
    assert_int_equal(use(FEW, FEW), FEW);
    assert_true(gl_check(&gl, &err));
    programs_release(&gl); /* the device stays open, since an unloaded driver seems to leak */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_programs_unused_for_longest_go_but_never_the_frames_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
