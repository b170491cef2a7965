/* Forms of report that tests/fixtures/imports lacks, and input that must not be misread. */
#include "import/import.h"
#include "unit.h"

#include <string.h>

#define HEAD "Performance counter stats for './a b':\n"
#define TAIL "2.000000000 seconds time elapsed\n"
#define WIDE "Performance counter stats for 'system wide':\n"

/* `figures` is "name=value ...", with "nan" for unknown. The other two are ids of warnings, or NULL. */
struct example {
    const char *text, *figures, *warns, *never_warns;
};

static double figure_named(const struct bf_profile *profile, const char *name)
{
    for (int figure = 0; figure < BF_FIGURE_COUNT; figure++)
        if (g_str_equal(name, bf_figure_names[figure]))
            return profile->figures[figure];
    for (int kind = 0; kind < BF_MIX_COUNT; kind++)
        if (g_str_equal(name, bf_mix_names[kind]))
            return profile->mix[kind];
    if (g_str_equal(name, "kernel"))
        return profile->counts_kernel;
    if (g_str_equal(name, "partial"))
        return profile->partial;
    assert_string_equal(name, "mhz");
    return profile->host.mhz;
}

static bool warns(const struct bf_profile *profile, const char *id)
{
    assert_true(bf_warning_named(id) >= 0);
    return bf_warnings_find(profile->warnings, bf_warning_named(id));
}

static struct bf_profile *import_text(const char *text)
{
    struct bf_error err;
    struct bf_profile *profile = bf_import_bytes(text, strlen(text), "input", &err);
    if (!profile)
        fail_msg("%s\n%s", text, err.message);
    return profile;
}

static void check_examples(const struct example *examples)
{
    for (const struct example *example = examples; example->text; example++) {
        struct bf_profile *profile = import_text(example->text);
        g_auto(GStrv) words = g_strsplit_set(example->figures, " =", -1);
        for (char **word = words; *word; word += 2) {
            double actual = figure_named(profile, word[0]), expected = g_ascii_strtod(word[1], NULL);
            if (bf_known(expected) ? !(fabs(actual - expected) <= 1e-9 * expected) : bf_known(actual))
                fail_msg("%s\n%s is %.12g, not %s", example->text, word[0], actual, word[1]);
        }
        if ((example->warns && !warns(profile, example->warns)) ||
            (example->never_warns && warns(profile, example->never_warns)))
            fail_msg("%s\nhas the wrong warnings", example->text);
        bf_profile_free(profile);
    }
}

#define CHECK_EXAMPLES(...) check_examples((const struct example[]){__VA_ARGS__, {0}})

static void a_rate_of_misses_gives_the_other_count_of_its_pair(void **state)
{
    (void)state;
#define COUNTED HEAD "900 instructions\n"
    CHECK_EXAMPLES(
        {COUNTED "40 L1-dcache-load-misses # 8,0 % l1d_miss_rate\n" TAIL, "l1d_misses=40 load=500", NULL, NULL},
        {COUNTED "500 L1-dcache-loads # 8.0 % l1d_miss_rate (50.00%)\n" TAIL, "l1d_misses=40 load=500", NULL, NULL},
        {COUNTED "40 L1-dcache-load-misses # 0.0 % l1d_miss_rate\n80 LLC-loads # nan % llc_miss_rate\n" TAIL,
         "load=nan last_level_misses=nan", NULL, NULL},
        {COUNTED "80 LLC-loads # 50.0 % llc_miss_rate\n41 LLC-load-misses\n" TAIL,
         "last_level_misses=41 memory_fills=nan", NULL, NULL},
        {COUNTED "70 longest_lat_cache.miss\n" TAIL, "last_level_misses=70 memory_fills=70", NULL, NULL},
        {"900,,instructions,1000,100.00,,\n80,,LLC-loads,1000,100.00,62.5,%  llc_miss_rate\n", "last_level_misses=50",
         NULL, NULL},
        {"900,,instructions,1000,100,00,,\n80,,LLC-loads,1000,100,00,50,%  llc_miss_rate\n", "last_level_misses=40",
         NULL, NULL},
        {"{\"counter-value\" : \"900.000000\", \"event\" : \"instructions\"}\n{\"counter-value\" : \"80.000000\", "
         "\"event\" : \"LLC-loads\", \"metric-value\" : \"62.5\", \"metric-unit\" : \"%  llc_miss_rate\"}\n",
         "last_level_misses=50", NULL, NULL});
}

