// For the few functions that a flow spends its time in.
#pragma once

// Compiles a function, with all that it calls, once more for AVX2 and BMI. The loader picks the one that
// suits. It does so before a sanitizer is ready.
#if defined(__x86_64__) && defined(__ELF__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)
#define WEIR_FOR_EACH_CPU [[gnu::target_clones("arch=x86-64-v3", "default"), gnu::flatten]]
#else
#define WEIR_FOR_EACH_CPU
#endif
