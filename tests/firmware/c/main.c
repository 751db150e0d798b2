// Generates every task through the C interface, and prints checksums for `run` to judge.

#include <inttypes.h>

#include "check.h"
#include "tables.h"

static seqmill_task task;
static _Alignas(4) uint8_t bytes[3][156];
static uint16_t halves[3][152];
static uint32_t words[3][152];

// The same example in buffers of each width that holds it, and labelled again.
static uint32_t with_generated(uint32_t sum, const seqmill_source *source, seqmill_sizes sizes) {
    size_t length, same;
    OK(seqmill_generate_u32(&task, source, 5, 150, words[0], words[1], 152, &length));
    OK(seqmill_label_u32(&task, words[0], words[2], length));
    bool small = sizes.n_tokens <= 256 && sizes.n_labels <= 255;
    uint8_t *tokens = bytes[0] + source->index % 2, *labels = bytes[1] + source->index % 2;
    REQUIRE(seqmill_generate_u8(&task, source, 5, 150, tokens, labels, 152, &same) == (small ? SEQMILL_OK : SEQMILL_NARROW_TYPE));
    if (small) {
        REQUIRE(same == length);
        OK(seqmill_generate_u16(&task, source, 5, 150, halves[0], halves[1], 152, &same));
        OK(seqmill_label_u8(&task, tokens, bytes[2], length));
        OK(seqmill_label_u16(&task, halves[0], halves[2], length));
    }
    for (size_t i = 0; i < length; i++) {
        uint32_t token = words[0][i], label = words[1][i];
        REQUIRE(label == words[2][i]);
        REQUIRE(!small || (tokens[i] == token && labels[i] == (uint8_t)label));
        REQUIRE(!small || (halves[0][i] == token && halves[1][i] == (uint16_t)label));
        REQUIRE(!small || (bytes[2][i] == labels[i] && halves[2][i] == halves[1][i]));
        sum = seqmill_checksum_word(seqmill_checksum_word(sum, token), label);
    }
    return seqmill_checksum_word(sum, length);
}

static void check(const char *form, const char *name, seqmill_status constructed) {
    OK(constructed);
    seqmill_sizes sizes;
    OK(seqmill_task_sizes(&task, 512, &sizes));
    uint32_t stepped = SEQMILL_CHECKSUM_NEW, filled = stepped, split = stepped;
    for (seqmill_source source = {SEED, 0xFFFFFFFA, 3, NULL, NULL}; source.index < 0x100000006; source.index++) {
        seqmill_steps steps;
        OK(seqmill_steps_open(&steps, &task, &source, 5, 150));
        OK(seqmill_steps_checksum(&steps, &stepped));
        OK(seqmill_steps_open_in(&steps, &task, &source, 5, 150, 0, 80));
        OK(seqmill_steps_checksum(&steps, &split));
        filled = with_generated(filled, &source, sizes);
    }
    REQUIRE(stepped == filled);
    printf("checksum|%s|%s|0x%08" PRIx32 "\nsplit|%s|%s|0x%08" PRIx32 "\n", form, name, filled, form, name, split);
#ifdef __arm__
    measure(&task, form, name);
#endif
}

int main(void) {
    const uint32_t half = SEQMILL_CHANCE(0.5), biased = SEQMILL_CHANCE(0.3), state = SEQMILL_LABEL_STATE;
    check("code", "parity", seqmill_parity(&task, half));
    check("code", "parity --prob1 0.3", seqmill_parity(&task, biased));
    check("code", "gridworld", seqmill_gridworld(&task, 9, half, state));
    check("code", "gridworld --label-type boundary", seqmill_gridworld(&task, 9, half, SEQMILL_LABEL_BOUNDARY));
    check("code", "abab", seqmill_abab(&task, SEQMILL_CHANCE(0.25), half, state));
    check("code", "add", seqmill_add(&task, 2, half, state));
    check("code", "add --n-addends 5 --prob1 0.3 --label-type digit", seqmill_add(&task, 5, biased, SEQMILL_LABEL_DIGIT));
    check("code", "flipflop", seqmill_flipflop(&task, 2));
    check("code", "cyclic", seqmill_cyclic(&task, 5, 2));
    check("code", "dihedral", seqmill_dihedral(&task, 4, state));
    check("code", "quaternion", seqmill_quaternion(&task));
    check("code", "symmetric", seqmill_symmetric(&task, 5, 3, state));
    check("code", "symmetric --n 12 --n-actions 479001600", seqmill_symmetric(&task, 12, 479001600, state));
    check("code", "alternating", seqmill_alternating(&task, 5, state));

    seqmill_permutation generators[2];
    OK(seqmill_permutation_pack((uint8_t[]){1, 2, 3, 4, 0}, 5, &generators[0]));
    OK(seqmill_permutation_pack((uint8_t[]){1, 0, 2, 3, 4}, 5, &generators[1]));
    check("code", "permutation_reset", seqmill_permutation_reset(&task, 5, generators, 2, NULL));
    check("code", "permutation_reset --perm-probs 0.3,0.7", seqmill_permutation_reset(&task, 5, generators, 2, &biased));

    check("code", "group", seqmill_symmetric_group(&task, 5, 5));
    check("code", "group --group A5", seqmill_alternating_group(&task, 5));
    check("code", "group --group A4_x_Z5", seqmill_group(&task, (seqmill_factor[]){{'A', 4}, {'Z', 5}}, 2));
    check("code", "even_pairs", seqmill_even_pairs(&task));
    check("code", "cycle_navigation", seqmill_cycle_navigation(&task));
    check("code", "modular_arithmetic", seqmill_modular_arithmetic(&task, 5));
    check("code", "flipflop_lm", seqmill_flipflop_lm(&task, SEQMILL_CHANCE(0.8)));
    check("code", "dyck", seqmill_dyck(&task, 2, 3, SEQMILL_LABEL_DEPTH));
    check("code", "tomita --grammar 4", seqmill_tomita(&task, 4, SEQMILL_LABEL_ACCEPT));
    static const uint16_t moves[] = {0, 1, 2, 0, 1, 2};
    static const uint32_t labels[] = {0, 1, 2};
    check("code", "dfa --machine [[0,1],[2,0],[1,2]]", seqmill_dfa(&task, 3, 2, moves, labels));
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        check("table", tables[i].name, seqmill_table(&task, tables[i].parts));
    }
    printf("scenario|masks|0x%08" PRIx32 "\n", masks());
    printf("scenario|sampling|0x%08" PRIx32 "\n", sampling());
    check_errors();
    check_manual();
    return 0;
}
