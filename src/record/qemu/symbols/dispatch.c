#include "record/qemu/symbols/dispatch.h"

/* The C library's string functions are its only ifuncs on ARM. */
static bool is_string_function(const char *name)
{
    name += strspn(name, "_");
    name += g_str_has_prefix(name, "libc_") ? strlen("libc_") : 0;
    static const char *const names[] = {"memcpy", "memmove", "memset", "memchr", "strlen"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_has_prefix(name, names[i]))
            return true;
    return false;
}

static const struct bf_symbol *find(const struct bf_binary *binary, bool (*wanted)(const struct bf_symbol *))
{
    for (unsigned i = 0; i < binary->symbols->len; i++) {
        const struct bf_symbol *symbol = &g_array_index(binary->symbols, struct bf_symbol, i);
        if (symbol->name && wanted(symbol))
            return symbol;
    }
    return NULL;
}

static bool is_own_ifunc(const struct bf_symbol *symbol)
{
    return symbol->indirect && !is_string_function(symbol->name);
}

static bool is_getauxval(const struct bf_symbol *symbol)
{
    return g_str_equal(symbol->name, "getauxval");
}

/* Counts the A64 instructions B and BL that lead to `target`. */
static unsigned count_calls(const struct bf_binary *binary, uint64_t target)
{
    unsigned calls = 0;
    for (size_t at = 0; at + sizeof(uint32_t) <= binary->size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, binary->bytes + at, sizeof word);
        calls += (word & 0x7fffffff) == (0x14000000 | ((target - at) >> 2 & 0x03ffffff));
    }
    return calls;
}

static bool mentions(const struct bf_binary *binary, const char *text)
{
    return memmem(binary->bytes, binary->size, text, strlen(text)) != NULL;
}

/* The outline atomics ask too, through __getauxval, but their answer steers no other code. */
static bool asks_for_features(const struct bf_binary *binary)
{
    if (g_hash_table_contains(binary->needed, "getauxval") || mentions(binary, "/proc/cpuinfo") ||
        mentions(binary, "/proc/self/auxv"))
        return true;
    if (!binary->has_all_symbols)
        return binary->has_indirect_calls || g_hash_table_contains(binary->names, "__getauxval") ||
               find(binary, is_own_ifunc);
    const struct bf_symbol *getauxval = find(binary, is_getauxval);
    unsigned calls_of_atomics = g_hash_table_contains(binary->names, "__aarch64_have_lse_atomics");
    return find(binary, is_own_ifunc) ||
           (getauxval && (!binary->arm64 || count_calls(binary, getauxval->offset) > calls_of_atomics));
}

enum bf_dispatch bf_dispatch_of_file(const struct bf_binary *binary, const char *path)
{
    /* OpenSSL may try an instruction to see whether it faults, so hiding a feature need not stop it. */
    g_autofree char *name = g_path_get_basename(path);
    if (g_str_has_prefix(name, "libcrypto.so") || (binary && mentions(binary, "OPENSSL_armcap")))
        return BF_DISPATCH_CHOSEN;
    return !binary || asks_for_features(binary) ? BF_DISPATCH_UNSURE : BF_DISPATCH_FIXED;
}

enum bf_dispatch bf_dispatch_of_function(enum bf_dispatch of_file, const char *name)
{
    bool chosen = name && (g_str_has_prefix(name, "__aarch64_") || (name[0] == '_' && is_string_function(name)));
    return chosen ? BF_DISPATCH_CHOSEN : of_file;
}
