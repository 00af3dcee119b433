#include "base/memory.h"
#include "base/path_listing.h"
#include "base/path_match.h"
#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A temporary folder that holds "root" and, beside it, what must stay out of reach. Each file
 * holds its own name. */
static char top_name[] = "/tmp/deferd-paths-XXXXXX";
static int top, root;

static const char *const folders[] = {"root",   "root/m",    "root/m/Textures", "root/.git",
                                      "beside", "root-twin", "root/m/textures"};
static const char *const files[] = {
    "secret",
    "beside/secret",
    "root-twin/secret",
    "root/a",
    "root/.secret",
    "root/.git/secret",
    "root/m/b",
    "root/m/Textures/Wood.PNG",
    "root/m/textures/stone.png",
    "root/m/cafe\xcc\x81.png",
    "root/m/\xc3\x84rm.png",
    "root/m/two words.png",
    "root/m/50%25.png",
    "root/m/twin.png",
    "root/m/TWIN.png",
};
static const char *const links[][2] = {
    {"root/in", "m/b"},
    {"root/m/up", ".."},
    {"root/round", "../root/m"},
    {"root/out", "../secret"},
    {"root/m/away", "../../beside"},
    {"root/loop", "loop"},
    {"root/shy", ".secret"},
    {"root/like", "../root-twin"},
    {"root/broken", "nothing"},
};

static int make_tree(void **state)
{
    (void)state;
    assert_non_null(mkdtemp(top_name));
    top = open(top_name, O_RDONLY | O_DIRECTORY);
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assert_int_equal(mkdirat(top, folders[i], 0700), 0);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        int file = openat(top, files[i], O_WRONLY | O_CREAT, 0600);
        assert_true(dprintf(file, "%s", files[i]) > 0);
        close(file);
    }
    for (size_t i = 0; i < COUNT_OF(links); i++)
        assert_int_equal(symlinkat(links[i][1], top, links[i][0]), 0);
    char *absolute = memory_printf("%s/root/a", top_name);
    assert_int_equal(symlinkat(absolute, top, "root/absolute"), 0);
    free(absolute);
    assert_int_equal(mkfifoat(top, "root/fifo", 0600), 0);
    root = openat(top, "root", O_RDONLY | O_DIRECTORY);
    return 0;
}

static int remove_entry(const char *name, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(name);
}

