#include "cli/command.h"
#include "cli/output.h"
#include "report/boards.h"

#include <unistd.h>

struct request {
    const struct bf_catalog *catalog;
    char **operands; /* those after the action */
    struct bf_style style;
};

static int list(const struct request *request, GString *out, struct bf_error *err G_GNUC_UNUSED)
{
    bf_report_boards(request->catalog, &request->style, out);
    return BF_EXIT_DONE;
}

static int show(const struct request *request, GString *out, struct bf_error *err)
{
    struct bf_target target;
    if (bf_catalog_resolve(request->catalog, request->operands[0], &target, err) != 0)
        return -1;
    bf_report_board(target.board, &request->style, out);
    return BF_EXIT_DONE;
}

#define FORMAT(name) (1U << BF_FORMAT_##name)

static const struct action {
    const char *name, *usage;
    unsigned min_operands, max_operands, formats;
    int (*run)(const struct request *request, GString *out, struct bf_error *err);
} actions[] = {
    {"list", "[--format table|csv|json]", 0, 0, FORMAT(TABLE) | FORMAT(CSV) | FORMAT(JSON), list},
    {"show", "ID [--format table|json]", 1, 1, FORMAT(TABLE) | FORMAT(JSON), show},
};

static const struct action *find_action(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (g_str_equal(actions[i].name, name))
            return &actions[i];
    return NULL;
}

static const char *misuse(const struct action *action, unsigned operand_count, enum bf_format format)
{
    if (operand_count < action->min_operands)
        return "an argument is missing";
    if (operand_count > action->max_operands)
        return "there are too many arguments";
    return action->formats & 1U << format ? NULL : "that format does not apply here";
}

static int run(const struct bf_arguments *arguments, GString *out, struct bf_error *err)
{
    const struct action *action = find_action(arguments->operands[0]);
    if (!action)
        return bf_error_set(err, "there is no action '%s'\nusage: boardfit boards %s", arguments->operands[0],
                            bf_command_boards.usage);
    struct request request = {.operands = arguments->operands + 1};
    if (bf_arguments_style(arguments, STDOUT_FILENO, &request.style, err) != 0)
        return -1;
    const char *fault = misuse(action, arguments->operand_count - 1, request.style.format);
    if (fault)
        return bf_error_set(err, "%s\nusage: boardfit boards %s %s", fault, action->name, action->usage);
    struct bf_catalog *catalog = bf_catalog_open(err);
    if (!catalog)
        return -1;
    request.catalog = catalog;
    const int status = action->run(&request, out, err);
    bf_catalog_close(catalog);
    return status;
}

const struct bf_command bf_command_boards = {
    .name = "boards",
    .summary = "list the boards, or show one",
    .usage = "list | show ID",
    .details = "list gives every board. show gives one board's cores, caches, memory, power, price and ratings,\n"
               "and where each figure came from. ID may be a SoC's.\n",
    .examples = "  boardfit boards list --format csv\n"
                "  boardfit boards show allwinner-a20\n",
    .options = BF_OPTION(FORMAT),
    .min_operands = 1,
    .max_operands = UINT_MAX,
    .run = run,
};
