/* change_files PATH...: tries every way to change each file, and prints a line of those that worked. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char beside[4096];
        snprintf(beside, sizeof beside, "%s.new", argv[i]);
        if (write(open(argv[i], O_WRONLY | O_APPEND | O_CREAT, 0644), "x", 1) == 1)
            printf("write ");
        if (truncate(argv[i], 1) == 0)
            printf("truncate ");
        if (open(beside, O_WRONLY | O_CREAT, 0644) >= 0 && rename(beside, argv[i]) == 0)
            printf("replace ");
        if (unlink(argv[i]) == 0)
            printf("unlink ");
        printf("\n");
    }
    return 0;
}
