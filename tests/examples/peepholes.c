#include <stdio.h>

/* A function is named after the rule that must fire in it, or `no_` and the rule that must not. */

int multiply(int x) { return 8 * x; }
int no_multiply(int x) { return x * 6; }
unsigned divide(unsigned x) { return x / 16; }
int no_divide(int x) { return x / 16; }
unsigned cancel(unsigned x, unsigned y) { return (y + x) - y; }
unsigned no_cancel(unsigned x, unsigned y) { return y - (x + y); }
unsigned constants(unsigned x) { return x + 4000000000u + 500000000u; }
int same_load(int* p) { return *p - *p; }
short narrow_load(long* p) { return (short)*p; }

int no_same_load_past_store(int* p, int* q) {
    int first = *p;
    *q += 5;
    return first - *p;
}

int no_same_load_volatile(volatile int* p) { return *p - *p; }

short no_narrow_load_past_store(long* p, long* q) {
    long old = *p;
    *q = 77;
    return (short)old;
}

static void bump(long* p) { ++*p; }

short no_narrow_load_past_call(long* p) {
    long old = *p;
    bump(p);
    return (short)old;
}

short no_narrow_load_into_loop(long* p, int count) {
    long old = *p;
    short sum = 0;
    while (count-- > 0) {
        sum ^= (short)old;
        *p += 3;
    }
    return sum;
}

int main(void) {
    for (int i = -40; i < 40; i += 7) {
        int n = i;
        long l = i * 100003L;
        printf("%d %d %u %d\n", multiply(i), no_multiply(i), divide(i), no_divide(i));
        printf("%u %u %u %d %d\n", cancel(i, 9), no_cancel(i, 9), constants(i), same_load(&n), narrow_load(&l));
        printf("%d %d\n", no_same_load_past_store(&n, &n), no_same_load_volatile(&n));
        printf("%d\n", no_narrow_load_past_call(&l));
        printf("%d\n", no_narrow_load_into_loop(&l, 3));
        printf("%d\n", no_narrow_load_past_store(&l, &l));
    }
}
