#include "record/program.h"

#include "elf/executable.h"
#include "record/status.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* The kernel's own limits. */
enum { MAX_INTERPRETERS = 4, HEAD_BYTES = 256 };

#define STANDARD_PATH "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin:/usr/games"

/* Names for a refusal. */
static const struct machine {
    unsigned number, word_class;
    const char *name;
} other_machines[] = {
    {EM_386, ELFCLASS32, "32-bit x86"}, {EM_RISCV, ELFCLASS64, "RISC-V"}, {EM_MIPS, ELFCLASS32, "MIPS"},
    {EM_PPC64, ELFCLASS64, "POWER"},    {EM_S390, ELFCLASS64, "IBM Z"},
};

static char *existing(const char *root, const char *path)
{
    if (root)
        return bf_resolve_in_root(root, path);
    return access(path, F_OK) == 0 ? g_strdup(path) : NULL;
}

/* The first executable file of that name or, so that the message can say what is wrong with it, the first file. */
static char *search(const char *root, const char *folders, const char *name)
{
    g_auto(GStrv) list = g_strsplit(folders, ":", -1);
    g_autofree char *first = NULL;
    for (char **folder = list; *folder; folder++) {
        g_autofree char *candidate = g_build_filename(**folder ? *folder : ".", name, NULL);
        g_autofree char *path = existing(root, candidate);
        if (!path || g_file_test(path, G_FILE_TEST_IS_DIR))
            continue;
        if (access(path, X_OK) == 0)
            return g_steal_pointer(&path);
        if (!first)
            first = g_steal_pointer(&path);
    }
    return g_steal_pointer(&first);
}

/* A path that the user spelled out through the sysroot's folder has its links resolved inside it too. */
static char *locate_in_sysroot(const char *name, const char *sysroot)
{
    if (!strchr(name, '/'))
        return search(sysroot, STANDARD_PATH, name);
    g_autofree char *root = g_canonicalize_filename(sysroot, NULL);
    g_autofree char *absolute = g_canonicalize_filename(name, NULL);
    if (g_str_has_prefix(absolute, root) && absolute[strlen(root)] == '/')
        return bf_resolve_in_root(sysroot, absolute + strlen(root));
    return g_path_is_absolute(name) ? bf_resolve_in_root(sysroot, name) : NULL;
}

static char *locate(const char *name, const char *sysroot)
{
    char *inside = sysroot ? locate_in_sysroot(name, sysroot) : NULL;
    if (inside)
        return inside;
    if (strchr(name, '/'))
        return existing(NULL, name);
    const char *folders = g_getenv("PATH");
    return search(NULL, folders ? folders : STANDARD_PATH, name);
}

static int explain_missing(const char *name, const char *sysroot, int *failure_status, struct bf_error *err)
{
    *failure_status = BF_STATUS_NOT_FOUND;
    if (!*name)
        return bf_error_set(err, "the command is empty; name a program after --");
    if (strchr(name, '/')) {
        int cause = access(name, F_OK) < 0 ? errno : ENOENT;
        *failure_status = cause == ENOENT ? BF_STATUS_NOT_FOUND : BF_STATUS_CANNOT_RUN;
        return bf_error_set(err, "cannot run %s: %s; check the path", name, g_strerror(cause));
    }
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return bf_error_set(err, "%s: command not found; for the file in this folder, write ./%s", name, name);
    if (strpbrk(name, " |<>;="))
        return bf_error_set(err,
                            "%s: command not found; give each argument as a word of its own, or use sh -c "
                            "for a line of shell",
                            name);
    if (sysroot)
        return bf_error_set(err, "%s: command not found in %s or on PATH; add its package with 'boardfit sysroot'",
                            name, sysroot);
    return bf_error_set(err, "%s: command not found; check the spelling, or give its path", name);
}

static int check_executable(const char *path, struct bf_error *err)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return bf_error_set(err, "cannot run %s: it is a folder; name the program inside it", path);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return bf_error_set(err, "cannot run %s: it is not a regular file; name a program", path);
    if (access(path, X_OK) == 0)
        return 0;
    g_autofree char *quoted = g_shell_quote(path);
    return bf_error_set(err, "cannot run %s: it is not executable; run chmod +x %s, or move it off a noexec mount",
                        path, quoted);
}

