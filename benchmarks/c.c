// Times the C interface beside plain loops, for c.py. Each line is: job|seconds|peer|seconds|bytes written.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "seqmill.h"
#include "tables.h"

#define MOST 10000019
#define OK(call) ((call) == SEQMILL_OK ? (void)0 : (fprintf(stderr, "failed: %s\n", #call), exit(1)))

static uint32_t first[MOST], second[MOST];
static double weights[MOST];
static uint64_t slots[MOST];
static seqmill_task task;
static seqmill_source source = {.seed = 7};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

// The shortest mean time of `work`, which handles `size` items. Each try takes the same indices, so
// that none is lucky in its masks.
#define SECONDS(size, work) ({                                                            \
    double best = 1e9, end = now() + 0.1;                                                 \
    for (int tries = 0, calls = 1 + 500000 / (size); tries < 3 || now() < end; tries++) { \
        double start = now();                                                             \
        source.index = 0;                                                                 \
        for (int call = 0; call < calls; call++, source.index++) {                        \
            work;                                                                         \
            __asm__ volatile("" : : "r"(first), "r"(second), "r"(slots) : "memory");      \
        }                                                                                 \
        double seconds = (now() - start) / calls;                                         \
        if (seconds < best) best = seconds;                                               \
    }                                                                                     \
    best; })

#define ROW(job, size, ours, peer, theirs, bytes) \
    printf("%s|%g|%s|%g|%zu\n", job, SECONDS(size, ours), peer, SECONDS(size, theirs), (size_t)(bytes))

// GCC would save space, not time, in what runs only once.
#define HOT __attribute__((hot, noinline, flatten)) static

static inline uint64_t splitmix(uint64_t *state) {
    uint64_t word = *state += 0x9E3779B97F4A7C15u;
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9u;
    word = (word ^ word >> 27) * 0x94D049BB133111EBu;
    return word ^ word >> 31;
}

static inline uint32_t below(uint64_t *state, uint32_t bound) { return (splitmix(state) >> 32) * bound >> 32; }

static inline uint64_t seeded(void) { return source.seed ^ source.index * 0xD1342543DE82EF95u; }

// A draw and a lookup for each token. Users number their states by label, so no label is looked up.
#define WALK(table, n_tokens, length, use)                            \
    for (uint64_t rng = seeded(), i = 0, label = 0; i < (length); i++) { \
        uint32_t token = below(&rng, n_tokens);                       \
        label = table##_moves[label * (n_tokens) + token];            \
        use;                                                          \
    }

#define FILL(job, bits, table, n_tokens, length) do {                                               \
    uint##bits##_t *tokens = (void *)first, *labels = (void *)second;                               \
    size_t written;                                                                                 \
    ROW(job, length, OK(seqmill_generate_u##bits(&task, &source, length, length, tokens, labels, MOST, &written)), \
        "splitmix64 and a table", WALK(table, n_tokens, length, (tokens[i] = token, labels[i] = label)), \
        (length) * bits / 4);                                                                       \
} while (0)

static void step(uint32_t length) {
    seqmill_steps steps;
    OK(seqmill_steps_open(&steps, &task, &source, length, length));
    for (size_t i = 0; seqmill_steps_next(&steps, &first[i], &second[i]) == SEQMILL_OK; i++) {}
}

static void plain_label(size_t length) {
    for (size_t i = 0, label = 0; i < length && first[i] < 2; i++) second[i] = label = grid_moves[2 * label + first[i]];
}

HOT void examples(void) {
    OK(seqmill_gridworld(&task, 11, SEQMILL_CHANCE(0.5), SEQMILL_LABEL_STATE));
    FILL("Fill gridworld 11, 37 bytes", 8, grid, 2, 37);
    FILL("Fill gridworld 11, 1,003 bytes", 8, grid, 2, 1003);
    FILL("Fill gridworld 11, 10 million uint32", 32, grid, 2, MOST);
    ROW("Step gridworld 11, 1,003 tokens", 1003, step(1003),
        "splitmix64 and a table", WALK(grid, 2, 1003, (first[i] = token, second[i] = label)), 8 * 1003);
    ROW("Label gridworld 11, 1,003 uint32", 1003, OK(seqmill_label_u32(&task, first, second, 1003)),
        "a table", plain_label(1003), 4 * 1003);
    OK(seqmill_table(&task, &grid));
    FILL("Fill gridworld 11 from its table, 1,003 bytes", 8, grid, 2, 1003);
    OK(seqmill_cyclic(&task, 300, 7));
    FILL("Fill cyclic 300 with 7 tokens, 1,003 uint16", 16, ring, 7, 1003);
    OK(seqmill_symmetric(&task, 5, 3, SEQMILL_LABEL_STATE));
    FILL("Fill S5, 1,003 bytes", 8, s5, 3, 1003);
    OK(seqmill_table(&task, &s5));
    FILL("Fill S5 from its table, 1,003 bytes", 8, s5, 3, 1003);
}

