/* Independent calls, which an out-of-order core runs while it waits for a chain of divisions in their caller. */
__attribute__((noinline)) static long in_the_shadow(long value)
{
    __asm__ volatile(".rept 6\n nop\n .endr" : "+r"(value));
    return value;
}

int main(void)
{
    double chain = 3;
    for (long i = 0; i < 500000; i++) {
        chain = 7 / chain;
        in_the_shadow(i);
    }
    return chain == 0;
}