static void cgroups_add_up_in_every_form(void **state)
{
    (void)state;
    CHECK_EXAMPLES(
        {"1000.00,msec,cpu-clock,web,1000000000,100.00\n900,,instructions,web,1000,100.00\n"
         "500.00,msec,cpu-clock,db,500000000,100.00\n100,,instructions,db,1000,100.00\n",
         "instructions=1000 cpu_seconds=1.5", "perf-several-cgroups", "perf-system-wide"},
        {"{\"counter-value\" : \"900.000000\", \"event\" : \"instructions\", \"cgroup\" : \"web\"}\n",
         "instructions=900", "perf-cgroup", "perf-several-cgroups"},
        {WIDE "900 instructions web\n800 cycles\n" TAIL, "instructions=900", "perf-system-wide", "perf-cgroup"});
}

static void the_peak_of_time_l_is_kept_only_where_it_is_in_bytes(void **state)
{
    (void)state;
#define BSD "3.00 real 2.00 user 1.00 sys\n"
    CHECK_EXAMPLES(
        {BSD "4096 Maximum Resident Set Size\n900 Instructions Retired\n", "peak_rss_bytes=4096 instructions=900", NULL,
         NULL},
        {BSD "40000 maximum resident set size\n9990 page reclaims\n10 page faults\n",
         "peak_rss_bytes=nan page_faults=10000", NULL, "macos-counts"},
        {BSD "40960000 maximum resident set size\n9990 page reclaims\n", "peak_rss_bytes=40960000", NULL, NULL},
        {BSD "4096 maximum resident set size\n0 instructions retired\n0 cycles elapsed\n8192 peak memory footprint\n",
         "peak_rss_bytes=8192 instructions=nan cycles=nan cpu_seconds=3", NULL, NULL});
}

static void hyperfine_2_in_other_forms(void **state)
{
    (void)state;
    CHECK_EXAMPLES(
        {"Benchmark 2: ./a (1 run)\n Value\n Wall Time 1.5 min +3.0%\n CPU time 80.000 s -1.0%\n Memory 2.0 GB 0.0%\n"
         " Instructions 1234.0 N/A\n",
         "elapsed_seconds=90 cpu_seconds=80 peak_rss_bytes=2e9 instructions=1234", NULL, NULL},
        {"{\"results\":[{\"command\":\"a\",\"measurements\":[{\"exit_code\":0},{\"exit_code\":3}],"
         "\"summary\":{\"time_cpu\":{\"mean\":2},\"instructions\":{\"mean\":5e12}}}]}",
         "cpu_seconds=2 exit_status=3 instructions=5e12", "import-command-failed", NULL});
}

