#include "cli/output.h"

#include "diag/warnings.h"
#include "report/text.h"

#include <stdio.h>
#include <unistd.h>

static bool progress_shown;

static bool takes_escapes(int descriptor)
{
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool bf_output_takes_colour(int descriptor)
{
    const char *refusal = g_getenv("NO_COLOR");
    return takes_escapes(descriptor) && !(refusal && *refusal);
}

/* Lines are not wrapped, so that a command in one can be copied, and a log searched. */
static void say(const char *label, const char *message)
{
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    bf_output_progress_clear();
    for (size_t i = 0; lines[i]; i++) {
        g_autofree char *printable = bf_text_printable(lines[i]);
        fprintf(stderr, "%s%s\n", i == 0 ? label : "  ", printable);
    }
}

void bf_output_error(const struct bf_error *err)
{
    say("boardfit: ", err->message);
}

void bf_output_warnings(const GPtrArray *warnings)
{
    for (unsigned i = 0; i < warnings->len; i++)
        say("boardfit: warning: ", bf_warning_at(warnings, i)->text);
}

void bf_output_step(const char *text)
{
    say("boardfit: ", text);
}

void bf_output_progress(const char *text)
{
    /* A job in the background would write over the shell's prompt. */
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (!takes_escapes(STDERR_FILENO) || (foreground > 0 && foreground != getpgrp()))
        return;
    /* The cursor returns to the margin, so that what the recorded program prints starts there. */
    fprintf(stderr, "\rboardfit: %s\033[K\r", text);
    progress_shown = true;
}

void bf_output_progress_clear(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}