static int remove_tree(void **state)
{
    (void)state;
    return nftw(top_name, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Which file was opened, or else the name of the error. */
static const char *outcome(int file)
{
    static char content[64];
    if (file < 0)
        return strerrorname_np(errno);
    memset(content, 0, sizeof content);
    assert_true(read(file, content, sizeof content - 1) > 0);
    close(file);
    return content;
}

static void references_join_the_models_folder(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"m.gltf", "t.png", "t.png"},
        {"a/b/m.gltf", "./x//../../t.png", "a/t.png"},
        {"a/m.obj", "maps\\t.png", "a/maps/t.png"},
        {"a\\m.obj", "t.png", "a/t.png"},
        {"a/m.obj", "../../../t.png", "../../t.png"},
        {"../m.obj", "../t.png", "../../t.png"},
        {"/a/m.obj", "../../t.png", "/t.png"},
        {"/m.obj", "t.png", "/t.png"},
        {"m.obj", "/home/t.png", "home/t.png"},
        {"a/m.obj", "C:\\Users\\t.png", "a/C:/Users/t.png"},
        {"m.obj", "caf\xe9.png", "caf\xc3\xa9.png"},
        {"m.obj", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *joined = path_join_reference(cases[i][0], cases[i][1]);
        assert_string_equal(joined, cases[i][2]);
        free(joined);
    }
}

static void only_whole_escapes_are_decoded(void **state)
{
    (void)state;
    char text[] = "a%20b%C3%a9%2520%00%zz%4";
    path_decode_percent(text);
    assert_string_equal(text, "a b\xc3\xa9%20%00%zz%4");
}

static void names_and_links_work_only_inside_the_folder(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a", "root/a"},          {"./m/../a", "root/a"},     {"in", "root/m/b"},
        {"m/up/a", "root/a"},     {"round/b", "root/m/b"},    {"absolute", "root/a"},
        {"A", "ENOENT"},          {"a/b", "ENOENT"},          {"m", "ENOENT"},
        {"", "ENOENT"},           {"fifo", "ENOENT"},         {"loop", "ENOENT"},
        {"broken", "ENOENT"},     {"../secret", "EXDEV"},     {"/a", "EXDEV"},
        {"out", "EXDEV"},         {"m/away/secret", "EXDEV"}, {"m/away/nothing", "EXDEV"},
        {"like/secret", "EXDEV"}, {".secret", "EXDEV"},       {".git/secret", "EXDEV"},
        {"shy", "EXDEV"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(outcome(path_open_beneath(root, cases[i][0])), cases[i][1]);
}

/* What a model in "m" gets for a reference: the file's content, "several" or "none". */
static const char *found_for(const char *reference)
{
    struct path_listing listing = {0};
    struct string_set names = {0};
    path_listing_find(&listing, root, "root", "m", reference, &names);
    char *doubt;
    const char *match =
        path_match(reference, "root/m", (const char *const *)names.items, names.count, &doubt);
    const char *result = match ? outcome(openat(top, match, O_RDONLY)) : doubt ? "several" : "none";
    free(doubt);
    string_set_release(&names);
    path_listing_release(&listing);
    return result;
}

static void misspelt_names_are_matched_unless_ambiguous(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"textures/wood.png", "root/m/Textures/Wood.PNG"},
        {"caf\xc3\xa9.png", "root/m/cafe\xcc\x81.png"},
        {"a\xcc\x88RM.png", "root/m/\xc3\x84rm.png"},
        {"two%20words.png", "root/m/two words.png"},
        {"50%.png", "root/m/50%25.png"},
        {"C:\\Users\\me\\Textures\\stone.png", "root/m/textures/stone.png"},
        {" \"stone.dds\" ", "root/m/textures/stone.png"},
        {"../../home/me/B", "root/m/b"},
        {"x/twin.png", "root/m/twin.png"},
        {"Twin.png", "several"},
        {"stone.txt", "none"},
        {"a", "none"}, /* neither an image nor under the model's folder */
        {"away/secret", "none"},
        {"", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(found_for(cases[i][0]), cases[i][1]);
}

static void no_name_reaches_a_hidden_or_outside_file(void **state)
{
    (void)state;
    static const char *const parts[] = {
        "..",     "..",      ".",         "",     "m",      "M",           "up",     "away",
        "AWAY",   "out",     "round",     "like", "shy",    "root",        "beside", "secret",
        "SECRET", ".secret", "%2Esecret", ".git", "%2e%2e", "..%2Fsecret", "a",      "b",
    };
    srand48(1);
    int opened = 0, next_descriptor = dup(root);
    close(next_descriptor);
    for (int round = 0; round < 3000; round++) {
        char name[256];
        int length = 0;
        for (long count = 1 + lrand48() % 5; count > 0; count--)
            length += sprintf(name + length, "%s%s", parts[lrand48() % COUNT_OF(parts)],
                              count > 1 ? "/" : "");
        int file = path_open_beneath(root, name);
        opened += file >= 0;
        assert_null(strstr(outcome(file), "secret"));
        const char *found = found_for(name);
        opened += strcmp(found, "none") != 0;
        assert_null(strstr(found, "secret"));
    }
    assert_true(opened > 50);
    assert_int_equal(fcntl(next_descriptor, F_GETFD), -1); /* none was left open */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(references_join_the_models_folder),
        cmocka_unit_test(only_whole_escapes_are_decoded),
        cmocka_unit_test(names_and_links_work_only_inside_the_folder),
        cmocka_unit_test(misspelt_names_are_matched_unless_ambiguous),
        cmocka_unit_test(no_name_reaches_a_hidden_or_outside_file),
    };
    return cmocka_run_group_tests(tests, make_tree, remove_tree);
}
