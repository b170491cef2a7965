#include "report/charts.h"

#include "report/answer_parts.h"
#include "report/markup.h"
#include "report/text.h"

/* The axis ends at this many deadlines, so that one hopeless board does not flatten the bars that matter. */
#define LONGEST_AXIS_DEADLINES 3.0
#define SHORTEST_AXIS_DEADLINES 1.25

/* Frees `text`. */
static void append_span(GString *out, const char *attributes, char *text)
{
    g_string_append_printf(out, "<span %s>", attributes);
    bf_markup_html(out, text);
    g_string_append(out, "</span>");
    g_free(text);
}

static double axis_seconds(const GPtrArray *fits, double deadline_seconds)
{
    double longest = G_MINDOUBLE, shortest = BF_UNKNOWN;
    for (unsigned i = 0; i < fits->len; i++) {
        const struct bf_span *span = &((const struct bf_fit *)fits->pdata[i])->span;
        longest = fmax(longest, span->seconds_high);
        shortest = fmin(shortest, span->seconds_high);
    }
    if (shortest < LONGEST_AXIS_DEADLINES * deadline_seconds)
        longest = fmin(longest, LONGEST_AXIS_DEADLINES * deadline_seconds);
    return fmax(longest, SHORTEST_AXIS_DEADLINES * deadline_seconds);
}

static double percent_along(double seconds, double axis)
{
    return 100 * fmin(seconds / axis, 1);
}

static void write_axis(double deadline_seconds, double axis, GString *out)
{
    g_string_append(out, "<div class=\"row axis\"><span></span><div class=\"track\">");
    double at = percent_along(bf_known_or(deadline_seconds, axis), axis);
    g_autofree char *time = bf_text_seconds(bf_known_or(deadline_seconds, axis));
    /* The label slides from the right of its place to the left, so that it stays over the track. */
    g_autofree char *place = g_strdup_printf("style=\"left:%.1f%%;transform:translateX(-%.1f%%)\"", at, at);
    append_span(out, place, g_strconcat(bf_known(deadline_seconds) ? "deadline " : "", time, NULL));
    g_string_append(out, "</div></div>\n");
}

static void write_track(const struct bf_span *span, const struct bf_requirement *requirement, double axis, GString *out)
{
    g_string_append(out, "<div class=\"track\" aria-hidden=\"true\">");
    if (bf_known(span->seconds))
        g_string_append_printf(out, "<i class=\"bar\" style=\"width:%.1f%%\"></i>", percent_along(span->seconds, axis));
    if (span->seconds_low < axis)
        g_string_append_printf(out, "<i class=\"range%s\" style=\"left:%.1f%%;right:%.1f%%\"></i>",
                               span->seconds_high > axis ? " open" : "", percent_along(span->seconds_low, axis),
                               100 - percent_along(span->seconds_high, axis));
    if (span->seconds_high > axis)
        g_string_append(out, "<b class=\"beyond\">&raquo;</b>");
    if (bf_known(requirement->deadline_seconds))
        g_string_append_printf(out, "<i class=\"limit\" style=\"left:%.1f%%\"></i>",
                               percent_along(requirement->deadline_seconds, axis));
    if (requirement->margin > 0)
        g_string_append_printf(out, "<i class=\"limit margin\" style=\"left:%.1f%%\"></i>",
                               percent_along(bf_allowed_seconds(requirement), axis));
    g_string_append(out, "</div>");
}

