/// mini-gmp, and what the tests need of GMP beyond it.
#ifndef BUCKRAM_TESTS_WINDOWS_GMP_H
#define BUCKRAM_TESTS_WINDOWS_GMP_H

#include <mini-mpq.h>

#define GMP_EACH(type, call, ...) \
    do { \
        type gmp_list[] = {__VA_ARGS__}; \
        for (type *gmp_item = gmp_list; *gmp_item; gmp_item++) call(*gmp_item); \
    } while (0)

#define mpz_inits(...) GMP_EACH(mpz_ptr, mpz_init, __VA_ARGS__)
#define mpz_clears(...) GMP_EACH(mpz_ptr, mpz_clear, __VA_ARGS__)
#define mpq_inits(...) GMP_EACH(mpq_ptr, mpq_init, __VA_ARGS__)
#define mpq_clears(...) GMP_EACH(mpq_ptr, mpq_clear, __VA_ARGS__)

#endif
