// The scenarios of cases/src/scenarios.rs, through the C interface.

#include <string.h>

#include "check.h"

static uint32_t sum;

static void add(const uint32_t *words, size_t count) {
    while (count--) sum = seqmill_checksum_word(sum, *words++);
}

uint32_t masks(void) {
    const seqmill_clipping clipping = {30, 4};
    const seqmill_word_masking words = {1, 2, 2, {3, 2}};
    const seqmill_codec_masking codec = {5, {5, 100}, {1, 2}};
    const seqmill_phone phones[] = {{0, 5}, {1, 3}, {2, 4}, {3, 6}, {4, 9}, {0, 2}, {5, 7}, {1, 8}, {3, 11}};
    sum = SEQMILL_CHECKSUM_NEW;
    for (seqmill_source source = {.seed = SEED, .epoch = 3}; source.index < 20; source.index++) {
        seqmill_span window, span, spans[16];
        OK(seqmill_clip(&clipping, &source, 100, &window));
        OK(seqmill_mask_words(&words, &source, 100, phones, 9, &span));
        add((uint32_t[]){window.start, window.end, span.start, span.end}, 4);

        uint16_t tokens[300];
        for (int i = 0; i < 300; i++) tokens[i] = 7;
        seqmill_mask mask = {.spans = spans, .capacity = 16};
        OK(seqmill_mask_codec(&codec, &source, 100, 3, &mask));
        OK(seqmill_mask_apply_u16(&mask, tokens, 300, 3, 1));
        OK(seqmill_mask_spans(&(seqmill_span_masking){{1, 2}, 10, 0, source.index % 2}, &source, 100, &mask));
        OK(seqmill_mask_apply_u16(&mask, tokens, 300, 3, 2));
        for (int i = 0; i < 300; i++) sum = seqmill_checksum_word(sum, tokens[i]);
    }
    return sum;
}

static void add_visit(void *context, const seqmill_visit *visit) {
    (void)context;
    uint32_t words[5] = {visit->index, visit->compact, visit->sample.variant};
    memcpy(&words[3], &visit->sample.weight, 8);
    add(words, 5);
}

uint32_t sampling(void) {
    static seqmill_sample samples[104];
    static uint32_t index[208], scratch[208];
    for (uint32_t i = 0; i < 12; i++) samples[i] = (seqmill_sample){i + 1, i * i % 5 % 3, i % 2, 0, 0};
    seqmill_set set;
    uint64_t count, slots[12];
    OK(seqmill_set_open(&set, 3, samples, 12, 104, index));
    OK(seqmill_set_weight(&set, 4, 0.25));
    OK(seqmill_set_replicate(&set, &count));

    seqmill_map map;
    int32_t storage[8];
    uint32_t ids[6];
    OK(seqmill_map_build(&map, 4, (uint32_t[]){0, 1, 2, 3}, 4, (uint32_t[]){0, 3}, 1, storage, 8));
    OK(seqmill_map_to_compact(&map, 3, &ids[0]));
    OK(seqmill_map_to_sparse(&map, 2, &ids[1]));
    sum = SEQMILL_CHECKSUM_NEW;
    add(ids, 2);

    const seqmill_shape_pair pairs[] = {{0, 0, 0}, {1, 0, 1}, {2, 1, 0}, {3, 1, 1}};
    const seqmill_view view = {&set, 4, pairs, 4, &map, true};
    seqmill_class_lists lists;
    OK(seqmill_view_normalize(&view));
    OK(seqmill_view_balance(&view, &(seqmill_balance){2.5, true}, scratch, 208));
    OK(seqmill_view_visit(&view, true, add_visit, NULL));
    OK(seqmill_view_class_lists(&view, scratch, 208, &lists));
    seqmill_source source = {.seed = SEED, .epoch = 3};
    for (source.index = 0; source.index < 10; source.index++) {
        OK(seqmill_class_batch(&(seqmill_class_batches){2, 3}, &lists, &source, ids, 6));
        add(ids, 6);
    }

    double weights[12];
    for (int i = 0; i < 12; i++) weights[i] = samples[i].weight;
    OK(seqmill_weights_build(weights, 12, slots, scratch));
    source.index = 0;
    OK(seqmill_weights_fill(slots, 12, &source, scratch, 100));
    for (; source.index < 100; source.index++) {
        OK(seqmill_weights_draw(slots, 12, &source, ids));
        REQUIRE(ids[0] == scratch[source.index]);
        add(ids, 1);
    }
    return sum;
}