static void events_become_figures_and_the_mix(void **state)
{
    (void)state;
    CHECK_EXAMPLES(
        {HEAD "2000.00 msec task-clock:u\n3,000,000,000 cycles:u\n900 instructions:u\n80 branches:u\n"
              "300 L1-dcache-loads:u\n100 L1-dcache-stores:u\n30 L1-dcache-load-misses:u\n3 LLC-load-misses:u\n"
              "7 page-faults:u\n" TAIL "1.500000000 seconds user\n0.500000000 seconds sys\n",
         "load=300 store=100 branch=80 float=nan l1d_misses=30 last_level_misses=3 page_faults=7 user_seconds=1.5 "
         "system_seconds=0.5 mhz=2000 kernel=0 exit_status=nan threads=nan",
         "perf-user-only", "import-several-reports"},
        {HEAD "800 inst_retired\n1000 inst_spec\n300 ld_spec\n100 ST_SPEC\n50 raw-ase-spec\n200 pc_write_spec\n"
              "9 cache-misses\n" TAIL,
         "instructions=800 load=240 store=80 simd=40 branch=160 branches=nan l1d_misses=9 kernel=1",
         "perf-64-bit-assumed", "perf-speculative-events"},
        {HEAD "800 inst_retired\n300 ld_spec\n" TAIL, "load=300", "perf-speculative-events", NULL},
        {HEAD "900 instructions\n9 cache-misses\n10 fp_arith_inst_retired.scalar_single\n"
              "20 fp_arith_inst_retired.scalar_double\n" TAIL,
         "float=30 l1d_misses=nan last_level_misses=nan", NULL, NULL},
        {HEAD "900 instructions\n600 instructions:u\n300 instructions:k\n5 arm_dsu_0/cycles/\n6 ref-cycles\n"
              "7 cpu/cycles,cmask=1/\n8 cycles:G\n" TAIL,
         "instructions=900 cycles=nan kernel=1", NULL, "perf-user-only"},
        {HEAD "900 instructions\n900 inst_retired\n905 instructions\n" TAIL, "instructions=900", NULL,
         "import-several-reports"},
        {HEAD "1.00 msec task-clock\n300 instructions:k\n" TAIL, "instructions=nan", "perf-kernel-only", NULL},
        {HEAD "1.00 msec task-clock\n300 r08\n" TAIL, "instructions=nan", "perf-raw-events", NULL},
        {"70000000,ns,user_time,70000000,100.00\n<not counted>,ns,system_time,0,100.00\n", "cpu_seconds=0.07", NULL,
         "perf-not-counted"},
        {HEAD "1500.00 msec cpu-clock\n" TAIL, "cpu_seconds=1.5", NULL, "perf-system-wide"});
}

