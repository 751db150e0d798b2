#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "seqmill.h"

#define SEED 0x123456789ABCDEF0u

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("failed: %s:%d\n", __FILE__, __LINE__), exit(1)))
#define OK(call) REQUIRE((call) == SEQMILL_OK)

uint32_t masks(void);
uint32_t sampling(void);
void check_errors(void);
void check_manual(void);
void measure(const seqmill_task *task, const char *form, const char *name);
