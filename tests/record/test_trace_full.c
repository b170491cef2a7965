/* A trace that outgrows its shared memory. */
#include "profile/shared/records.h"
#include "record/qemu/diagnosis.h"
#include "unit.h"

static void a_full_arena_makes_the_profile_partial(void **state G_GNUC_UNUSED)
{
    struct bf_error err;
    struct bf_arena *arena = bf_arena_create(sizeof(struct bf_run_record), &err);
    assert_non_null(arena);
    struct bf_profile *profile = bf_profile_new(NULL);
    bf_diagnose_gaps(arena, profile);
    assert_false(profile->partial);

    /* Nothing is written, so this takes no RAM. The piece that does not fit comes from the heap. */
    void *piece = NULL;
    while (!bf_arena_overflowed(arena))
        piece = bf_arena_alloc(arena, 1 << 20);
    assert_int_equal(bf_arena_ref(arena, piece), 0);
    g_free(piece);
    bf_diagnose_gaps(arena, profile);
    assert_true(profile->partial);
    assert_non_null(bf_warnings_find(profile->warnings, BF_WARNING_TRACE_FULL));
    bf_profile_free(profile);
    bf_arena_detach(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_full_arena_makes_the_profile_partial)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