static void rows_combine_over_core_types_places_and_intervals(void **state)
{
    (void)state;
    CHECK_EXAMPLES(
        {HEAD "100 inst_retired [armv8_cortex_a53] (25.00%)\n500 inst_retired [armv8_cortex_a72] (75.00%)\n" TAIL,
         "instructions=400", "perf-hybrid-cores", "perf-multiplexed"},
        {HEAD "100 cpu_atom/instructions:u/\n# 0.2 stalls (25.00%)\n500 cpu_core/instructions:u/ (75.00%)\n" TAIL,
         "instructions=400 kernel=0", NULL, NULL},
        {HEAD "100 cpu_atom/instructions/\n500 cpu_core/instructions/\n" TAIL, "instructions=300",
         "perf-shares-overlap", NULL},
        {WIDE "100 cpu_atom/instructions/\n500 cpu_core/instructions/\n" TAIL, "instructions=600", NULL,
         "perf-shares-overlap"},
        {"100,,cpu_atom/instructions/,8,100.00\n500,,cpu_core/instructions/,4,100.00\n8.00,msec,cpu-clock,8,100.00\n",
         "instructions=600 cpu_seconds=nan", "perf-system-wide", NULL},
        {"100,,cpu_atom/instructions/,\"1,000,000\",25\n500,,cpu_core/instructions/,3000000.0,75\n", "instructions=400",
         NULL, NULL},
        {"100;;cpu_atom/instructions/;1 000 000;25,00\n500;;cpu_core/instructions/;3.000.000;75,00\n",
         "instructions=400", NULL, NULL},
        {"a-1,5000,ns,duration_time,5000,100.00\na-2,5000,ns,duration_time,5000,100.00\na-1,7,,instructions,1,100.00\n",
         "elapsed_seconds=5e-6", NULL, "import-several-reports"},
        /* The first interval is all on one type, and the second is shared equally. */
        {"1.000000000 <not counted> cpu_atom/instructions/ (0.00%)\n1.000000000 700 cpu_core/instructions/\n"
         "2.000000000 100 cpu_atom/instructions/ (50.00%)\n2.000000000 300 cpu_core/instructions/ (50.00%)\n",
         "instructions=900 elapsed_seconds=2", NULL, "perf-not-counted"},
        {WIDE "S0-D0-C0 2 100 200 instructions\nS0-D0-C1 2 300 400 instructions\n" TAIL, "instructions=400600", NULL,
         NULL},
        {"S0,2,100,,instructions,5,100.00\nS1,2,200,,instructions,5,100.00\n", "instructions=300", "perf-system-wide",
         NULL},
        {WIDE "100 instructions web\n200 instructions /db\n" TAIL, "instructions=300", NULL, NULL},
        {"Performance counter stats for process id '7':\nmy app-7 100 instructions\n7z-8 200 instructions\n" TAIL,
         "instructions=300", "perf-attached", "perf-system-wide"},
        {"1.000000000 100 instructions\n48,000 instructions\n1.500000000 200 instructions\n" HEAD
         "300 instructions\n" TAIL "0.000000000 seconds user\n0.000000000 seconds sys\n",
         "instructions=300 cpu_seconds=nan user_seconds=nan", NULL, "import-several-reports"},
        {"1.000000000,100,,instructions,5,100.00\n1.500000000,200,,instructions,5,100.00\n"
         "300,,instructions,10,100.00\n",
         "instructions=300 elapsed_seconds=1.5", NULL, "import-several-reports"},
        {"1.000000000 100 instructions\n2.000000000 100 instructions\n1.000000000 7 instructions\n", "instructions=7",
         "import-several-reports", NULL},
        {"7.000000000 1 instructions\n8.000000000 1 instructions\n9.000000000 1 instructions\n", "partial=1",
         "import-truncated", NULL},
        {"{\"interval\" : 1.000000000, \"cpu\" : \"0\", \"counter-value\" : \"5.000000\", \"event\" : "
         "\"instructions\"}\n"
         "{\"interval\" : 1.000000000, \"cpu\" : \"1\", \"counter-value\" : \"6.000000\", \"event\" : "
         "\"instructions\"}\n",
         "instructions=11 elapsed_seconds=1", "perf-system-wide", NULL},
        {"Performance counter statistics:\n# cpu count event_name # count / runtime\n0 100 instructions # 1 /sec\n"
         "1 200 instructions # 1 /sec\nTotal test time: 1.000000 seconds.\n",
         "instructions=300", NULL, NULL},
        {"Performance counter statistics,\n300,instructions,1.2,G/sec,(75%),\n500.000000(ms),task-clock,0.5,cpus "
         "used,\n"
         "Total test time,1.000000,seconds,\n",
         "instructions=400 cpu_seconds=0.5 elapsed_seconds=1", NULL, NULL});
}

