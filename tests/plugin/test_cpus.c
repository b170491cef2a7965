/* Who has which CPU, on a board whose CPUs 0 and 1 are little and whose 2 and 3 are big. */
#include "unit.h"

#include "plugin/board/cpus.h"

#include <glib.h>
#include <sched.h>

enum { CPUS = 4, QUEUED = -1, MILLISECOND = 1000000 };
static const struct bf_hardware hardware = {
    .cpus = CPUS, .cluster_count = 2, .clusters = {{.first_cpu = 2, .cpus = 2}, {.first_cpu = 0, .cpus = 2}}};
static struct bf_live_board board = {.hardware = &hardware};

static int switch_on(void **state G_GNUC_UNUSED)
{
    board.turns = g_new0(struct bf_turns, 1);
    board.turns->holder = -1;
    for (int cpu = 0; cpu < CPUS; cpu++)
        board.turns->cpus[cpu] = -1;
    return 0;
}

/* However a test has left them, the CPUs and the actors agree. */
static int switch_off(void **state G_GNUC_UNUSED)
{
    unsigned queued = 0, seated = 0, taken = 0;
    for (unsigned i = 0; i < board.turns->count; i++) {
        const struct bf_actor *actor = &board.turns->actors[i];
        queued += actor->state == BF_ACTOR_READY && actor->cpu < 0;
        seated += actor->cpu >= 0;
        assert_true(actor->cpu < 0 || board.turns->cpus[actor->cpu] == (int)i);
    }
    for (int cpu = 0; cpu < CPUS; cpu++)
        taken += board.turns->cpus[cpu] >= 0;
    assert_true(board.turns->queued == queued && taken == seated);
    g_free(board.turns);
    return 0;
}

static struct bf_actor *arrive(uint64_t affinity, int priority)
{
    const unsigned index = board.turns->count++;
    struct bf_actor *actor = &board.turns->actors[index];
    board.turns->living[index] = (uint16_t)index;
    *actor = (struct bf_actor){.state = BF_ACTOR_READY,
                               .cpu = -1,
                               .last_cpu = -1,
                               .affinity = affinity,
                               .policy = priority ? SCHED_FIFO : SCHED_OTHER,
                               .priority = priority};
    bf_cpus_take(&board, actor);
    return actor;
}

static void block(struct bf_actor *actor)
{
    bf_cpus_leave(&board, actor);
    actor->state = BF_ACTOR_BLOCKED;
}

static void big_cpus_fill_first_and_then_the_queue(void **state G_GNUC_UNUSED)
{
    static const int expected[] = {2, 3, 0, 1, QUEUED};
    for (int i = 0; i < 5; i++)
        assert_int_equal(arrive(BF_ANY_CPU, 0)->cpu, expected[i]);
    for (int cpu = 0; cpu < CPUS; cpu++)
        assert_int_equal(bf_cpus_cluster(&hardware, cpu), cpu < 2);
}

static void a_thread_goes_back_to_its_last_cpu(void **state G_GNUC_UNUSED)
{
    struct bf_actor *first = arrive(BF_ANY_CPU, 0), *second = arrive(BF_ANY_CPU, 0);
    block(first);
    block(second);
    second->state = BF_ACTOR_READY;
    bf_cpus_take(&board, second);
    assert_int_equal(second->cpu, 3);
}

static void a_thread_that_leaves_a_big_cpu_is_not_given_the_little_one_that_this_frees(void **state G_GNUC_UNUSED)
{
    struct bf_actor *leaver = arrive(BF_ANY_CPU, 0);
    arrive(BF_ANY_CPU, 0);
    struct bf_actor *mover = arrive(BF_ANY_CPU, 0);
    arrive(1 << 1, 0);
    arrive(1 << 1, 0);
    block(leaver);
    assert_true(leaver->cpu < 0 && mover->cpu == 2 && board.turns->cpus[0] < 0);
}

static void a_pinned_thread_queues_beside_free_cpus_and_starts_when_its_own_is_left(void **state G_GNUC_UNUSED)
{
    struct bf_actor *first = arrive(1 << 1, 0), *second = arrive(1 << 1, 0);
    assert_true(first->cpu == 1 && second->cpu == QUEUED);
    block(arrive(BF_ANY_CPU, 0));
    assert_true(first->cpu == 1 && second->cpu == QUEUED);
    first->time = 777;
    block(first);
    assert_true(second->cpu == 1 && second->time == 777);
}

