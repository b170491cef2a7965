#include "diag/warnings.h"
#include "profile/checksum.h"
#include "profile/file.h"
#include "profile/format.h"
#include "profile/image.h"
#include "profile/migrate.h"
#include "profile/tally.h"
#include "unit.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void add_window(struct bf_trace *trace, GRand *random, unsigned steps)
{
    struct bf_window *window = bf_trace_add_window(trace);
    *window = (struct bf_window){1, trace->windows->len, 0.5 + trace->windows->len, window->steps, window->accesses};
    for (unsigned i = 0; i < steps; i++) {
        struct bf_step step;
        memset(&step, 0, sizeof step);
        step.block = g_rand_int_range(random, 0, trace->blocks->len);
        step.accesses = i % 3;
        step.outcome = g_rand_int(random);
        step.code_distance = g_rand_int(random);
        step.code_lines = g_rand_int(random);
        g_array_append_val(window->steps, step);
        for (unsigned own = 0; own < step.accesses; own++) {
            struct bf_access access;
            memset(&access, 0, sizeof access);
            access.address = g_rand_int(random);
            access.instruction = own;
            access.bytes = 1 + i % 64;
            access.flags = i % 8;
            access.line_distance = g_rand_int(random);
            access.page_distance = g_rand_int(random);
            g_array_append_val(window->accesses, access);
        }
    }
}

/* Static, so that its padding is zero. */
static const struct bf_stretch sample_stretch = {1,
                                                 BF_LINK_SPIN,
                                                 BF_STRETCH_RESTS,
                                                 99,
                                                 9,
                                                 1ULL << 63,
                                                 1ULL << 40,
                                                 {10, 11},
                                                 12,
                                                 13,
                                                 14,
                                                 15,
                                                 16,
                                                 {[0] = 37, [BF_OPERATION_COUNT - 1] = 38},
                                                 17,
                                                 18,
                                                 25,
                                                 26,
                                                 27,
                                                 28,
                                                 29,
                                                 30,
                                                 31,
                                                 32,
                                                 33,
                                                 34,
                                                 35,
                                                 36,
                                                 19,
                                                 20,
                                                 21,
                                                 22,
                                                 23,
                                                 0.1,
                                                 0.05,
                                                 0.2,
                                                 0.3,
                                                 0.4,
                                                 24};

static struct bf_profile *sample(void)
{
    struct bf_profile *profile = bf_profile_new((char *[]){"./a b", "", "'\xff\n", NULL});
    profile->methods = 1U << BF_METHOD_COUNTERS | 1U << BF_METHOD_TRACE;
    profile->isa = BF_ISA_ARM;
    profile->partial = true;
    profile->figures[BF_FIGURE_CPU_SECONDS] = 0.1;
    profile->figures[BF_FIGURE_EXIT_STATUS] = 0;
    profile->mix[BF_MIX_SIMD] = 7;
    profile->host.mhz = 2400;
    profile->host.work_seconds[BF_WORK_FLOAT] = 0.25;
    g_strlcpy(profile->host.cpu, "A CPU", sizeof profile->host.cpu);
    bf_warn(profile->warnings, BF_WARNING_UNKNOWN_INSTRUCTIONS, "17", "290");

    struct bf_trace *trace = profile->trace = bf_trace_new();
    trace->features = BF_FEATURE(FMA);
    g_ptr_array_add(trace->modules, g_strdup("/lib/a.so"));
    bf_trace_add_block(trace, &(struct bf_code){BF_ISA_ARM, true, 4, (const uint8_t *)"abcd"}, 0, 0x1000);
    bf_trace_add_block(trace, &(struct bf_code){BF_ISA_X86_64, false, 3, (const uint8_t *)"efg"}, BF_NONE, UINT64_MAX);
    for (unsigned i = 0; i < 2; i++) {
        struct bf_thread *thread = bf_trace_add_thread(trace);
        *thread = (struct bf_thread){
            i, 1ULL << 40, 3, 4, 5, 6, .cut_off = i, .counts = thread->counts, .stretches = thread->stretches};
        g_array_append_vals(thread->counts, &(struct bf_block_count){i, 1ULL << 33}, 1);
        g_array_append_vals(thread->stretches, &sample_stretch, 1);
        bf_thread_sum_stretches(thread);
    }
    trace->world = (struct bf_world){"a-board@900", 6, 1e9, BF_ASKED_RAM, true, false, 2.5, 1.5, 30, NAN, 4096, 0.5};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned steps = 0; steps < 60; steps += 20)
        add_window(trace, random, steps);
    return profile;
}

