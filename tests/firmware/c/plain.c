// The loop that an engineer would write: xorshift32 for each token, and a transition table.
// It has no branch, so its count is the same for every table with as many tokens.

#include <stddef.h>
#include <stdint.h>

static const uint8_t gridworld[9][2] = {{0, 1}, {0, 2}, {1, 3}, {2, 4}, {3, 5}, {4, 6}, {5, 7}, {6, 8}, {7, 8}};
static const uint8_t quaternion[8][4] = {{0, 1, 2, 3}, {1, 4, 3, 6}, {2, 7, 4, 1}, {3, 2, 5, 4},
                                         {4, 5, 6, 7}, {5, 0, 7, 2}, {6, 3, 0, 5}, {7, 6, 1, 0}};

#define PLAIN(name, next, bits)                                              \
    void name(uint32_t x, uint8_t *tokens, uint8_t *labels, size_t length) { \
        uint8_t state = 0;                                                   \
        for (size_t i = 0; i < length; i++) {                                \
            x ^= x << 13;                                                    \
            x ^= x >> 17;                                                    \
            x ^= x << 5;                                                     \
            uint8_t token = x >> (32 - bits);                                \
            state = next[state][token];                                      \
            tokens[i] = token;                                               \
            labels[i] = state;                                               \
        }                                                                    \
    }

PLAIN(plain_2, gridworld, 1)
PLAIN(plain_4, quaternion, 2)
