#include "elf/executable.h"

#include "elf/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SCRIPT_LINE_BYTES = 256 }; /* as in Linux */

static struct bf_executable of_elf(Elf *elf)
{
    GElf_Ehdr header;
    enum bf_isa isa = bf_elf_isa(elf);
    if (isa)
        return (struct bf_executable){.kind = BF_EXECUTABLE_PROGRAM, .isa = isa, .interpreter = bf_elf_loader(elf)};
    if (!gelf_getehdr(elf, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
        return (struct bf_executable){.kind = BF_EXECUTABLE_OBJECT};
    bool runs_here = header.e_machine && header.e_machine == bf_arch(BF_ISA_HOST)->compat_elf_machine &&
                     header.e_ident[EI_DATA] == ELFDATA2LSB;
    return (struct bf_executable){.kind = runs_here ? BF_EXECUTABLE_PROGRAM : BF_EXECUTABLE_FOREIGN,
                                  .machine = bf_unsupported_machine_name(header.e_machine, bf_elf_pointer_bytes(elf))};
}

/* `head` is the first `length` bytes of the file, and then a null. */
static struct bf_executable of_text(char *head, size_t length)
{
    size_t line = strcspn(head, "\n");
    bool binary = (line < length && head[line] == '\0') || g_str_has_prefix(head, ELFMAG);
    head[line] = '\0';
    char *name = g_str_has_prefix(head, "#!") ? head + 2 + strspn(head + 2, " \t") : head + line;
    size_t name_length = strcspn(name, " \t");
    if (binary || name_length == 0)
        return (struct bf_executable){.kind = binary ? BF_EXECUTABLE_DAMAGED : BF_EXECUTABLE_TEXT};
    char *interpreter = g_strndup(name, name_length), *rest = g_strstrip(name + name_length);
    return (struct bf_executable){
        .kind = BF_EXECUTABLE_SCRIPT, .interpreter = interpreter, .argument = *rest ? g_strdup(rest) : NULL};
}

struct bf_executable bf_executable_read(const char *path)
{
    bool may_run = g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0;
    g_autoptr(Elf) elf = may_run ? bf_elf_open(path) : NULL;
    if (elf)
        return of_elf(elf);
    int file = may_run ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return (struct bf_executable){.kind = BF_EXECUTABLE_UNREADABLE};
    char head[SCRIPT_LINE_BYTES] = "";
    ssize_t length = read(file, head, sizeof head - 1);
    close(file);
    return of_text(head, MAX(length, 0));
}

void bf_executable_clear(struct bf_executable *executable)
{
    g_free(executable->interpreter);
    g_free(executable->argument);
}

char *bf_resolve_in_root(const char *root, const char *path)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    int folder = open(root, O_PATH | O_CLOEXEC), file;
    if (folder < 0)
        return NULL;
    do /* EAGAIN means that something was renamed meanwhile, anywhere on the machine. */
        file = (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
    while (file < 0 && errno == EAGAIN);
    close(folder);
    if (file < 0)
        return NULL;
    g_autofree char *link = g_strdup_printf("/proc/thread-self/fd/%d", file);
    char *real = g_file_read_link(link, NULL);
    close(file);
    return real;
}

static unsigned isa_in_root(const char *root, const char *path)
{
    g_autofree char *real = bf_resolve_in_root(root, path);
    g_autoptr(Elf) elf = real ? bf_elf_open(real) : NULL;
    return elf ? BF_ISA_BIT(bf_elf_isa(elf)) & BF_ISA_ALL : 0;
}

unsigned bf_root_isas(const char *root)
{
    unsigned isas = isa_in_root(root, "/bin/sh");
    for (const char *const *folder = (const char *const[]){"/lib", "/lib64", "/usr/lib", NULL}; *folder; folder++) {
        g_autofree char *real = bf_resolve_in_root(root, *folder);
        g_autoptr(GDir) entries = real ? g_dir_open(real, 0, NULL) : NULL;
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *path = g_build_filename(*folder, name, NULL);
            isas |= g_str_has_prefix(name, "ld-") ? isa_in_root(root, path) : 0;
        }
    }
    return isas;
}