static GBytes *contents(const char *path)
{
    char *bytes;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

static void write_sample(const char *path)
{
    struct bf_error err;
    struct bf_profile *profile = sample();
    if (bf_profile_check_writable(path, &err) < 0 || bf_profile_write(profile, path, &err) < 0)
        fail_msg("%s", err.message);
    bf_profile_free(profile);
}

static struct bf_profile *must_read(const char *path)
{
    struct bf_error err;
    struct bf_profile *profile = bf_profile_read(path, &err);
    if (!profile)
        fail_msg("%s", err.message);
    return profile;
}

static void assert_refused(const char *path, const char *cause)
{
    struct bf_error err;
    assert_null(bf_profile_read(path, &err));
    if (!strstr(err.message, cause) || !strstr(err.message, "; "))
        fail_msg("wanted '%s' and a fix in: %s", cause, err.message);
}

static void write_altered(const char *path, const char *sql)
{
    unlink(path);
    write_sample(path);
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
    size_t size;
    g_autofree uint8_t *image = g_bytes_unref_to_data(contents(path), &size);
    bf_checksum_seal(image, size);
    assert_true(g_file_set_contents_full(path, (char *)image, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* Removes the files of the current folder, and counts them. */
static unsigned empty_folder(void)
{
    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    unsigned count = 0;
    for (const char *name; (name = g_dir_read_name(folder)); count++)
        g_remove(name);
    return count;
}

static int enter_folder(void **state)
{
    *state = g_dir_make_tmp("boardfit-test-XXXXXX", NULL);
    return chdir(*state);
}

static int leave_folder(void **state)
{
    g_autofree char *folder = *state;
    empty_folder();
    return chdir("/") || rmdir(folder);
}

static void assert_same_elements(GArray *actual, GArray *expected)
{
    assert_int_equal(actual->len, expected->len);
    assert_memory_equal(actual->data, expected->data, actual->len * g_array_get_element_size(actual));
}

static void a_profile_comes_back_whole(void **state G_GNUC_UNUSED)
{
    write_sample("a.bfp");
    struct bf_profile *read = must_read("a.bfp"), *written = sample();
    assert_true(g_strv_equal((const char **)read->command, (const char **)written->command));
    assert_true(read->methods == written->methods && read->isa == BF_ISA_ARM && read->partial && !read->counts_kernel);
    assert_memory_equal(read->figures, written->figures, sizeof read->figures);
    assert_memory_equal(read->mix, written->mix, sizeof read->mix);
    assert_memory_equal(&read->host, &written->host, sizeof read->host);
    assert_true(read->warnings->len == 1 && bf_warning_equal(read->warnings->pdata[0], written->warnings->pdata[0]));

    const struct bf_trace *trace = read->trace;
    assert_int_equal(trace->features, BF_FEATURE(FMA));
    assert_string_equal(trace->modules->pdata[0], "/lib/a.so");
    const struct bf_block *block = &g_array_index(trace->blocks, struct bf_block, 1);
    assert_true(block[-1].code.thumb && block->code.isa == BF_ISA_X86_64 && block->code.size == 3);
    assert_true(block->module == BF_NONE && block->offset == UINT64_MAX);
    assert_memory_equal(block->code.bytes, "efg", 3);
    const struct bf_thread *thread = &g_array_index(trace->threads, struct bf_thread, 1);
    assert_true(thread->process == 1 && thread->instructions == 1ULL << 40 && thread->system_calls == 3);
    assert_true(thread->kernel_bytes == 4 && thread->page_faults == 5 && thread->spawns == 6);
    const struct bf_block_count *count = &g_array_index(thread->counts, struct bf_block_count, 0);
    assert_true(count->block == 1 && count->executions == 1ULL << 33);
    assert_true(thread->cut_off && !thread[-1].cut_off && thread->stretches->len == 1);
    assert_memory_equal(thread->stretches->data, &sample_stretch, sizeof sample_stretch);
    const struct bf_world *world = &trace->world;
    assert_string_equal(world->board, "a-board@900");
    assert_true(world->cpus == 6 && world->ram_bytes == 1e9 && world->asked == BF_ASKED_RAM);
    assert_true(world->has_board_clock && !world->has_time_limit && world->seconds == 2.5);
    assert_true(world->idle_seconds == 1.5 && world->clock_readings == 30 && isnan(world->missed_ticks));
    assert_int_equal(trace->windows->len, 3);
    for (unsigned i = 0; i < 3; i++) {
        const struct bf_window *window = &g_array_index(trace->windows, struct bf_window, i);
        const struct bf_window *original = &g_array_index(written->trace->windows, struct bf_window, i);
        assert_true(window->thread == 1 && window->position == i + 1 && window->weight == i + 1.5);
        assert_same_elements(window->steps, original->steps);
        assert_same_elements(window->accesses, original->accesses);
    }

    struct bf_error err;
    g_autoptr(GBytes) first = contents("a.bfp");
    g_autoptr(GBytes) second = bf_profile_encode(read, "b.bfp", &err);
    assert_true(g_bytes_equal(first, second));
    bf_profile_free(read);
    bf_profile_free(written);
}

static void odd_names_are_just_names(void **state G_GNUC_UNUSED)
{
    g_autofree char *longest = g_strnfill(255, 'n');
    const char *names[] = {":memory:", "file:a.bfp?mode=memory", "-", "a, б'%s.bfp", longest};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        write_sample(names[i]);
        assert_true(g_file_test(names[i], G_FILE_TEST_IS_REGULAR));
        bf_profile_free(must_read(names[i]));
    }
    assert_int_equal(empty_folder(), G_N_ELEMENTS(names));
}

static void links_and_pipes_survive_a_write_and_a_file_becomes_private(void **state G_GNUC_UNUSED)
{
    assert_int_equal(symlink("target.bfp", "link.bfp"), 0);
    write_sample("link.bfp");
    assert_int_equal(chmod("target.bfp", 0664), 0);
    write_sample("link.bfp");
    assert_true(g_file_test("link.bfp", G_FILE_TEST_IS_SYMLINK));
    struct stat status;
    assert_int_equal(stat("target.bfp", &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0600);

    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    write_sample("pipe");
    char bytes[1 << 16];
    assert_int_equal(read(reader, bytes, sizeof bytes), status.st_size);
    close(reader);
}

static void an_unwritable_path_is_found_beforehand(void **state G_GNUC_UNUSED)
{
    assert_int_equal(symlink("loop", "loop"), 0);
    const char *paths[] = {".", "", "missing/a.bfp", "missing/", "loop"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        assert_int_equal(bf_profile_check_writable(paths[i], &(struct bf_error){""}), -1);
    assert_int_equal(bf_profile_check_writable("new.bfp", &(struct bf_error){""}), 0);
    assert_int_equal(empty_folder(), 1);
}

static void a_failed_write_keeps_the_old_file(void **state G_GNUC_UNUSED)
{
    assert_true(g_file_set_contents("a.bfp", "SQL", -1, NULL));
    struct bf_profile *profile = sample();
    profile->partial = false;
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, before.rlim_max});
    int status = bf_profile_write(profile, "a.bfp", &(struct bf_error){""});
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, -1);
    g_autoptr(GBytes) left = contents("a.bfp");
    assert_int_equal(g_bytes_get_size(left), 3);
    assert_int_equal(empty_folder(), 1);
    bf_profile_free(profile);
}

static void other_files_are_refused_by_cause(void **state G_GNUC_UNUSED)
{
    assert_refused("missing.bfp", "No such file");
    assert_refused(".", "directory");
    assert_refused("/dev/zero", "not a boardfit profile");
    assert_true(g_file_set_contents("a.bfp", "1,234 instructions\n", -1, NULL));
    assert_refused("a.bfp", "not a boardfit profile");
    assert_int_equal(truncate("a.bfp", BF_MAX_FILE_BYTES + 1), 0);
    assert_refused("a.bfp", "over 256 MiB");
    unlink("a.bfp");
    write_sample("a.bfp");
    const off_t sizes[] = {8192, 5000, 99, 5};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        assert_int_equal(truncate("a.bfp", sizes[i]), 0);
        assert_refused("a.bfp", "truncated");
    }
    assert_int_equal(truncate("a.bfp", 0), 0);
    assert_refused("a.bfp", "empty");
}

#define COPY_COLUMN(list, to, from)                                                                                    \
    "UPDATE columns SET data = (SELECT data FROM columns WHERE list = '" list "' AND field = '" from "') "             \
    "WHERE list = '" list "' AND field = '" to "'"

static void altered_profiles_are_refused_by_cause(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"PRAGMA application_id = 0", "not a boardfit profile"},
        {"PRAGMA user_version = 3", "upgrade boardfit"},
        {"DROP TABLE mix; CREATE VIEW mix AS SELECT 'load' AS name, 1.0 AS value", "missing or altered"},
        {"CREATE TRIGGER t AFTER INSERT ON mix BEGIN SELECT 1; END", "trigger"},
        {"PRAGMA user_version = 1", "missing or altered"},
        {"DROP TABLE functions", "missing or altered"},
        {"DELETE FROM columns WHERE field = 'sleeps'", "stretches.sleeps"},
        {"DELETE FROM run", "no method"},
        {"INSERT INTO run SELECT * FROM run", "too many rows"},
        {"UPDATE run SET isa = 'mips'", "instruction set"},
        {"UPDATE figures SET value = -1", "out of range"},
        {"UPDATE mix SET value = 9e999", "out of range"},
        {"UPDATE host SET value = 1e-310", "out of range"},
        {"UPDATE host SET value = 'fast'", "host.value"},
        {"UPDATE command SET argument = hex(zeroblob(3000000))", "command.argument"},
        {"DELETE FROM modules", "module is missing"},
        {"UPDATE trace SET blocks = 1 << 40", "over its limit"},
        {"UPDATE threads SET counts = -1", "threads.counts"},
        {"UPDATE threads SET instructions = instructions + 1", "do not add up"},
        {"UPDATE threads SET instructions = 10", "more blocks than instructions"},
        {"UPDATE threads SET counts = 9000000", "over its limit"},
        {"UPDATE threads SET stretches = 2 << 16", "log is too long"},
        {"UPDATE threads SET cut_off = 2", "threads.cut_off"},
        {"UPDATE world SET seconds = -1", "its board is out of range"},
        {"UPDATE world SET cpus = 0", "its board is out of range"},
        {COPY_COLUMN("stretches", "link", "priority"), "unknown link"},
        {COPY_COLUMN("stretches", "covered_seconds", "ticks"), "wait is out of range"},
        {"UPDATE windows SET thread = 2", "outside its thread"},
        {"UPDATE windows SET position = 9 - id", "out of order"},
        {"UPDATE windows SET weight = NULL", "weight"},
        {"UPDATE windows SET steps = 20", "do not add up"},
        {"UPDATE windows SET steps = 0", "steps.block"},
        {"UPDATE windows SET accesses = 1 << 30", "over its limit"},
        {"DELETE FROM columns WHERE field = 'executions'", "counts.executions"},
        {COPY_COLUMN("stretches", "after_instructions", "sleep_seconds"), "work that is missing"},
        {COPY_COLUMN("blocks", "isa", "thumb"), "instruction set"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_altered("a.bfp", cases[i][0]);
        assert_refused("a.bfp", cases[i][1]);
    }
}

