/* A plan's file, as a spreadsheet or a person saved it. What is passed over in it makes a board look less busy, so
 * anything doubtful is refused. */
#include "sizing/plan.h"

#include "boards/sheet.h"
#include "profile/file.h"
#include "util/input.h"
#include "util/names.h"
#include "util/number.h"

enum { MAX_FILE_BYTES = 16 << 20, MAX_COLUMNS = 256, MAX_CELL_BYTES = 4096, SHOWN_TITLE = 30 };

/* What a title in the header says of the cells below it. */
struct title {
    int column;    /* enum bf_plan_column, or -1 if it names none */
    char unit[16]; /* of numbers that have none of their own */
};

struct reader {
    struct bf_plan *plan;
    double margin;
    char separator;
    struct title titles[MAX_COLUMNS];
    unsigned width; /* up to the last title; 0 before the header */
};

/* Its letters and digits alone, so that "Peak memory" matches peak_memory. */
static char *key_of(const char *title)
{
    GString *key = g_string_new(NULL);
    for (; *title && key->len < MAX_CELL_BYTES; title++)
        if (g_ascii_isalnum(*title))
            g_string_append_c(key, g_ascii_tolower(*title));
    return g_string_free(key, FALSE);
}

/* False if the column has no such unit. */
static bool set_unit(struct title *title, const char *key)
{
    const char *unit = key, *period = key + (g_str_has_prefix(key, "per") ? 3 : *key == '1');
    bool is_time = bf_known(bf_unit_size(bf_time_units, key)), is_per_time = false, valid = !*key;
    if (title->column == BF_PLAN_DEADLINE || title->column == BF_PLAN_REALTIME)
        valid |= is_time;
    if (title->column == BF_PLAN_PEAK_MEMORY)
        valid |= g_regex_match_simple("^[mg]i?b$", key, 0, 0);
    if (title->column == BF_PLAN_RATE) {
        is_per_time = bf_known(bf_unit_size(bf_time_units, period));
        valid |= is_per_time || g_regex_match_simple("^(k?hz|fps)$", key, 0, 0);
    }
    if (valid && *key)
        g_snprintf(title->unit, sizeof title->unit, "%s%s", is_per_time ? "/" : "", is_per_time ? period : unit);
    return valid;
}

/* A micro sign is no ASCII letter, and "µs" must not pass for seconds. */
static char *unit_key_of(const char *text)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\u00b5", "u", 0);
    g_string_replace(plain, "\u03bc", "u", 0);
    return key_of(plain->str);
}

static struct title read_title(const char *text)
{
    g_autofree char *key = unit_key_of(text);
    for (int column = 0; column < BF_PLAN_COLUMN_COUNT; column++) {
        g_autofree char *name = key_of(bf_plan_column_names[column]);
        struct title title = {.column = column};
        if (g_str_has_prefix(key, name) && set_unit(&title, key + strlen(name)))
            return title;
    }
    return (struct title){.column = -1};
}

static bool is_header(char *const *titles)
{
    bool has_profile = false;
    for (char *const *title = titles; *title; title++)
        has_profile |= read_title(*title).column == BF_PLAN_PROFILE && !strchr(*title, '#');
    return has_profile;
}

