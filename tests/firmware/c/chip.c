// What only a Cortex-M has: its start, and the costs of a task.

#include <inttypes.h>

#include "check.h"

extern char __stack[];
void _start(void);

static void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= 0xF << 20; // Switches the floating-point unit on.
#endif
    _start();
}

__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*reset)(void);
} vectors = {__stack, reset};

static const seqmill_task *task;
static _Alignas(4) uint8_t bytes[2][516];
static uint32_t words[2][152];

// SysTick counts down, and under `-icount` in step with the instructions.
static volatile uint32_t *const systick = (volatile uint32_t *)0xE000E010;
#define TICKS(work) ({ uint32_t before = systick[2]; work; (before - systick[2]) & 0xFFFFFF; })

__attribute__((noinline)) static uint32_t stack_of(seqmill_status (*work)(uint64_t)) {
    volatile uint32_t *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    int depth;
    for (depth = 1; depth < 512; depth++) top[-depth] = 0xC5ACCE55;
    OK(work(0));
    for (depth = 511; depth > 0 && top[-depth] == 0xC5ACCE55; depth--) {}
    return 4 * depth;
}

static seqmill_status generate_bytes(uint64_t index) {
    static seqmill_source source = {.seed = 7};
    size_t length;
    source.index = index;
    return seqmill_generate_u8(task, &source, 512, 512, bytes[0], bytes[1], 516, &length);
}

static seqmill_status generate_words(uint64_t index) {
    static seqmill_source source = {.seed = 7};
    size_t length;
    source.index = index;
    return seqmill_generate_u32(task, &source, 150, 150, words[0], words[1], 152, &length);
}

void measure(const seqmill_task *measured, const char *form, const char *name) {
    systick[1] = 0xFFFFFF;
    systick[0] = 5;
    task = measured;
    seqmill_sizes sizes;
    OK(seqmill_task_sizes(task, 512, &sizes));
    bool small = generate_bytes(0) == SEQMILL_OK;
    seqmill_status (*generate)(uint64_t) = small ? generate_bytes : generate_words;
    uint32_t rounds = 50000;
    uint64_t ticks = 0, known = TICKS(__asm__ volatile(".syntax unified\n1: subs %0, #1\nbne 1b" : "+l"(rounds) :: "cc"));
    for (int index = 0; index < 8; index++) ticks += TICKS(generate(index));
    uint32_t count = ticks * 100000 / known, tokens = 8 * (small ? sizes.row_length : 150);
    printf("cost|%s|%s|%" PRIu32 "|0|%" PRIu32 "|%" PRIu32 "\n", form, name, count, tokens, stack_of(generate));
}