static seqmill_span spans[MOST / 10 + 1];
static seqmill_mask mask = {.spans = spans, .capacity = MOST / 10 + 1};

static inline void hide(size_t start, size_t count) {
    for (size_t i = start; i < start + count; i++) first[i] = 3072;
}

static void plain_codec(uint32_t frames, uint32_t codebooks) {
    uint64_t rng = seeded();
    for (int span = 0; span < 5; span++) {
        uint32_t width = below(&rng, frames / 20 + 1);
        hide((size_t)below(&rng, frames - width + 1) * codebooks, (size_t)width * codebooks);
    }
}

// Exactly half of the frames, in spans of 10 that do not overlap: Knuth's Algorithm S.
static void plain_spans(uint32_t frames) {
    uint64_t rng = seeded();
    for (uint32_t wanted = frames / 20, places = frames - 9 * wanted, frame = 0; wanted; places--, frame++) {
        if (below(&rng, places) < wanted) hide(frame, 10), frame += 9, wanted--;
    }
}

#define CODEC(job, frames, codebooks)                                                                        \
    ROW(job, frames / 20, (OK(seqmill_mask_codec(&(seqmill_codec_masking){5, {1, 20}, {0, 1}}, &source, frames, codebooks, &mask)), \
                      OK(seqmill_mask_apply_u32(&mask, first, frames * codebooks, codebooks, 3072))),        \
        "splitmix64 and a loop", plain_codec(frames, codebooks), frames * codebooks * 4 / 8)

#define SPANS(job, frames)                                                                                   \
    ROW(job, frames, (OK(seqmill_mask_spans(&(seqmill_span_masking){{1, 2}, 10, 0, false}, &source, frames, &mask)), \
                      OK(seqmill_mask_apply_u32(&mask, first, frames, 1, 3072))),                            \
        "splitmix64 and a loop", plain_spans(frames), frames * 4 / 2)

HOT void masks(void) {
    CODEC("Time masks, 213 × 4 uint32", 213, 4);
    CODEC("Time masks, 90,001 × 8 uint32", 90001, 8);
    SPANS("Span masks, 749 uint32", 749);
    SPANS("Span masks, 1,000,003 uint32", 1000003);
}

#define DRAWS 100003

static void plain_draws(uint32_t count) {
    for (uint64_t rng = seeded(), i = 0; i < DRAWS; i++) {
        uint64_t word = splitmix(&rng), own = (word >> 32) * count >> 32, slot = slots[own];
        uint32_t alias = slot >> 32, keep = -(uint32_t)((uint32_t)word < (uint32_t)slot);
        first[i] = alias ^ ((alias ^ own) & keep);
    }
}

static void one_by_one(uint32_t count) {
    for (size_t i = 0; i < DRAWS; i++, source.index++) OK(seqmill_weights_draw(slots, count, &source, &first[i]));
}

HOT void draws(const char *singly, const char *at_once, uint32_t count) {
    for (uint32_t item = 0; item < count; item++) weights[item] = 1.0 / (1 + item % 1009);
    OK(seqmill_weights_build(weights, count, slots, second));
    const char *peer = "splitmix64 and an alias table";
    ROW(singly, DRAWS, one_by_one(count), peer, plain_draws(count), 4 * DRAWS);
    ROW(at_once, DRAWS, (OK(seqmill_weights_fill(slots, count, &source, first, DRAWS)), source.index += DRAWS),
        peer, plain_draws(count), 4 * DRAWS);
}

int main(void) {
    examples();
    masks();
    draws("100,003 draws from 1,009 weights, one by one", "100,003 draws from 1,009 weights, at once", 1009);
    draws("100,003 draws from 10 million weights, one by one", "100,003 draws from 10 million weights, at once", MOST);
    return 0;
}
