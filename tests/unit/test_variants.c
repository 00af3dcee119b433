/* Which variants share a general shader. */
#include "base/memory.h"
#include "renderer/plan/variants.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A call for each mix of these bits. */
enum { MAP_BITS = 5, CUT_OUT = 1 << MAP_BITS, RELIEF = 2 * CUT_OUT, COLORED = 2 * RELIEF };
static struct mesh_call calls[2 * COLORED];
static struct arena arena;

static const struct general_variant *generals_for_first(size_t count)
{
    for (size_t mix = 0; mix < count; mix++) {
        struct mesh_variant *variant = &calls[mix].variant;
        for (int slot = 0; slot < MAP_BITS; slot++)
            variant->maps[slot] = mix >> slot & 1;
        variant->alpha_test = mix & CUT_OUT;
        variant->maps[MAP_HEIGHT] = mix & RELIEF;
        variant->vertex_colors = mix & COLORED;
    }
    struct mesh_list list = {.use.purpose = MESHES_GBUFFER, .calls = calls, .count = count};
    struct step again = {.meshes = &list}, first = {.meshes = &list, .next = &again};
    return general_variants_for(&first, &arena);
}

static void twelve_variants_with_maps_keep_their_own_shaders(void **state)
{
    (void)state;
    assert_null(generals_for_first(1 + 12));
    assert_non_null(generals_for_first(1 + 13));
    arena_release(&arena);
}

static void only_cut_outs_and_relief_keep_general_shaders_apart(void **state)
{
    (void)state;
    const struct general_variant *list = generals_for_first(COUNT_OF(calls));
    int count = 0;
    for (const struct general_variant *general = list; general; general = general->next)
        count++;
    assert_int_equal(count, 4);
    for (size_t mix = 0; mix < COUNT_OF(calls); mix++) {
        const struct mesh_variant *own = &calls[mix].variant;
        const struct mesh_variant *drawn = variant_drawn(list, MESHES_GBUFFER, own);
        assert_int_equal(drawn->general, mix % CUT_OUT || own->maps[MAP_HEIGHT]);
        assert_int_equal(drawn->alpha_test, own->alpha_test);
        assert_int_equal(drawn->maps[MAP_HEIGHT], own->maps[MAP_HEIGHT]);
        assert_ptr_equal(variant_drawn(list, MESHES_FORWARD, own), own);
    }
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twelve_variants_with_maps_keep_their_own_shaders),
        cmocka_unit_test(only_cut_outs_and_relief_keep_general_shaders_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
