#include "base/decimal.h"
#include "base/json.h"
#include "base/memory.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* From a copy with no NUL after it, so that AddressSanitizer sees a read past the end. */
static cJSON *parse(const char *text, size_t size, struct error *err)
{
    uint8_t *copy = memcpy(memory_zeroed(size, 1), text, size);
    cJSON *json = json_parse((struct bytes){copy, size}, 4, ERROR_INVALID_JOB, err);
    free(copy);
    return json;
}

static void text_as_people_save_it_gives_the_same_values(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "{\"é😀\":[640,true,null]}",
        "\xef\xbb\xbf{\r\n\t\"é😀\" : [ 640.0 , true , null ]\r\n}\r\n",
        "{\"\\u00e9\\uD83D\\ude00\":[6.4E+2,true,null]}",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct error err;
        cJSON *json = parse(texts[i], strlen(texts[i]), &err);
        char *printed = cJSON_PrintUnformatted(json);
        assert_string_equal(printed, texts[0]);
        cJSON_free(printed);
        cJSON_Delete(json);
    }
}

static void a_fault_is_named_with_its_line_and_column(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{\r\n\"é\": 1,\r\n}", "line 2, column 7: JSON allows no trailing comma"},
        {"[1,\r2,]", "line 2, column 2: JSON allows no trailing comma"},
        {"\xef\xbb\xbf{// note\n}", "line 1, column 2: JSON has no comments"},
        {"{'a': 1}", "line 1, column 2: text goes in straight double quotes"},
        {"{“a”: 1}", "line 1, column 2: text goes in straight double quotes"},
        {"{a: 1}", "line 1, column 2: expected a field name"},
        {"{\"a\" 1}", "line 1, column 6: expected a colon"},
        {"{\"a\": 1\n \"b\": 2}", "line 2, column 2: expected a comma or }"},
        {"[True]", "line 1, column 2: JSON writes true"},
        {"[-Infinity]", "line 1, column 3: JSON has no NaN or infinity"},
        {"[.5]", "line 1, column 2: a number starts with a digit"},
        {"[1.]", "line 1, column 4: expected a digit"},
        {"[01]", "line 1, column 3: a number cannot start with a zero"},
        {"\"C:\\models\"", "line 1, column 4: not a JSON escape"},
        {"\"a\\u0000b\"", "line 1, column 3: text cannot hold \\u0000"},
        {"\"\\ud83d!\"", "line 1, column 2: an escape is half"},
        {"\"\\ude00\"", "line 1, column 2: an escape is half"},
        {"\"caf\xe9\"", "line 1, column 5: the text is not UTF-8"},
        {"\"\xc0\xaf\"", "line 1, column 2: the text is not UTF-8"},
        {"\"open\n\"", "line 1, column 6: text lacks its closing quote"},
        {"\xff\xfe{", "line 1, column 1: the text is UTF-16"},
        {"{} x", "line 1, column 4: more text follows"},
        {"[[1]", "line 1, column 5: the JSON ends too early"},
        {" ", "line 1, column 2: the text is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        assert_null(parse(cases[i][0], strlen(cases[i][0]), &err));
        assert_int_equal(err.code, ERROR_INVALID_JOB);
        err.message[strlen(cases[i][1])] = '\0';
        assert_string_equal(err.message, cases[i][1]);
    }
    struct error err;
    assert_null(parse("{\0}\0", 4, &err));
    assert_non_null(strstr(err.message, "UTF-16"));
}

static void nesting_stops_one_past_the_limit(void **state)
{
    (void)state;
    struct error err;
    cJSON *json = parse("[[[[]]],[[[]]]]", 15, &err);
    assert_non_null(json);
    cJSON_Delete(json);
    assert_null(parse("[[[[[]]]]]", 10, &err));
    assert_int_equal(err.code, ERROR_LIMIT);
}