static void separators_units_and_margins_change_nothing(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "1500.00\tmsec\ttask-clock\t1500000000\t100.00\n1234567\t\tinstructions\t1500000000\t100.00\n",
        "1500.00|msec|task-clock|1500000000|100.00\n1234567||instructions|1500000000|100.00\n",
        "1500.00:msec:task-clock:u:1500000000:100.00\n1234567::instructions:u:1500000000:100.00\n",
        "1500.000000,task-clock\n1234567,instructions\n",
        "1500,00,msec,task-clock,0,34%,1500000000,100,00\n1234567,,instructions,0,10%,1500000000,100,00\n",
        "\"1500\",\"msec\",\"task-clock\",\"1500000000\",\"100\"\n\"1,234,567\",\"\",\"instructions\",\"1\",\"100\"\n",
        "1.500E+03,msec,task-clock,1.500E+09,100\n1.234567E+06,,instructions,1.500E+09,100\n",
        "1500.0,msec,task-clock,1500000000,100.0,,\n1234567.0,,instructions,1500000000,100.0,,\n",
        "{\"counter-value\":\"1500000000.000000\",\"unit\":\"\",\"event\":\"task-clock\"}\n"
        "{\"event\":\"instructions\",\"counter-value\":1234567}\n",
        /* As perf prints them: with a decimal comma, nan, a comma before the brace, and no brace. */
        "{\"counter-value\" : \"1500,000000\", \"unit\" : \"msec\", \"event\" : \"task-clock\", \"metric-value\" : "
        "-nan, }\n"
        "{\"counter-value\" : \"1234567,000000\", \"event\" : \"instructions\", \"pcnt-running\" : 100,00, \n",
        "1500,00;msec;\"task-clock\";1500000000;100,00\n\"1.234.567\";;instructions;1500000000;100,00\n",
        HEAD "1,500 msec task-clock # 0.750 CPUs utilized\n1,234,567 instructions\n" TAIL,
        HEAD "1500.000 msec task-clock # 0.750 CPUs utilized\n1234567 instructions\n" TAIL,
        HEAD "1.500.000.000 msec task-clock # 0,750 CPUs utilized\n1.234.567 instructions\n" TAIL,
        HEAD "1\xA0"
             "500,00 msec task-clock\r1\xA0"
             "234\xA0"
             "567 instructions\r" TAIL,
        "\xEF\xBB\xBF"
        "1,500.00 msec task-clock\n\033[1m1,234,567\033[0m instructions <-- this\n",
        "2025-01-15T10:00:00.1234567Z 1500.00 msec task-clock\n[10:00:01] 123,4567 instructions\n",
        "5 instructions\n1500.00,msec,task-clock,1500000000,100.00\n1234567,,instructions,1500000000,100.00\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        CHECK_EXAMPLES({texts[i], "cpu_seconds=1.5 instructions=1234567", NULL, "import-several-reports"});
}

static void timers_and_valgrind_are_read(void **state)
{
    (void)state;
    static const char *const times[] = {
        "real 3723.00\nuser 61.50\nsys 0.50\n",
        "real 1h 2m 3s\nuser 1m 1.50s\nsys 0m 0.50s\n",
        "user 1000\nreal 62m3.000s user 1m1.500s sys 0m0.500s\n",
        "done61.50user 0.50system 1:02:03elapsed 1%CPU\n",
        "3723.00 real 61.50 user 0.50 sys\n",
        "62m03.00s real 1m01.50s user 0m00.50s system\n",
        "61.500u 0.500s 1:02:03.00 1.6% 0+0k 0+0io 0pf+0w\n",
        "./a 61,50s user 0,50s system 1% cpu 1:02:03,00 total\n",
        "Benchmark 1: ./a\n  Time (mean ± σ): 3723.0 s ± 2.1 s [User: 61.500 s, System: 500.0 ms]\n",
        "$ {\"results\":[{\"command\":\"a\",\"parameters\":{\"user\":7},\"mean\":3723,\"user\":61.5,\"system\":0.5}]}$",
        "48,000,000 instructions\nreal 3723.00\nuser 61.50\nsys 0.50\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        CHECK_EXAMPLES({times[i], "elapsed_seconds=3723 user_seconds=61.5 cpu_seconds=62 instructions=nan",
                        "import-time-only", "import-several-times"});
    CHECK_EXAMPLES(
        {"1.00user 0.00system 0:01.00elapsed 100%CPU (0avgtext+0avgdata 2000maxresident)k\n"
         "0inputs+8outputs (3major+40minor)pagefaults 0swaps\n",
         "peak_rss_bytes=2048000 page_faults=43", NULL, "import-command-failed"},
        {"Command terminated by signal 9\nCommand being timed: \"a\"\nUser time (seconds): 1.00\n"
         "System time (seconds): 0.00\nElapsed (wall clock) time (h:mm:ss or m:ss): 0m 1.00s\n"
         "Maximum resident set size (kbytes): 6640\nExit status: 0\n",
         "exit_status=137 partial=1 peak_rss_bytes=nan", "import-command-failed", NULL},
        {"./a: Segmentation fault\n\n" HEAD "5 instructions\n" TAIL, "partial=1", "import-command-failed", NULL},
        {HEAD "5 instructions\n", "partial=1", "import-truncated", NULL},
        {HEAD "5 instructions\n" TAIL "real 9.00\nuser 8.00\nsys 0.00\n", "instructions=5 cpu_seconds=nan",
         "import-several-reports", NULL},
        {"{\"results\":[{\"command\":\"a\",\"mean\":1,\"user\":1,\"system\":0},\n"
         "{\"command\":\"b\",\"mean\":3,\"user\":2,\"system\":0,\"exit_codes\":[0,4]}]}",
         "cpu_seconds=2 exit_status=4", "import-several-times", NULL},
        {"==7== I refs: 1,000\n==7== D refs: 400 ( 300 rd + 100 wr)\n==7== D1 misses: 40 (30 rd + 10 wr)\n"
         "==7== LLd misses: 4 (3 rd + 1 wr)\n",
         "instructions=1000 load=300 store=100 l1d_misses=30 last_level_misses=3 kernel=0", "valgrind-simulated", NULL},
        {"cmd: a\nevents: Ir Dr Bc Bcm Bi Bim\nfn=main\n3 10 2\nsummary: 1000 300 90 9 10\n",
         "instructions=1000 load=300 store=nan branches=100 branch_misses=9", "valgrind-simulated", NULL});
}