/* The column that an unknown title may be meant for, or -1. */
static int meant_column(const char *title)
{
    static const char *const synonyms[BF_PLAN_COLUMN_COUNT] = {
        [BF_PLAN_DEADLINE] = "^(time(limit|out|allowed)?|limit|budget|latency|period|due|max(time|latency))(ms|s)?$",
        [BF_PLAN_REALTIME] = "^(duration|length)",
        [BF_PLAN_RATE] = "^(fps|hz|rps|qps|throughput|frequency)$|per(s|sec|second|min|minute)$",
        [BF_PLAN_ITEMS] = "^(frames|requests)$",
        [BF_PLAN_INSTANCES] = "^(copies|count|replicas|qty|quantity|processes|workers|threads)$",
        [BF_PLAN_PRIORITY] = "^(prio|rt|nice|policy|sched)",
        [BF_PLAN_CPUS] = "^(cpu|cores?$|affinity|pin(ned|ning)?(to)?$|taskset)",
        [BF_PLAN_MARGIN] = "^(reserve|headroom)",
        [BF_PLAN_PEAK_MEMORY] = "^(peak|ram|mem(ory)?)([mg]i?b)?$"};
    g_autofree char *key = key_of(title);
    for (int column = BF_PLAN_DEADLINE; column < BF_PLAN_COLUMN_COUNT; column++) {
        g_autofree char *name = key_of(bf_plan_column_names[column]);
        size_t length = strlen(name);
        double most_edits = length > 6 ? 2 : length > 4 ? 1 : 0;
        if (floor(bf_name_edit_distance(name, key)) <= most_edits || g_regex_match_simple(synonyms[column], key, 0, 0))
            return column;
    }
    return -1;
}

static int read_header(struct reader *r, const struct bf_sheet_row *row, struct bf_error *err)
{
    bool seen[BF_PLAN_COLUMN_COUNT] = {false};
    for (unsigned i = 0; i < MIN(row->count, MAX_COLUMNS); i++) {
        const char *text = row->cells[i];
        const int column = (r->titles[i] = read_title(text)).column;
        r->width = *text ? i + 1 : r->width;
        if (column >= 0 && seen[column])
            return bf_error_set(err, "column %s stands twice; keep one", bf_plan_column_names[column]);
        if (column >= 0)
            seen[column] = true;
        if (column >= 0 || !*text)
            continue;
        g_autofree char *shown = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), SHOWN_TITLE));
        const int meant = meant_column(text);
        if (meant >= 0)
            return bf_error_set(err, "column '%s' is unclear; rename it to %s, or remove it", shown,
                                bf_plan_column_names[meant]);
        bf_warn(r->plan->warnings, BF_WARNING_IGNORED_PLAN_COLUMN, r->plan->path, BF_DETAIL("%.0f", row->line), shown);
    }
    return 0;
}

static char *path_of(const struct bf_plan *plan, const char *file)
{
    if (g_str_has_prefix(file, "~/"))
        return g_build_filename(g_get_home_dir(), file + 2, NULL);
    g_autofree char *folder = g_path_get_dirname(plan->path);
    return g_path_is_absolute(file) ? g_strdup(file) : g_build_filename(folder, file, NULL);
}