static void endless_work_is_a_fault(void **state G_GNUC_UNUSED)
{
    struct bf_profile *profile = sample();
    struct bf_trace *trace = profile->trace;
    static const uint8_t zeroes[BF_MAX_BLOCK_BYTES];
    struct bf_step step = {
        .block = bf_trace_add_block(trace, &(struct bf_code){BF_ISA_X86_64, false, sizeof zeroes, zeroes}, 0, 0)};
    for (int i = 0; i <= BF_MAX_WINDOW_CODE_BYTES / BF_MAX_BLOCK_BYTES; i++) {
        assert_null(bf_format_fault(profile));
        g_array_append_val(g_array_index(trace->windows, struct bf_window, 0).steps, step);
    }
    assert_string_equal(bf_format_fault(profile), "its windows are too long");
    g_array_set_size(g_array_index(trace->threads, struct bf_thread, 0).stretches, 2 * BF_SHORT_LOG);
    assert_string_equal(bf_format_fault(profile), "its log is too long");
    bf_profile_free(profile);
}

static void segments_of_version_1_become_stretches(void **state G_GNUC_UNUSED)
{
    const struct bf_segment segments[] = {
        {BF_NONE, .instructions = 5, .sleep_seconds = 1, .sleeps = 1, .period_seconds = BF_ANCHOR_SECONDS},
        {2, 7, .handoff_instructions = 3, .sleep_seconds = 1, .period_seconds = 3, .sleeps = 8, .outside_seconds = 2},
        {BF_NONE, .arrival_seconds = 4}};
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(struct bf_stretch));
    bf_migrate_segments(segments, G_N_ELEMENTS(segments), stretches);
    const struct bf_stretch *got = (const struct bf_stretch *)stretches->data;
    assert_true(got[0].instructions == 5 && got[0].sleeps == 1 && got[0].period_seconds == 0 && !got[0].flags);
    assert_int_equal(got[1].flags, BF_STRETCH_ANCHORED | BF_STRETCH_MERGED);
    assert_true(got[1].after_thread == 2 && got[1].after_instructions == 7 && got[1].sleeps == 2 && got[1].ticks == 6);
    assert_true(got[2].arrival_seconds == 6 && !got[2].flags);
}

