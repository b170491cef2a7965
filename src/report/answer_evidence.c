#include "report/answer_parts.h"

char *bf_report_evidence_text(const struct bf_answer *answer)
{
    return g_strdup(answer->evidence.description);
}

char *bf_report_next_step(const struct bf_answer *answer)
{
    return g_strdup(answer->evidence.next_step);
}

void bf_report_evidence(const struct bf_answer *answer, struct bf_page *page)
{
    g_autofree char *evidence = bf_report_evidence_text(answer), *next_step = bf_report_next_step(answer);
    bf_page_say(page, "The estimate rests on %s.", evidence);
    if (next_step)
        bf_page_labelled(page, "For a narrower range: ", next_step);
}
