/* describe-outputs: copies docs/channels.md or deferctl's completion from standard input to
 * standard output, with fresh lists of channels and formats after each marker. */
#include "base/memory.h"
#include "protocol/formats.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_channel(enum channel channel)
{
    static const char *const types[] = {[1] = "uint8", [2] = "uint16", [4] = "float32"};
    static const char *const looks[] = {
        [LOOK_BYTES] = "The same bytes as RGBA",
        [LOOK_LIGHT] = "sRGB, clipped at 1",
        [LOOK_FRACTION] = "Grey",
        [LOOK_DIRECTION] = "n / 2 + 1 / 2",
        [LOOK_REPEATING] = "Red and green, repeating outside 0 to 1",
        [LOOK_LOW_BRIGHT] = "Ranged; near is bright",
        [LOOK_HIGH_BRIGHT] = "Ranged; large is bright",
        [LOOK_FALSE_COLOR] = "False colours",
        [LOOK_RAMP] = "Black, blue, red, yellow, then white at the frame's greatest count",
        [LOOK_MOTION] = ("White at rest; the hue is the direction, red to the right, and strongest "
                         "for the fastest"),
    };
    const struct channel_row *row = &channel_rows[channel];
    if (row->values == VALUES_TEXT) {
        printf("| `%s` | `json` only | %s | |\n", row->name, row->doc);
        return;
    }
    printf("| `%s` | %s", row->name, types[channel_component_bytes(channel)]);
    if (row->source == SOURCE_PICTURE)
        printf(" ×3 or");
    if (row->letters)
        printf(" ×%d", channel_components(channel));
    printf(" | %s", row->doc);
    if (row->has_space)
        printf("; in `%s` space by default", space_names[row->space]);
    printf(" | %s |\n", row->look_doc ? row->look_doc : looks[row->look]);
}

static void print_channels_if(bool diagnostic)
{
    puts("| Channel | `npy` type | Meaning | As `png` |\n|---|---|---|---|");
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (channel_rows[channel].diagnostic == diagnostic)
            print_channel(channel);
}

static void print_channels(void)
{
    print_channels_if(false);
}

static void print_diagnostic_channels(void)
{
    print_channels_if(true);
}

static void print_channels_of(enum format format)
{
    int count = 0;
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++)
        count += format_takes(format, channel);
    if (format_rows[format].takes == ANY_IMAGE) {
        printf("All images");
        return;
    }
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (format_takes(format, channel))
            printf("`%s`%s", channel_names[channel], --count ? ", " : "");
}

static void print_formats(void)
{
    puts("| Format | Holds | Channels | Suffix | Media type |\n|---|---|---|---|---|");
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        const struct format_row *row = &format_rows[format];
        printf("| `%s` | %s | ", row->name, row->doc);
        print_channels_of(format);
        printf(" | `%s` | `%s` |\n", row->suffix, row->media_type);
    }
}

static void print_choices(void)
{
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++)
        printf("%s%s", channel ? " " : "        choices='", channel_names[channel]);
    puts("'");
}

static const struct list {
    const char *marker;
    const char *line_start; /* of each of the list's lines */
    void (*print)(void);
} lists[] = {
    {"<!-- channels -->", "|", print_channels},
    {"<!-- diagnostic channels -->", "|", print_diagnostic_channels},
    {"<!-- formats -->", "|", print_formats},
    {"# The channels, from `make update-job-docs`", "        choices=", print_choices},
};

int main(void)
{
    const struct list *replaced = NULL;
    bool found = false;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        if (replaced && strncmp(line, replaced->line_start, strlen(replaced->line_start)) == 0)
            continue;
        fputs(line, stdout);
        replaced = NULL;
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            if (strstr(line, lists[i].marker))
                replaced = &lists[i];
        if (replaced) {
            replaced->print();
            found = true;
        }
    }
    free(line);
    if (!found)
        fputs("describe-outputs: the input has no marker, such as <!-- channels -->\n", stderr);
    return found ? EXIT_SUCCESS : EXIT_FAILURE;
}
