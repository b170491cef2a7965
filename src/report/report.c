#include "report/report.h"

#include "report/page.h"

#define DECLARATION(constant, name, writer) extern const struct bf_writer writer;
#define ADDRESS(constant, name, writer) &(writer),
BF_FORMATS(DECLARATION)
static const struct bf_writer *const writers[BF_FORMAT_COUNT] = {BF_FORMATS(ADDRESS)};

void bf_report_answer(const struct bf_answer *answer, const struct bf_style *style, GString *out)
{
    struct bf_page page = {.writer = writers[style->format], .style = *style, .out = out};
    page.writer->answer(answer, &page);
}

void bf_report_comparison(const struct bf_comparison *comparison, const struct bf_style *style, GString *out)
{
    struct bf_page page = {.writer = writers[style->format], .style = *style, .out = out};
    page.writer->comparison(comparison, &page);
}

void bf_report_plan(const struct bf_plan_answer *answer, const struct bf_style *style, GString *out)
{
    struct bf_page page = {.writer = writers[style->format], .style = *style, .out = out};
    page.writer->plan(answer, &page);
}

void bf_report_profile(const struct bf_profile *profile, const struct bf_style *style, GString *out)
{
    struct bf_page page = {.writer = writers[style->format], .style = *style, .out = out};
    page.writer->profile(profile, &page);
}
