/* Shorthands for the rows of field tables. */
#pragma once

#include "base/memory.h"
#include "protocol/field.h"

/* HOLDER is the struct that the table at hand fills. */
#define MEMBER(member) (((HOLDER *)0)->member)
#define SLOT(member)                   \
    {                                  \
        true, offsetof(HOLDER, member) \
    }
#define AT(member) .offset = offsetof(HOLDER, member), .size = sizeof(__typeof__(MEMBER(member)))
#define GIVEN(member) .given = SLOT(member)
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot stand in parentheses. */
#define OPTIONAL(member) AT(member.value), GIVEN(member.given)
/* NOLINTEND(bugprone-macro-parentheses) */
#define ITEMS(member, ...) \
    AT(member), .item_size = sizeof *MEMBER(member), .item = FORM(__VA_ARGS__)
#define FORM(...) (&(const struct field){__VA_ARGS__})
#define RECORD_ITEM(table) .kind = FIELD_RECORD, .size = 1, .record = &(table)

#define RANGE(low, high) .bounded = true, .min = (low), .max = (high)
#define AT_LEAST(low) RANGE(low, LARGEST_NUMBER)
#define POSITIVE AT_LEAST(SMALLEST_POSITIVE)
#define LIMIT(name) .limit = #name, .limit_offset = offsetof(struct limits, name)
#define NAMES(...)                 \
    .names = (const char *const[]) \
    {                              \
        __VA_ARGS__, NULL          \
    }
#define FIELDS(table) .fields = (table), .field_count = COUNT_OF(table), .size = sizeof(HOLDER)
#define ONLY_FOR(value) .only_for = 1U << (value), .strict = true