static void many_processes_make_a_small_profile_with_exact_totals(void **state G_GNUC_UNUSED)
{
    enum { BLOCKS = 400, THREADS = 20000 };
    struct bf_profile *profile = sample();
    struct bf_trace *trace = profile->trace;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    while (trace->blocks->len < BLOCKS)
        bf_trace_add_block(trace, &(struct bf_code){BF_ISA_X86_64, false, 1, (const uint8_t *)"\x90"}, BF_NONE, 0);
    double last_block = 0;
    for (unsigned i = 0; i < THREADS; i++) {
        struct bf_thread *thread = bf_trace_add_thread(trace);
        for (uint32_t block = 0; block < BLOCKS; block++) {
            struct bf_block_count count = {block, g_rand_int_range(random, 1, 1000)};
            g_array_append_val(thread->counts, count);
            thread->instructions += count.executions;
            last_block += block == BLOCKS - 1 ? (double)count.executions : 0;
        }
        g_array_append_vals(thread->stretches, &(struct bf_stretch){BF_NONE, .instructions = thread->instructions}, 1);
    }
    assert_int_equal(bf_profile_write(profile, "a.bfp", &(struct bf_error){""}), 0);
    bf_profile_free(profile);
    g_autoptr(GBytes) file = contents("a.bfp");
    assert_in_range(g_bytes_get_size(file), 1, 2000000);
    profile = must_read("a.bfp");
    g_autofree double *executions = bf_trace_block_executions(profile->trace);
    g_autofree struct bf_tally *tallies = bf_trace_tally_threads(profile->trace);
    unsigned pooled = 0;
    for (unsigned i = 0; i < profile->trace->threads->len; i++)
        pooled += isnan(tallies[i].mix[BF_MIX_LOAD]) && tallies[i].instructions > 0;
    assert_true(executions[BLOCKS - 1] == last_block && bf_known(tallies[1].mix[BF_MIX_LOAD]));
    assert_int_equal(pooled, THREADS - (1 << 19) / BLOCKS);
    bf_profile_free(profile);
}

