// Bad arguments get their status codes, and a caller's generator is used as it should be.

#include "check.h"

static uint32_t count_calls(void *calls) {
    ++*(uint32_t *)calls;
    return 0xA0000000;
}

void check_errors(void) {
    static seqmill_task task;
    seqmill_source source = {.seed = 1};
    seqmill_steps steps;
    seqmill_labeller labeller;
    uint8_t tokens[8] = {0}, labels[8];
    uint32_t token, label, words[8];
    size_t length;

    REQUIRE(seqmill_steps_open(&steps, &task, &source, 8, 8) == SEQMILL_NOT_OPEN);
    REQUIRE(seqmill_steps_next(&steps, &token, &label) == SEQMILL_NOT_OPEN);
    REQUIRE(seqmill_parity(NULL, 0) == SEQMILL_BAD_POINTER);
    REQUIRE(seqmill_table(&task, NULL) == SEQMILL_BAD_POINTER);
    REQUIRE(seqmill_symmetric(&task, 13, 3, SEQMILL_LABEL_STATE) == SEQMILL_BAD_SETTING);
    REQUIRE(seqmill_dihedral(&task, 4, SEQMILL_LABEL_CARRY) == SEQMILL_BAD_SETTING);
    REQUIRE(seqmill_label_u8(&task, tokens, labels, 8) == SEQMILL_NOT_OPEN);

    OK(seqmill_parity(&task, SEQMILL_CHANCE(0.5)));
    REQUIRE(seqmill_generate_u8(NULL, &source, 8, 8, tokens, labels, 8, &length) == SEQMILL_BAD_POINTER);
    REQUIRE(seqmill_generate_u8(&task, NULL, 8, 8, tokens, labels, 8, &length) == SEQMILL_BAD_POINTER);
    REQUIRE(seqmill_generate_u8(&task, &source, 8, 8, NULL, labels, 8, &length) == SEQMILL_BAD_POINTER);
    REQUIRE(seqmill_generate_u8(&task, &source, 8, 8, tokens, NULL, 8, &length) == SEQMILL_BAD_POINTER);
    REQUIRE(seqmill_generate_u8(&task, &source, 8, 8, tokens, labels, 8, NULL) == SEQMILL_BAD_POINTER);
    REQUIRE(seqmill_generate_u8(&task, &source, 9, 9, tokens, labels, 8, &length) == SEQMILL_SHORT_BUFFER);
    REQUIRE(seqmill_generate_u32(&task, &source, 5, 5, words, words + 4, 4, &length) == SEQMILL_SHORT_BUFFER);
    REQUIRE(seqmill_generate_u8(&task, &source, 8, 7, tokens, labels, 8, &length) == SEQMILL_BAD_SETTING);
    REQUIRE(seqmill_label_u8(&task, (uint8_t[]){1, 2}, labels, 2) == SEQMILL_BAD_TOKEN);

    uint32_t calls = 0;
    source = (seqmill_source){.next = count_calls, .context = &calls};
    OK(seqmill_generate_u8(&task, &source, 4, 4, tokens, labels, 8, &length));
    OK(seqmill_steps_open(&steps, &task, &source, 4, 4));
    OK(seqmill_labeller_open(&labeller, &task));
    for (uint32_t i = 0; i < 4; i++) {
        OK(seqmill_steps_next(&steps, &token, &label));
        REQUIRE(token == (i % 2 == 0) && label == (i < 2) && tokens[i] == token && labels[i] == label);
        REQUIRE(seqmill_labeller_feed(&labeller, 2, &label) == SEQMILL_BAD_TOKEN);
        OK(seqmill_labeller_feed(&labeller, token, &label));
        REQUIRE(label == labels[i]);
    }
    REQUIRE(seqmill_steps_next(&steps, &token, &label) == SEQMILL_END && calls == 2);

    seqmill_span spans[2];
    seqmill_mask mask = {.spans = spans, .capacity = 2};
    seqmill_codec_masking codec = {5, {5, 100}, {0, 1}};
    uint64_t slot;
    REQUIRE(seqmill_mask_codec(&codec, &source, 100, 3, &mask) == SEQMILL_SHORT_BUFFER);
    REQUIRE(seqmill_mask_codec(NULL, &source, 100, 3, &mask) == SEQMILL_BAD_POINTER);
    REQUIRE(seqmill_weights_build((double[]){-1}, 1, &slot, words) == SEQMILL_BAD_WEIGHT);

    uint64_t slots[2];
    OK(seqmill_weights_build((double[]){1, 1}, 2, slots, words));
    OK(seqmill_weights_fill(slots, 2, &source, words, 3));
    REQUIRE(words[0] == 1 && words[2] == 1 && calls == 8);
}
