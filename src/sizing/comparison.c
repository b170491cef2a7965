#include "sizing/comparison.h"

const char *const bf_side_names[BF_SIDE_COUNT] = {[BF_SIDE_OLD] = "old", [BF_SIDE_NEW] = "new"};

/* What stays the same from one build to the next. Offsets move, the program may be renamed, a library's version
 * changes, and a compiler names its copies of a function f.isra.0 or "f(int) [clone .cold]". */
static char *lasting_name(const struct bf_place *place)
{
    if (!place->file)
        return bf_place_name(place);
    if (!place->function) {
        const char *version = strstr(place->file, ".so.");
        int length = version ? (int)(version + strlen(".so") - place->file) : (int)strlen(place->file);
        return g_strdup_printf("[unnamed code in %.*s]", length, place->file);
    }
    static const char *const marks[] = {" [clone ", ".isra.", ".constprop.", ".part.", ".cold", ".lto_priv.", ".llvm."};
    char *name = g_strdup(place->function);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        char *mark = strstr(name, marks[i]);
        if (mark)
            *mark = '\0';
    }
    return name;
}

static void clear_change(void *change)
{
    g_free(((struct bf_function_change *)change)->name);
}

static int largest_change_first(const void *left, const void *right)
{
    const double *a = ((const struct bf_function_change *)left)->seconds;
    const double *b = ((const struct bf_function_change *)right)->seconds;
    double first = fabs(a[BF_SIDE_NEW] - a[BF_SIDE_OLD]), second = fabs(b[BF_SIDE_NEW] - b[BF_SIDE_OLD]);
    return (first < second) - (first > second);
}

static GArray *match_functions(const struct bf_fit *const *fits)
{
    for (int side = 0; side < BF_SIDE_COUNT; side++)
        if (!fits[side]->explanation || !fits[side]->explanation->functions)
            return NULL;
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct bf_function_change));
    g_array_set_clear_func(changes, clear_change);
    g_autoptr(GHashTable) indexes = g_hash_table_new(g_str_hash, g_str_equal);
    for (int side = 0; side < BF_SIDE_COUNT; side++) {
        const GArray *times = fits[side]->explanation->functions;
        for (unsigned i = 0; i < times->len; i++) {
            const struct bf_function_time *time = &g_array_index(times, struct bf_function_time, i);
            g_autofree char *name = lasting_name(&time->place);
            void *index = GUINT_TO_POINTER(changes->len);
            if (!g_hash_table_contains(indexes, name)) {
                struct bf_function_change change = {.name = g_strdup(name)};
                g_array_append_val(changes, change);
                g_hash_table_insert(indexes, change.name, index);
            }
            index = g_hash_table_lookup(indexes, name);
            g_array_index(changes, struct bf_function_change, GPOINTER_TO_UINT(index)).seconds[side] += time->seconds;
        }
    }
    g_array_sort(changes, largest_change_first);
    return changes;
}

static struct bf_board_change compare_board(struct bf_answer *const *answers, size_t index)
{
    struct bf_board_change board = {.fits = {&answers[BF_SIDE_OLD]->fits[index], &answers[BF_SIDE_NEW]->fits[index]}};
    board.ratio = board.fits[BF_SIDE_NEW]->span.seconds / board.fits[BF_SIDE_OLD]->span.seconds;
    if (board.fits[BF_SIDE_NEW]->explanation)
        bf_answer_explain(answers[BF_SIDE_OLD], index);
    board.functions = match_functions(board.fits);
    return board;
}

struct bf_comparison *bf_comparison_new(const struct bf_profile *old, const struct bf_profile *new,
                                        const struct bf_catalog *catalog, const struct bf_question *question,
                                        struct bf_error *err)
{
    struct bf_comparison *comparison = g_new0(struct bf_comparison, 1);
    struct bf_answer **answers = comparison->answers;
    /* The new side picks the board to explain, and the old one follows it. */
    struct bf_question of_old = *question, of_new = *question;
    of_old.explain_one = false;
    of_new.explain_one = true;
    if (!(answers[BF_SIDE_OLD] = bf_answer_new(old, catalog, &of_old, err)))
        goto fail;
    /* A measured time is of the old side. */
    of_new.measurements = answers[BF_SIDE_OLD]->evidence.measurements;
    if (!(answers[BF_SIDE_NEW] = bf_answer_new(new, catalog, &of_new, err)))
        goto fail;
    enum bf_scope old_scope = answers[BF_SIDE_OLD]->question.requirement.scope;
    enum bf_scope new_scope = answers[BF_SIDE_NEW]->question.requirement.scope;
    if (old_scope != new_scope) {
        bf_error_set(err,
                     "only one of the profiles %s, so their times are of different things; record both in the same way",
                     MAX(old_scope, new_scope) == BF_SCOPE_ITERATION ? "marks iterations" : "keeps to real time");
        goto fail;
    }
    comparison->count = question->target_count;
    comparison->boards = g_new(struct bf_board_change, question->target_count);
    for (size_t i = 0; i < comparison->count; i++)
        comparison->boards[i] = compare_board(answers, i);
    return comparison;
fail:
    bf_comparison_free(comparison);
    return NULL;
}

void bf_comparison_free(struct bf_comparison *comparison)
{
    if (!comparison)
        return;
    for (size_t i = 0; i < comparison->count; i++)
        g_clear_pointer(&comparison->boards[i].functions, g_array_unref);
    g_free(comparison->boards);
    for (int side = 0; side < BF_SIDE_COUNT; side++)
        bf_answer_free(comparison->answers[side]);
    g_free(comparison);
}