static void additions_of_a_later_release_are_passed_over(void **state G_GNUC_UNUSED)
{
    write_altered("a.bfp", "INSERT INTO figures VALUES ('joules', 3); CREATE TABLE marks (at INTEGER);"
                           "INSERT INTO columns VALUES ('steps', 'colour', x'00')");
    struct bf_profile *profile = must_read("a.bfp");
    assert_true(profile->figures[BF_FIGURE_CPU_SECONDS] == 0.1);
    bf_profile_free(profile);
}

static void random_damage_is_refused_or_harmless(void **state G_GNUC_UNUSED)
{
    unlink("a.bfp");
    write_sample("a.bfp");
    g_autoptr(GBytes) whole = contents("a.bfp");
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    size_t size = g_bytes_get_size(whole);
    unsigned refusals = 0;
    for (int round = 0; round < 1000; round++) {
        uint8_t *bytes = g_memdup2(g_bytes_get_data(whole, NULL), size);
        for (int hits = 1 + round % 8; hits; hits--)
            bytes[g_rand_int_range(random, 0, size)] = g_rand_int(random);
        bf_checksum_seal(bytes, size);
        g_autoptr(GBytes) damaged = g_bytes_new_take(bytes, size);
        struct bf_error err;
        struct bf_profile *profile = bf_profile_decode(damaged, "a.bfp", &err);
        if (profile)
            assert_null(bf_format_fault(profile));
        else
            refusals += g_str_has_prefix(err.message, "a.bfp is ");
        bf_profile_free(profile);
    }
    assert_in_range(refusals, 300, 999);
}