static bool names_a_file(const struct bf_plan *plan, const char *file)
{
    g_autofree char *path = path_of(plan, file);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* A comment, a Markdown fence or rule, or the header again where two files were joined. A '#' may begin a file's name
 * or a program's, so it makes a comment only at the start of a row that has no profile or has it there. */
static bool is_not_data(const struct reader *r, const struct bf_sheet_row *row)
{
    bool is_rule = true, is_header_again = true;
    for (unsigned i = 0; i < MIN(row->count, r->width); i++) {
        if (r->titles[i].column == BF_PLAN_PROFILE && names_a_file(r->plan, row->cells[i]))
            return false;
        is_rule &= r->separator == '|' && !row->cells[i][strspn(row->cells[i], "-:")];
        is_header_again &= read_title(row->cells[i]).column == r->titles[i].column;
    }
    return row->cells[0][0] == '#' || g_str_has_prefix(row->cells[0], "```") || is_rule || is_header_again;
}

/* The row under the header may hold units: it names no profile, and each of its cells is one that its column takes. */
static bool take_units(struct reader *r, const struct bf_sheet_row *row)
{
    struct title titles[MAX_COLUMNS];
    memcpy(titles, r->titles, sizeof titles);
    for (unsigned i = 0; i < MIN(row->count, r->width); i++) {
        g_autofree char *key = unit_key_of(row->cells[i]);
        if (titles[i].column >= 0 && !set_unit(&titles[i], key))
            return false;
    }
    memcpy(r->titles, titles, sizeof titles);
    return true;
}

/* Leaves `cell` NULL if the text says nothing. */
static int read_cell(const struct reader *r, const struct title *title, const char *text, char **cell,
                     struct bf_error *err)
{
    const char *column = bf_plan_column_names[title->column];
    if (strlen(text) > MAX_CELL_BYTES)
        return bf_error_set(err, "%s is too long; keep it to %d bytes", column, MAX_CELL_BYTES);
    if (strstr(text, BF_UNDECODABLE))
        return bf_error_set(err, "%s has letters that are not UTF-8; save the sheet as CSV UTF-8", column);
    if (title->column == BF_PLAN_PROFILE && names_a_file(r->plan, text)) {
        *cell = g_strdup(text);
        return 0;
    }
    g_autofree char *tidy = bf_sheet_tidied(text);
    /* A requirement that is yet to be found out is not the same as none. */
    if (title->column > BF_PLAN_NAME && g_regex_match_simple("^(\\?|#n/a|unknown)$", tidy, G_REGEX_CASELESS, 0))
        return bf_error_set(err, "%s is '%s'; fill it in, or leave it empty if there is none", column, tidy);
    if (bf_sheet_says_nothing(tidy) || (title->column > BF_PLAN_NAME && g_ascii_strcasecmp(tidy, "none") == 0))
        return 0;
    /* An apostrophe keeps a spreadsheet from making a date of 2-3. */
    const char *plain = tidy + (title->column > BF_PLAN_NAME && *tidy == '\'');
    *cell = g_strconcat(plain, g_ascii_isdigit(tidy[strlen(tidy) - 1]) ? title->unit : "", NULL);
    return 0;
}

static const struct bf_profile *profile_named(struct bf_plan *plan, const char *file, struct bf_error *err)
{
    g_autofree char *path = path_of(plan, file);
    struct bf_profile *profile = g_hash_table_lookup(plan->profiles, path);
    if (!profile && !g_file_test(path, G_FILE_TEST_EXISTS))
        bf_error_set(err, "there is no profile %s; give its path from the plan's folder", path);
    else if (!profile && (profile = bf_profile_read(path, err)))
        g_hash_table_insert(plan->profiles, g_steal_pointer(&path), profile);
    return profile;
}

static int add_program(struct reader *r, unsigned line, char *const *cells, struct bf_error *err)
{
    struct bf_plan_program program = {.line = line, .requirement.margin = r->margin};
    if (!cells[BF_PLAN_PROFILE])
        return bf_error_set(err, "the row has no profile; give every row one, or start it with # for a comment");
    if (r->plan->programs->len == BF_MAX_PLAN_PROGRAMS)
        return bf_error_set(err, "a plan has up to %d rows; give copies of one program as instances",
                            BF_MAX_PLAN_PROGRAMS);
    if (bf_plan_row_read(cells, &program, err) < 0)
        return -1;
    program.profile = profile_named(r->plan, cells[BF_PLAN_PROFILE], err);
    if (!program.profile)
        return -1;
    program.file = g_strdup(cells[BF_PLAN_PROFILE]);
    program.name = g_strdup(cells[BF_PLAN_NAME] ? cells[BF_PLAN_NAME] : program.file);
    g_array_append_val(r->plan->programs, program);
    return 0;
}

static int read_program(struct reader *r, const struct bf_sheet_row *row, struct bf_error *err)
{
    char *cells[BF_PLAN_COLUMN_COUNT] = {NULL};
    int status = 0;
    for (unsigned i = 0; i < row->count && status == 0; i++) {
        if (i >= r->width && *row->cells[i])
            status = bf_error_set(err, "column %u has no title; quote any cell that holds a '%c'", i + 1, r->separator);
        else if (i < r->width && r->titles[i].column >= 0)
            status = read_cell(r, &r->titles[i], row->cells[i], &cells[r->titles[i].column], err);
    }
    if (status == 0)
        status = add_program(r, row->line, cells, err);
    for (int column = 0; column < BF_PLAN_COLUMN_COUNT; column++)
        g_free(cells[column]);
    return status;
}

static int read_row(const struct bf_sheet_row *row, void *context, struct bf_error *err)
{
    struct reader *r = context;
    struct bf_error cause;
    if (r->width > 0 && (is_not_data(r, row) || (r->plan->programs->len == 0 && take_units(r, row))))
        return 0;
    if ((r->width == 0 ? read_header(r, row, &cause) : read_program(r, row, &cause)) == 0)
        return 0;
    return bf_error_set(err, "%s:%u: %s", r->plan->path, row->line, cause.message);
}

static void tell_names_apart(struct bf_plan *plan)
{
    bool shared[BF_MAX_PLAN_PROGRAMS] = {false};
    for (unsigned i = 0; i < plan->programs->len; i++)
        for (unsigned other = 0; other < i; other++)
            if (g_str_equal(bf_plan_program(plan, i)->name, bf_plan_program(plan, other)->name))
                shared[i] = shared[other] = true;
    for (unsigned i = 0; i < plan->programs->len; i++) {
        struct bf_plan_program *program = bf_plan_program(plan, i);
        g_autofree char *name = program->name;
        program->name = shared[i] ? g_strdup_printf("%s (line %u)", name, program->line) : g_steal_pointer(&name);
    }
}

static int read_file(struct bf_plan *plan, double margin, struct bf_error *err)
{
    const char *path = plan->path;
    g_autoptr(GString) bytes = g_string_new(NULL);
    const int error = bf_input_read(path, MAX_FILE_BYTES, bytes);
    if (error)
        return bf_error_set(err, "cannot read %s: %s; 'boardfit help plan' shows a plan", path, g_strerror(error));
    g_autoptr(GString) text = bf_input_decode(bytes->str, bytes->len);
    if (bytes->len > MAX_FILE_BYTES || strlen(text->str) != text->len)
        return bf_error_set(
            err, "%s is not a plan, which is a CSV file that names profiles; save the sheet as CSV UTF-8", path);
    struct reader reader = {.plan = plan, .margin = margin, .separator = bf_sheet_find_header(text->str, is_header)};
    if (!reader.separator)
        return bf_error_set(err,
                            "%s has no header with a column 'profile'; start it with a line such as "
                            "profile,deadline,priority",
                            path);
    if (bf_sheet_parse(path, text->str, reader.separator, read_row, &reader, err) < 0)
        return -1;
    if (plan->programs->len == 0)
        return bf_error_set(err, "%s names no profile; give each program a row under the header", path);
    tell_names_apart(plan);
    return 0;
}

static void clear_program(void *element)
{
    struct bf_plan_program *program = element;
    g_free(program->name);
    g_free(program->file);
}

static void free_profile(void *profile)
{
    bf_profile_free(profile);
}

struct bf_plan *bf_plan_read(const char *path, double margin, struct bf_error *err)
{
    struct bf_plan *plan = g_new(struct bf_plan, 1);
    *plan = (struct bf_plan){g_strdup(path), g_array_new(FALSE, FALSE, sizeof(struct bf_plan_program)),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_profile), bf_warnings_new()};
    g_array_set_clear_func(plan->programs, clear_program);
    if (read_file(plan, margin, err) == 0)
        return plan;
    bf_plan_free(plan);
    return NULL;
}

void bf_plan_free(struct bf_plan *plan)
{
    if (!plan)
        return;
    g_free(plan->path);
    g_array_unref(plan->programs);
    g_hash_table_unref(plan->profiles);
    g_ptr_array_unref(plan->warnings);
    g_free(plan);
}

bool bf_plan_has_demand(const struct bf_plan *plan)
{
    for (unsigned i = 0; i < plan->programs->len; i++)
        if (bf_plan_program(plan, i)->requirement.demand != BF_DEMAND_NONE)
            return true;
    return false;
}
