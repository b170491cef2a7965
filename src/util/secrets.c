/* The patterns see all the words at once, with a null after each, so that one rule serves a command's own arguments,
 * a script inside one of them, and an imported command that was split at its spaces. What follows \K is the secret. */
#include "util/secrets.h"

#include <glib.h>
#include <stdbool.h>

#define GAP "[\\s\\0]"
#define SOLID "[^\\s\\0]"
#define WORD_START "(?<![^\\0])"
#define VALUE_END "(?![^\\s\\0'\"&;,])"

/* A name tells by its end: --api-token and PGPASSWORD do, but --max-tokens and --password-file do not. */
#define NAME_START                                                                                                     \
    "(?<![\\w.-])(?!-*(?:no|ask|use|with|without|prompt|show|high|low|band|one|two|first|second|single|multi)[-_]"     \
    "(?:pass|password|auth|token)\\b)"
#define PLAIN_NAME                                                                                                     \
    "[\\w.-]{0,64}?(?:pass(?:word|wd|phrase|code)|secret(?:_key_base)?|token|credentials?|psk|jwt|bearer|"             \
    "(?:require|ssh|store|key|db)pass|(?:api|access|secret|private|auth|license|encryption|signing|stream|account|"    \
    "master|session|shared|subscription|app|client)[-_]?key)\\d?"
/* These have other uses, such as `x264 --pass 2`, `sort --key 2,2n` and PWD=/home, so the value must tell too. */
#define VAGUE_NAME "(?:[\\w.-]{0,64}[-_.])?(?:pass|passin|passout|pwd|pw|auth|sig|signature|session_?id)"
#define KEY_NAME "(?:[\\w.-]{0,64}[-_.])?key"
#define NO_SETTING                                                                                                     \
    "(?!['\"]?(?:\\d{1,2}|yes|no|true|false|on|off|none|basic|(?:~|\\.{0,2})/[\\w./-]*|"                               \
    "[\\w./-]+\\.(?:pem|key|txt|json|bin|der|sig|asc))" VALUE_END ")"
#define LIKE_A_KEY NO_SETTING "(?=['\"]?(?:[\\w+/-]{16}|(?=[a-z_-]{0,16}\\d)[\\w+/!@#$%-]{6}))"
#define NAMED(link) NAME_START "(?:" PLAIN_NAME link "|" VAGUE_NAME link NO_SETTING "|" KEY_NAME link LIKE_A_KEY ")"

/* A shell's variable names a secret without giving it away, and a mask is not masked again. */
#define SECRET "(?!(?:\"?\\$\\{?(?-i:[A-Z_]+)\\}?|\\Q" BF_MASK "\\E)" VALUE_END ")\\K"
#define QUOTED "'[^']{0,4096}+'|\"(?:\\\\.|[^\"\\\\]){0,512}+\"|\\\\\"[^\"]{0,4096}+\""
#define UNQUOTED "(?:[^\\s\\0&;|'\"\\\\]++|\\\\[^\\0]|[&;|](?![\\w .%-]{1,40}=|[&|\\s\\0])|['\"](?=\\w))++"
/* The rest of the argument if the value starts one, and else a word as a shell or a URL would end it. */
#define VALUE SECRET "(?:" QUOTED "|" WORD_START "[^\\0]++|" UNQUOTED ")"
#define USER_OPTION "(?:-u|--(?:proxy-)?user)"
#define USER "(?!\\d+:\\d+" VALUE_END ")[\\w.@\\\\-]{1,256}+[:%]"
#define SHAPE(token) "(?<![\\w-])(?-i:" token ")"
#define OPTION_OF(programs, option) "\\b(?:" programs ")(?=" GAP ")(?>[^;|\\n]{0,1024}?" GAP "(?-i:" option "))" VALUE