/* Every bit of the header, where the version is, and of the checksum; elsewhere one in every 13th byte. */
static void no_flipped_bit_passes(void **state G_GNUC_UNUSED)
{
    write_sample("a.bfp");
    size_t size;
    g_autofree uint8_t *bytes = g_bytes_unref_to_data(contents("a.bfp"), &size);
    g_autoptr(GBytes) image = g_bytes_new_static(bytes, size);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        size_t byte = bit / 8;
        if (byte >= 100 && (byte < 2016 || byte >= 2048) && bit % 105)
            continue;
        bytes[byte] ^= 1 << bit % 8;
        assert_null(bf_profile_decode(image, "a.bfp", &(struct bf_error){""}));
        bytes[byte] ^= 1 << bit % 8;
    }
    struct bf_profile *mended = bf_profile_decode(image, "a.bfp", &(struct bf_error){""});
    assert_non_null(mended);
    bf_profile_free(mended);
}

int main(void)
{
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_profile_comes_back_whole),
        IN_FOLDER(odd_names_are_just_names),
        IN_FOLDER(links_and_pipes_survive_a_write_and_a_file_becomes_private),
        IN_FOLDER(an_unwritable_path_is_found_beforehand),
        IN_FOLDER(a_failed_write_keeps_the_old_file),
        IN_FOLDER(other_files_are_refused_by_cause),
        IN_FOLDER(altered_profiles_are_refused_by_cause),
        IN_FOLDER(endless_work_is_a_fault),
        IN_FOLDER(segments_of_version_1_become_stretches),
        IN_FOLDER(many_processes_make_a_small_profile_with_exact_totals),
        IN_FOLDER(additions_of_a_later_release_are_passed_over),
        IN_FOLDER(no_flipped_bit_passes),
        IN_FOLDER(random_damage_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
