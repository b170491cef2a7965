#include "unit.h"
#include "util/secrets.h"

#include <glib.h>

/* Words are separated by |, and a shell's own | is written as !. */
static char *masked(const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, "|", -1);
    for (char **word = words; *word; word++)
        g_strdelimit(*word, "!", '|');
    g_auto(GStrv) result = bf_secrets_mask(words);
    assert_int_equal(g_strv_length(result), g_strv_length(words));
    for (char **word = result; *word; word++)
        g_strdelimit(*word, "|", '!');
    return g_strjoinv("|", result);
}

/* Each secret is between ^ and ^. */
static const char *const lines[] = {
    "app|--password=^two words^|--token|^x y^|-v",
    "app|--api-key|^abc^|-Ddb.password=^a;b^|--clientSecret=^z^|-pass|^pass:sesame^|--key|^sesame1^",
    "env|PGPASSWORD=^a b^|AWS_SECRET_ACCESS_KEY=^a/b^|MYSQL_PWD=^sesame^|DB_PASS=^1234^|LANG=C|app",
    "ffmpeg|-i|rtsp://admin:^p@ss^@camera:554/1|srt://h:9?passphrase=^abc^&mode=caller",
    "app|redis://:^a/b^@host|root:^sesame^@tcp(db)/x|https://^0123456789abcdef01234567^@host/r.git",
    "curl|https://h/a?w=1&access_token=^abc^&key=^k^&X-Amz-Signature=^00ff^&h=2|-u|me:^a b^",
    "curl|-H|Authorization: Bearer ^abc^|-H|X-Api-Key: ^abc^|-H|Cookie: ^a=1; b=2^|-H|Accept: text/html",
    "curl|-d|{\"user\": \"me\", \"password\": ^\"a b\"^, \"n\": 1}",
    "sh|-c|TOKEN=^abc^ app --password ^'a b'^ --secret=^\"c d\"^ '--token=^e f^' ! tee log; echo done",
    "bash|-ec|curl -H 'Authorization: Basic ^YTpi^' -u me:^abc^ 'http://h/?token=^abc^' -o 'out'",
    "app|Server=db;Password=^a&b^;User Id=me|host=db password=^abc^ port=1",
    "curl|-H|Authorization:|Bearer|^abc^|http://h/",
    "app|--password|^'a^|^b'^|input",
    "sh|-c|curl -u 'me:^a b^' --user me:^1234^ http://h/",
    "mysql|-u|me|-p^abc^|db",
    "sshpass|-p|^abc^|ssh|-p|22|host",
    "mosquitto_pub|-p|1883|-P|^abc^",
    "psql|-c|ALTER USER me PASSWORD ^'abc'^",
    "app|^ghp_madeUpMadeUpMadeUp00^|^AKIAMADEUPMADEUP0000^|x=^eyJtYWRlIjoxfQ.eyJ1cCI6Mn0.c2ln^",
    "ffmpeg|-f|flv|rtmp://host/live/^made-up00-made-up00^",
    /* Nothing to mask. */
    "x264|--pass|2|--keyint|250|--max-tokens|100|--tokenizer=bpe|--password-file|secret.txt|--passes=3",
    "sort|--key=2,2n|--key|3|-u|tokens.txt|key=value|monkey=banana7|--sort-key|name|--key|tls/server1.pem",
    "ffmpeg|-pass|1|-af|highpass=f=200,lowpass=3000|--low-pass|3000|-passlogfile|log|-c:v|h264|-map|0:a",
    "app|http://host:8080/a@b?w=640|git@host:r.git|ssh://git@host:22/r|img:1@sha256:00ff|rock64:a53@1200",
    "env|PWD=/home/me|psql|--no-password|db|--password|--host|db|docker|-u|1000:1000|-p|80:80|-phigh",
    "sh|-c|app --token \"$TOKEN\" PASSWORD=$PASS && mkdir -p out; grep token file",
    "mysql|-p|db||caf\xe9",
};

static void secrets_are_masked_and_nothing_else_is(void **state G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_auto(GStrv) parts = g_strsplit(lines[i], "^", -1);
        g_autofree char *line = g_strjoinv("", parts), *once = masked(line), *twice = masked(once);
        g_autoptr(GString) expected = g_string_new(NULL);
        for (size_t part = 0; parts[part]; part++)
            g_string_append(expected, part % 2 ? "***" : parts[part]);
        assert_string_equal(once, expected->str);
        assert_string_equal(twice, once);
    }
}

static void a_secret_is_found_after_a_long_argument(void **state G_GNUC_UNUSED)
{
    g_autofree char *filler = g_strnfill(100000, 'a'), *line = g_strconcat(filler, "|--token=", filler, NULL);
    g_autofree char *expected = g_strconcat(filler, "|--token=***", NULL), *result = masked(line);
    assert_true(g_str_equal(result, expected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_are_masked_and_nothing_else_is),
        cmocka_unit_test(a_secret_is_found_after_a_long_argument),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