static void the_command_and_the_instruction_set_are_kept(void **state)
{
    (void)state;
    static const struct {
        const char *text, *command;
        enum bf_isa isa;
    } cases[] = {
        {"Performance counter stats for './a it's' (3 runs):\n5 instructions\n", "./a|it's", BF_ISA_UNKNOWN},
        {HEAD "5 armv7_cortex_a7/inst_retired/\n", "./a|b", BF_ISA_ARM},
        {WIDE "5 armv8_pmuv3_0/instructions/\n", "", BF_ISA_AARCH64},
        {"5,,cpu_core/instructions/,1,100.00\n", "", BF_ISA_X86_64},
        {"==7== Command: ./a 3\n==7== I refs: 5\n", "./a|3", BF_ISA_UNKNOWN},
        {"./a 3 1.00s user 0.00s system 99% cpu 1.001 total\n", "./a|3", BF_ISA_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct bf_profile *profile = import_text(cases[i].text);
        g_autofree char *command = g_strjoinv("|", profile->command);
        assert_string_equal(command, cases[i].command);
        assert_int_equal(profile->isa, cases[i].isa);
        bf_profile_free(profile);
    }
}

static void encodings_logs_and_fish_are_read(void **state)
{
    (void)state;
    CHECK_EXAMPLES({"Performance counter stats for 'caf\xE9':\n1\222234\xA0\xA0instructions\n" TAIL,
                    "instructions=1234", "import-not-utf8", NULL},
                   {"Performance counter stats for 'café':\n1\u00a0234 instructions\n" TAIL, "instructions=1234", NULL,
                    "import-not-utf8"},
                   {"Dec  5 10:00:01 pi sh[12]: " HEAD "Dec  5 10:00:01 pi sh[12]:  123 456 instructions\n"
                    "Dec  5 10:00:01 pi sh[12]: " TAIL,
                    "instructions=123456 elapsed_seconds=2", NULL, "import-truncated"},
                   {"#8 1.234 " HEAD "#8 1.234\n#8 1.234  123 456 instructions\n#8 1.235 " TAIL,
                    "instructions=123456 elapsed_seconds=2", NULL, "import-truncated"},
                   {"Executed in    2.50 mins    fish           external\n"
                    "   usr time  120.00 secs  350.00 micros  120.00 secs\n"
                    "   sys time   70.00 millis  120.00 micros   69.88 millis\n",
                    "elapsed_seconds=150 cpu_seconds=120.07", NULL, NULL});
}

static void unreadable_input_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {HEAD "1.00 msec task-clock\n1,234.567 instructions\n" TAIL, "line 3 "},
        {HEAD "99999999999999999999999 instructions\n" TAIL, "line 2 "},
        {HEAD "5 instructions\n" TAIL HEAD "1,23 instructions\n" TAIL, "line 5 "},
        {"1.00,msec,task-clock,1000000,100.00\n1.02E+10,,instructions,1000000,100.00\n", "line 2 "},
        {"5,,cpu_core/instructions/,1,50.00\nn/a,,cpu_atom/instructions/,1,50.00\n", "line 2 "},
        {"1 " HEAD "2 1000.00 msec task-clock\n3 123 456 instructions\n4 " TAIL, "line 4 "},
        {HEAD "1.00 msec task-clock\n1.23G instructions\n" TAIL, "line 3 "},
        {HEAD "1.00 msec task-clock\n**1,234** instructions\n" TAIL, "line 3 "},
        {HEAD "1.00 msec task-clock\n1,234\ninstructions # 1.00 insn per cycle\n" TAIL, "line 4 "},
        {"#DIV/0!,msec,task-clock,1000000,100.00\n5,,instructions,1000000,100.00\n", "line 1 "},
        {"1.00,msec.,task-clock,1000000,100.00\n5,,instructions,1000000,100.00\n", "line 1 "},
        {"{\"counter-value\" : \"5\", \"event\" : \"instructions\"}\n{\"counter-value\" : \"6\", \"eve", "line 2 "},
        {"Benchmark 1: a\nTime (mean): 1.0 ms + 0.1 ms [User: 500.0 \xB5s, System: 100.0 \xB5s]\n", "no report"},
        {"1,500 msec task-clock\n", "line 1 "},
        {HEAD "1500 task-clock # 0.750 CPUs utilized\n" TAIL, "line 2 "},
        {"421500.00,msec,task-clock,1500000000,100.00\n", "line 1 "},
        {"sum=123.45user 0.00system 0:03.46elapsed 99%CPU\n", "line 1 "},
        {"real 0.00\nuser 0.00\nsys 0.00\n", "too short"},
        {"real 0m1.000s\n", "elapsed time alone"},
        {WIDE "4000.00 msec cpu-clock\n" TAIL, "system-wide"},
        {HEAD "0 instructions\n" TAIL, "stuck at zero"},
        {"{\"results\": [{\"command\": \"a\", \"mean\": 1.", "cut short"},
        {"48,000,000 instructions\n", "standard error"},
        {" \n\n", "empty"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct bf_error err = {""};
        if (bf_import_bytes(cases[i][0], strlen(cases[i][0]), "input", &err) || !strstr(err.message, cases[i][1]))
            fail_msg("%s\ngave '%s'", cases[i][0], err.message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_become_figures_and_the_mix),
        cmocka_unit_test(a_rate_of_misses_gives_the_other_count_of_its_pair),
        cmocka_unit_test(cgroups_add_up_in_every_form),
        cmocka_unit_test(the_peak_of_time_l_is_kept_only_where_it_is_in_bytes),
        cmocka_unit_test(hyperfine_2_in_other_forms),
        cmocka_unit_test(rows_combine_over_core_types_places_and_intervals),
        cmocka_unit_test(separators_units_and_margins_change_nothing),
        cmocka_unit_test(timers_and_valgrind_are_read),
        cmocka_unit_test(the_command_and_the_instruction_set_are_kept),
        cmocka_unit_test(encodings_logs_and_fish_are_read),
        cmocka_unit_test(unreadable_input_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
