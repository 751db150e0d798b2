// Runs the C that docs/firmware.md shows.

#include "manual.h"

#include "check.h"

void check_manual(void) {
    uint8_t tokens[512], labels[512];
    OK(fill(0, tokens, labels));
    int cell = 0, ones = 0;
    for (int i = 0; i < 512; i++) {
        cell += tokens[i] ? cell < 8 : -(cell > 0);
        ones += tokens[i];
        REQUIRE(labels[i] == cell);
    }
    REQUIRE(200 < ones && ones < 312);
}
