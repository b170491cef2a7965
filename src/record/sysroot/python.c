#include "record/sysroot/python.h"

#include "arch/arch.h"
#include "elf/executable.h"
#include "record/sysroot/tool.h"
#include "record/sysroot/tree.h"

/* For any version, with only its minimal library. Python 3 also gets the modules that its versions share, and those
 * that are private to a package. As in an installation, a file with wrong syntax is passed over. */
static const char script[] = "import os, py_compile, re, sys\n"
                             "root, name = sys.argv[1:]\n"
                             "tops = ['/usr/lib', '/usr/share'] if name >= 'python3' else ['/usr/lib/' + name]\n"
                             "for top in tops:\n"
                             "    for folder, folders, files in os.walk(root + top):\n"
                             "        if folder == root + top:\n"
                             "            folders[:] = [f for f in folders\n"
                             "                          if f == name or not re.match(r'doc$|pypy|python\\d\\.', f)]\n"
                             "        for path in [folder + '/' + f for f in files if f.endswith('.py')]:\n"
                             "            if os.path.isfile(path):\n"
                             "                try:\n"
                             "                    py_compile.compile(path, None, path[len(root):], True)\n"
                             "                except py_compile.PyCompileError:\n"
                             "                    pass\n";

/* With the loader and libraries of the tree `tools`, which may be of a newer release than this system. */
static void add_fetched_python(GStrvBuilder *command, const char *tools, const char *name)
{
    g_autofree char *python = g_strconcat(tools, "/usr/bin/", name, NULL);
    g_auto(bf_executable) file = bf_executable_read(python);
    g_autofree char *home = g_strconcat("PYTHONHOME=", tools, "/usr", NULL);
    g_autofree char *loader = file.interpreter ? g_strconcat(tools, file.interpreter, NULL) : NULL;
    g_strv_builder_add(command, home);
    if (loader)
        g_strv_builder_add_many(command, loader, "--library-path", "$ORIGIN/../$LIB", NULL);
    g_strv_builder_add(command, python);
}

/* Byte code depends on Python's version but not on the architecture, so a Python that runs natively makes it: the
 * system's if it has that version, and else that of the sysroot's release. */
static int compile(const struct bf_packages *request, const char *root, const char *scratch, const char *name,
                   struct bf_error *err)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    /* Neither the user's variables nor the files in the working folder may act on it. */
    g_strv_builder_add_many(command, "env", "-i", "--chdir=/", NULL);
    g_autofree char *installed = g_strconcat("/usr/bin/", name, NULL);
    if (g_file_test(installed, G_FILE_TEST_IS_EXECUTABLE)) {
        g_strv_builder_add_many(command, installed, NULL);
    } else {
        g_autofree char *package = g_strconcat(name, "-minimal", NULL), *tools = g_build_filename(scratch, name, NULL);
        struct bf_packages native = *request;
        native.arch = bf_arch(BF_ISA_HOST)->userland;
        native.names = (char *[]){package, NULL};
        native.finish = NULL;
        if (bf_packages_unpack(&native, tools, err) < 0)
            return bf_error_set(err, "cannot get the %s that compiles the sysroot's library: %s", package,
                                err->message);
        add_fetched_python(command, tools, name);
    }
    request->progress("compiling Python's library");
    g_strv_builder_add_many(command, "-S", "-B", "-W", "ignore", "-c", script, root, name, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    if (bf_tool_run((const char **)argv, NULL, err) < 0)
        return bf_error_set(err, "cannot compile Python's library in %s; check that the disk has room\n%s", root,
                            err->message);
    return 0;
}

/* Where the sysroot lacks one of these, its Python would import from the host's. */
static int make_site_folders(const char *root, const char *name, struct bf_error *err)
{
    g_autofree char *local = g_strconcat(root, "/usr/local/lib/", name, "/dist-packages", NULL);
    g_autofree char *shared = g_strconcat(root, "/usr/lib/python3/dist-packages", NULL);
    for (const char *const *folder = (const char *const[]){local, shared, NULL}; *folder; folder++)
        if (g_mkdir_with_parents(*folder, 0777) != 0)
            return bf_tree_failure(*folder, err);
    return 0;
}

int bf_python_install(const struct bf_packages *request, const char *root, const char *scratch, struct bf_error *err)
{
    g_autofree char *libraries = g_build_filename(root, "usr/lib", NULL);
    g_autoptr(GPtrArray) folders = bf_tree_list(libraries);
    for (unsigned i = 0; i < folders->len; i++) {
        g_autofree char *name = g_path_get_basename(folders->pdata[i]);
        g_autofree char *landmark = g_build_filename(folders->pdata[i], "os.py", NULL);
        if (g_regex_match_simple("^python\\d\\.\\d+\\z", name, G_REGEX_RAW, 0) &&
            g_file_test(landmark, G_FILE_TEST_EXISTS) &&
            (make_site_folders(root, name, err) < 0 || compile(request, root, scratch, name, err) < 0))
            return -1;
    }
    return 0;
}