void bf_chart_times(const GPtrArray *fits, const struct bf_requirement *requirement, bool by_soc, GString *out)
{
    double axis = axis_seconds(fits, requirement->deadline_seconds);
    g_string_append(out, "<div class=\"chart\" id=\"times\">\n");
    write_axis(requirement->deadline_seconds, axis, out);
    for (unsigned i = 0; i < fits->len; i++) {
        const struct bf_fit *fit = fits->pdata[i];
        g_string_append_printf(out, "<div class=\"row %s\">", bf_colour_names[bf_verdict_colours[fit->verdict]]);
        append_span(out, "class=\"name\"", by_soc ? g_strdup(fit->estimate.target.board->soc) : bf_report_spec(fit));
        write_track(&fit->span, requirement, axis, out);
        g_autofree char *time = fit->estimate.cannot_run ? g_strdup("") : bf_report_span(fit);
        g_string_append_printf(out, "<span>%s <span class=\"toned\">%s</span></span></div>\n", time,
                               fit->reason ? bf_verdict_names[fit->verdict] : "");
    }
    g_string_append_printf(
        out, "<p class=\"legend\">A bar is the likeliest time, and its whiskers are the range.%s</p>\n</div>\n",
        requirement->margin > 0 ? " The dotted line is the deadline less the margin." : "");
}

void bf_chart_causes(const GPtrArray *fits, GString *out)
{
    g_string_append(out, "<div class=\"chart\" id=\"causes\">\n<div class=\"key\">");
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        g_string_append_printf(out, "<span><i class=\"c%d\"></i>%s</span>", cause, bf_cause_labels[cause]);
    g_string_append(out, "</div>\n");
    for (unsigned i = 0; i < fits->len; i++) {
        const struct bf_fit *fit = fits->pdata[i];
        const double *seconds = fit->estimate.cause_seconds, cpu_seconds = bf_cpu_seconds(&fit->estimate);
        if (!(cpu_seconds > 0))
            continue;
        g_string_append(out, "<div class=\"row\">");
        append_span(out, "class=\"name\"", bf_report_spec(fit));
        g_string_append(out, "<div class=\"stack\">");
        for (int cause = 0; cause < BF_CAUSE_COUNT; cause++) {
            double percent = 100 * seconds[cause] / cpu_seconds;
            if (percent >= 0.5)
                g_string_append_printf(out, "<i class=\"c%d\" style=\"flex:%.1f\" title=\"%s %.0f%%\"></i>", cause,
                                       percent, bf_cause_labels[cause], percent);
        }
        g_string_append_printf(out, "</div><span>%.0f%% %s</span></div>\n",
                               100 * seconds[fit->estimate.bottleneck] / cpu_seconds,
                               bf_cause_labels[fit->estimate.bottleneck]);
    }
    g_string_append(out, "</div>\n");
}

/* A staircase on a plane that is BF_LOAD_STRETCHES wide and 100 high. */
static void append_steps(const struct bf_load *load, bool whole_board, GString *out)
{
    for (int i = 0; i < BF_LOAD_STRETCHES; i++) {
        double share = whole_board ? load->series[i].board : load->series[i].busiest_core;
        double y = 100 - 100 * bf_known_or(share, 0);
        g_string_append_printf(out, "%d,%.1f %d,%.1f ", i, y, i + 1, y);
    }
}

void bf_chart_load(const struct bf_fit *fit, GString *out)
{
    g_string_append_printf(out,
                           "<div class=\"chart plot\"><div class=\"ticks up axis\"><span>100%%</span><span>50%%</span>"
                           "<span>0%%</span></div>\n<svg viewBox=\"0 0 %d 100\" preserveAspectRatio=\"none\" "
                           "role=\"img\" aria-label=\"CPU load over time\"><polygon class=\"whole\" points=\"0,100 ",
                           BF_LOAD_STRETCHES);
    append_steps(&fit->estimate.rhythm.load, true, out);
    g_string_append_printf(out, "%d,100\"/>\n<polyline class=\"core\" points=\"", BF_LOAD_STRETCHES);
    append_steps(&fit->estimate.rhythm.load, false, out);
    g_autofree char *end = bf_text_seconds(fit->estimate.seconds);
    g_string_append_printf(out,
                           "\"/></svg>\n<span></span><div class=\"ticks axis\"><span>0</span><span>%s</span></div>"
                           "<span></span><div class=\"key\"><span><i class=\"core\"></i>busiest core</span>"
                           "<span><i class=\"whole\"></i>whole board</span></div></div>\n",
                           end);
}
