/* dump FILE...: prints "dump FILE HEX" for each, which gets a file out through the console. */
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rbe");
        if (!file)
            continue;
        printf("dump %s ", argv[i]);
        for (int byte; (byte = getc(file)) != EOF;)
            printf("%02x", byte);
        putchar('\n');
        fclose(file);
    }
    return 0;
}