/* json_parse takes a failure of cJSON for lack of memory and ends the process, so it must refuse
 * whatever cJSON would. */
static void damaged_text_is_parsed_or_refused_with_a_place(void **state)
{
    (void)state;
    static const char sample[] =
        "{\"a\\n\\u00e9\\ud83d\\ude00é\":[-0.5e+10,true,false,null,{\"\":[]}],\"b\":10}";
    static const char alphabet[] = "{}[]\",:\\u0d8cEe+-. \n\t\xc3\xa9\xf0";
    unsigned seed = 1, parsed = 0, refused = 0;
    for (int round = 0; round < 50000; round++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof text);
        for (int edits = 1 + rand_r(&seed) % 2; edits; edits--)
            text[rand_r(&seed) % (sizeof text - 1)] = alphabet[rand_r(&seed) % sizeof alphabet];
        struct error err;
        cJSON *json = parse(text, round % 8 ? sizeof text - 1 : rand_r(&seed) % sizeof text, &err);
        if (!json)
            assert_memory_equal(err.message, "line ", 5);
        ++*(json ? &parsed : &refused);
        cJSON_Delete(json);
    }
    assert_true(parsed > 1000 && refused > 1000);
}

static void numbers_are_read_as_strtod_reads_them_and_printed_as_cjson_prints(void **state)
{
    (void)state;
    srand48(1);
    for (int round = 0; round < 50000; round++) {
        char text[DECIMAL_BYTES], printed[DECIMAL_BYTES];
        double any = (drand48() - 0.5) * pow(10, (double)(lrand48() % 26 - 8));
        snprintf(text, sizeof text, round % 2 ? "%.*f" : "%.*g", (int)(lrand48() % 19), any);
        cJSON *json = parse(text, strlen(text), &(struct error){0});
        assert_memory_equal(&json->valuedouble, &(double){strtod(text, NULL)}, sizeof(double));
        printed[decimal_print(printed, json->valuedouble)] = '\0';
        char *expected = cJSON_PrintUnformatted(json);
        /* Some versions print -0 as 0. */
        assert_string_equal(printed, json->valuedouble == 0 && text[0] == '-' ? "-0" : expected);
        free(expected);
        cJSON_Delete(json);
    }
}

static void a_tree_is_the_one_that_cjson_builds_with_or_without_an_arena(void **state)
{
    (void)state;
    static const char text[] =
        "{\"a\\n\":[[{\"\":[],\"b\\\"\":{\"c\":[\"\\u00e9\\t\",\"\",-1e3]}}],"
        "{},true,false,null,\"d\"],\"e\":{\"f\":[3000000000,0.1]}}";
    struct bytes bytes = {(const uint8_t *)text, sizeof text - 1};
    struct arena arena = {0};
    struct error err;
    cJSON *trees[] = {cJSON_Parse(text), json_parse(bytes, 9, ERROR_INVALID_JOB, &err),
                      json_parse_into(&arena, bytes, 9, ERROR_INVALID_JOB, &err)};
    assert_true(cJSON_Compare(trees[0], trees[1], true) && cJSON_Compare(trees[0], trees[2], true));
    for (size_t i = 0; i < COUNT_OF(trees); i++)
        cJSON_Delete(trees[i]);
    for (bytes.size = 0; bytes.size < sizeof text - 1; bytes.size++)
        assert_null(json_parse_into(&arena, bytes, 9, ERROR_INVALID_JOB, &err));
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_as_people_save_it_gives_the_same_values),
        cmocka_unit_test(a_fault_is_named_with_its_line_and_column),
        cmocka_unit_test(numbers_are_read_as_strtod_reads_them_and_printed_as_cjson_prints),
        cmocka_unit_test(a_tree_is_the_one_that_cjson_builds_with_or_without_an_arena),
        cmocka_unit_test(nesting_stops_one_past_the_limit),
        cmocka_unit_test(damaged_text_is_parsed_or_refused_with_a_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