static bool read_elf_header(int file, GElf_Ehdr *header)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    bool valid = elf && gelf_getehdr(elf, header);
    elf_end(elf);
    return valid;
}

static int identify_binary(const char *path, const GElf_Ehdr *header, enum bf_isa *isa, struct bf_error *err)
{
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return bf_error_set(err, "cannot run %s: it is an object file or a core dump; name a linked program", path);
    *isa = bf_executable_isa(header);
    const enum bf_isa host = BF_ISA_HOST;
    bool runs_here = header->e_machine == EM_386 && host == BF_ISA_X86_64;
    if (*isa != BF_ISA_UNKNOWN || runs_here)
        return 0;
    const char *name = "another architecture";
    for (size_t i = 0; i < G_N_ELEMENTS(other_machines); i++)
        if (other_machines[i].number == header->e_machine && other_machines[i].word_class == header->e_ident[EI_CLASS])
            name = other_machines[i].name;
    return bf_error_set(err, "cannot run %s: it is built for %s; build it for x86-64, arm64 or armhf", path, name);
}

/* The interpreter of a script that starts with `head`. Empty if it names none. */
static char *interpreter_of(const char *head)
{
    struct bf_executable script = bf_executable_of_script(head);
    char *interpreter = g_strdup(script.interpreter ? script.interpreter : "");
    bf_executable_clear(&script);
    return interpreter;
}

/* Sets `isa` for a binary, or `interpreter` for a script. */
static int inspect(const char *path, enum bf_isa *isa, char **interpreter, struct bf_error *err)
{
    if (check_executable(path, err) < 0)
        return -1;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0; /* a program may be executable but not readable */
    char head[HEAD_BYTES + 1] = "";
    ssize_t length = read(file, head, HEAD_BYTES);
    GElf_Ehdr header;
    bool elf = read_elf_header(file, &header);
    close(file);
    if (elf)
        return identify_binary(path, &header, isa, err);
    size_t first_line = strcspn(head, "\n");
    bool binary = (ssize_t)first_line < length && head[first_line] == '\0';
    if (binary || g_str_has_prefix(head, ELFMAG))
        return bf_error_set(err, "cannot run %s: it is damaged, or not a Linux program; build it again for Linux",
                            path);
    *interpreter = interpreter_of(head);
    return 0;
}

static int explain_missing_interpreter(const char *script, const char *interpreter, struct bf_error *err)
{
    if (g_str_has_suffix(interpreter, "\r"))
        return bf_error_set(err, "cannot run %s: its #! line ends in a carriage return; save it with Unix line ends",
                            script);
    return bf_error_set(err, "cannot run %s: its interpreter %s is missing; install that, or mend the #! line", script,
                        interpreter);
}

static int identify(struct bf_program *program, const char *sysroot, int *failure_status, struct bf_error *err)
{
    const char *path = program->path;
    g_autofree char *current = g_strdup(path);
    *failure_status = BF_STATUS_CANNOT_RUN;
    for (int depth = 0; depth <= MAX_INTERPRETERS; depth++) {
        g_autofree char *interpreter = NULL;
        if (inspect(current, &program->isa, &interpreter, err) < 0)
            return -1;
        program->needs_shell = interpreter && !*interpreter;
        if (!interpreter || program->needs_shell)
            return 0;
        g_autofree char *script = current;
        current = strchr(interpreter, '/') ? locate(interpreter, sysroot) : existing(NULL, interpreter);
        if (!current) {
            *failure_status = BF_STATUS_NOT_FOUND;
            return explain_missing_interpreter(script, interpreter, err);
        }
    }
    return bf_error_set(err, "cannot run %s: its interpreters are scripts, nested too deep; mend the #! line", path);
}

int bf_program_find(const char *name, const char *sysroot, struct bf_program *program, int *failure_status,
                    struct bf_error *err)
{
    *program = (struct bf_program){.path = locate(name, sysroot)};
    if (!program->path)
        return explain_missing(name, sysroot, failure_status, err);
    int status = 0;
    if (identify(program, sysroot, &status, err) == 0)
        return 0;
    *failure_status = status;
    bf_program_clear(program);
    return -1;
}

void bf_program_clear(struct bf_program *program)
{
    g_clear_pointer(&program->path, g_free);
}