static const char *const patterns[] = {
    /* NAME=VALUE as a whole argument, unless that is a shell's script; in quotes; and anywhere else. */
    WORD_START "(?<!-c\\0|-[elux]c\\0)" NAMED("=") SECRET "[^\\0]++",
    "(['\"])" NAMED("=") SECRET "(?:(?!\\1)[^\\0]){1,512}+(?=\\1)",
    NAMED("=(?!=)") VALUE,
    "[?&](?:key|code)=" VALUE,
    /* --name VALUE */
    "(?=-)" NAMED(GAP "++(?![-<>|&;])") VALUE,
    /* Headers, JSON, YAML, source code and SQL. */
    NAME_START PLAIN_NAME "\\\\?['\"]? *+(?::(?!/)|=(?!=))(?: ++|\\0(?!-))?+" VALUE,
    "\\b(?:authorization|cookie)\\\\?['\"]? *+[:=]" GAP "*+\\\\?['\"]?(?:(?:bearer|basic|token|digest|api-?key)" GAP
    "++)?+" SECRET "[^\\0\\r\\n'\"]++",
    "\\bbearer" GAP "++\\K[\\w.~+/=-]{12,}+",
    "\\b(?:identified by|password) ++(?=')" VALUE,
    /* user:password@host, with a scheme or without; a token in place of both; and curl's -u user:password. */
    "://[^\\s\\0/:]{0,256}+:\\K(?:[^\\s\\0/]{1,512}(?=@)|(?!\\d+[/?])[^\\s\\0@]{1,512}+(?=@))",
    "(?<![^\\s\\0'\"=])(?!mailto:)[\\w.-]{1,64}+:\\K[^\\s\\0/=]{1,512}(?=@(?!sha256:)(?:[a-z\\[]|\\d+\\.))",
    "://\\K[\\w-]{20,512}+(?=@)",
    WORD_START USER_OPTION "[=\\0]?+" USER SECRET "[^\\0]++",
    "(?<!" SOLID ")" USER_OPTION "[= ]?+(['\"])" USER SECRET "(?:(?!\\1)[^\\0]){1,512}+",
    "(?<!" SOLID ")" USER_OPTION "[=\\s\\0]?+['\"]?" USER VALUE,
    /* Letters that mean a password only to some programs. */
    OPTION_OF("mysql\\w*|mariadb[\\w-]*|7z[az]?|rar|unrar", "-p(?=" SOLID ")"),
    OPTION_OF("sshpass|mongo\\w*|login", "-p" GAP "?+"),
    OPTION_OF("mosquitto_\\w+|zip|unzip|ipmitool", "-P" GAP),
    OPTION_OF("redis-cli|redis-benchmark", "-a" GAP),
    OPTION_OF("openssl", "-[kK]" GAP),
    OPTION_OF("ldap\\w+", "-w" GAP),
    /* Tokens that their issuers make easy to know, and addresses that are secrets themselves. */
    SHAPE("(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|AIza|ya29\\.|pypi-AgE)[\\w-]{16,}+"),
    SHAPE("(?:sk-(?:proj-|ant-)[\\w-]{16,}+|(?:sk-|hf_|npm_)[A-Za-z0-9]{20,}+)"),
    SHAPE("A[KS]IA[A-Z0-9]{16}\\b"),
    SHAPE("eyJ[\\w-]{8,}+\\.[\\w-]++\\.[\\w-]*+"),
    "-----BEGIN[A-Z \\0]{1,32}PRIVATE[ \\0]KEY-----\\K[^-]++",
    "(?:hooks\\.slack\\.com/services/|discord\\.com/api/webhooks/|api\\.telegram\\.org/bot)\\K[\\w/:-]++",
    "rtmps?://[\\w.:-]{1,256}+/[\\w-]{1,64}+/\\K[\\w-]{16,}+",
};

/* Compiled once, since every detail of every warning comes through here. */
static GRegex *const *rules(void)
{
    static GRegex *compiled[G_N_ELEMENTS(patterns)];
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (!compiled[i])
            compiled[i] = g_regex_new(patterns[i], G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    return compiled;
}

static void mark_secrets(const GRegex *rule, const GString *line, bool *secret)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) failure = NULL;
    int start = 0, end = 0;
    g_regex_match_full(rule, line->str, (gssize)line->len, 0, 0, &match, &failure);
    for (; !failure && g_match_info_matches(match); g_match_info_next(match, &failure)) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        memset(secret + start, true, end - start);
    }
    /* What was too much work to search may hold anything. */
    if (failure)
        memset(secret + end, true, line->len - end);
}

char **bf_secrets_mask(char *const *words)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (char *const *word = words; *word; word++)
        g_string_append_len(line, *word, (gssize)strlen(*word) + 1);
    g_autofree bool *secret = g_new0(bool, line->len + 1);
    GRegex *const *compiled = rules();
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        mark_secrets(compiled[i], line, secret);

    g_autoptr(GStrvBuilder) masked = g_strv_builder_new();
    g_autoptr(GString) word = g_string_new(NULL);
    for (size_t at = 0; at < line->len; at++) {
        if (!line->str[at]) {
            g_strv_builder_add(masked, word->str);
            g_string_truncate(word, 0);
        } else if (!secret[at]) {
            g_string_append_c(word, line->str[at]);
        } else if (word->len == 0 || !secret[at - 1]) {
            g_string_append(word, BF_MASK);
        }
    }
    return g_strv_builder_end(masked);
}
