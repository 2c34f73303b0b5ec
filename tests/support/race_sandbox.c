// Criterion maps each test's sandbox at 0x200000000000 plus 2^24 times a number from rand_r, where
// ThreadSanitizer keeps its shadow memory. These numbers lead to a range that it leaves to programs
// on x86-64. Nothing else in the tests calls rand_r.
#include <stdlib.h>

__attribute__((visibility("default"))) int rand_r(unsigned *seed) {
    return 0x350000 + (int)(++*seed % 0x4000);
}