static void a_big_cpu_that_is_left_draws_a_thread_from_a_little_one(void **state G_GNUC_UNUSED)
{
    struct bf_actor *big = arrive(BF_ANY_CPU, 0);
    arrive(BF_ANY_CPU, 0);
    struct bf_actor *little = arrive(BF_ANY_CPU, 0), *pinned = arrive(1 << 1, 0), *queued = arrive(1 << 0, 0);
    block(big);
    assert_true(little->cpu == 2 && pinned->cpu == 1 && queued->cpu == 0);
}

static void a_higher_priority_displaces_the_lowest(void **state G_GNUC_UNUSED)
{
    struct bf_actor *actors[CPUS];
    static const int priorities[CPUS] = {30, 20, 10, 40};
    for (int i = 0; i < CPUS; i++)
        actors[i] = arrive(BF_ANY_CPU, priorities[i]);
    assert_int_equal(arrive(BF_ANY_CPU, 10)->cpu, QUEUED);
    assert_int_equal(arrive(BF_ANY_CPU, 35)->cpu, 0);
    assert_int_equal(actors[2]->cpu, QUEUED);
}

static void the_queue_goes_by_priority_and_then_by_arrival(void **state G_GNUC_UNUSED)
{
    struct bf_actor *first = arrive(1, 99), *ordinary = arrive(1, 0), *early = arrive(1, 5), *late = arrive(1, 5);
    struct bf_actor *order[] = {first, arrive(1, 6), early, late, ordinary};
    block(arrive(1, 7));
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        assert_int_equal(order[i]->cpu, 0);
        block(order[i]);
    }
}

static void equals_take_turns_by_slices(void **state G_GNUC_UNUSED)
{
    struct bf_actor *first = arrive(1, 0);
    assert_int_equal(bf_cpus_slice_end(board.turns, first), BF_NEVER);
    struct bf_actor *second = arrive(1, 0);
    const int64_t slice = bf_cpus_slice_end(board.turns, first);
    assert_in_range(slice, 1, MILLISECOND);
    first->time = slice - 1;
    bf_cpus_share(&board, first);
    assert_int_equal(first->cpu, 0);
    first->time = slice;
    bf_cpus_share(&board, first);
    assert_true(first->cpu == QUEUED && second->cpu == 0 && second->time == slice);
    assert_int_equal(bf_cpus_slice_end(board.turns, second), 2 * slice);
}

static void first_in_first_out_gives_way_only_by_yielding_to_an_equal(void **state G_GNUC_UNUSED)
{
    struct bf_actor *first = arrive(1, 5), *ordinary = arrive(1, 0);
    bf_cpus_yield(&board, first);
    struct bf_actor *equal = arrive(1, 5);
    first->time = 1000LL * MILLISECOND;
    bf_cpus_share(&board, first);
    assert_int_equal(first->cpu, 0);
    bf_cpus_yield(&board, first);
    assert_true(first->cpu == QUEUED && equal->cpu == 0 && ordinary->cpu == QUEUED && board.turns->attention);
}

static void a_spinner_gives_way_at_once_unless_it_has_the_turn(void **state G_GNUC_UNUSED)
{
    struct bf_actor *spinner = arrive(1, 0), *holder = arrive(2, 0);
    spinner->spinning = holder->spinning = true;
    spinner->time = 999;
    board.turns->holder = 1;
    const struct bf_actor *worker = arrive(1, 0);
    assert_true(worker->cpu == 0 && worker->time == 0 && spinner->cpu == QUEUED);
    assert_int_equal(arrive(2, 50)->cpu, QUEUED);
}

int main(void)
{
#define TEST(function) cmocka_unit_test_setup_teardown(function, switch_on, switch_off)
    const struct CMUnitTest tests[] = {
        TEST(big_cpus_fill_first_and_then_the_queue),
        TEST(a_thread_goes_back_to_its_last_cpu),
        TEST(a_pinned_thread_queues_beside_free_cpus_and_starts_when_its_own_is_left),
        TEST(a_big_cpu_that_is_left_draws_a_thread_from_a_little_one),
        TEST(a_thread_that_leaves_a_big_cpu_is_not_given_the_little_one_that_this_frees),
        TEST(a_higher_priority_displaces_the_lowest),
        TEST(the_queue_goes_by_priority_and_then_by_arrival),
        TEST(equals_take_turns_by_slices),
        TEST(first_in_first_out_gives_way_only_by_yielding_to_an_equal),
        TEST(a_spinner_gives_way_at_once_unless_it_has_the_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
