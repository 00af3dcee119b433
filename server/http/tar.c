#include "server/http/tar.h"

#include "base/memory.h"
#include "server/front/server.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BLOCK = 512, NAME_SIZE = 100, SPILL_BYTES = 1 << 20 };

/* A run of the archive's bytes. */
struct piece {
    const uint8_t *data; /* NULL: they are in the spill file */
    size_t size, read;
    void *allocation;
    size_t backlog;
    STAILQ_ENTRY(piece) link;
};

struct tar_stream {
    struct store *store;
    STAILQ_HEAD(, piece) pieces;
    size_t backlog, output_count;

    /* result.json so far. The headers of 100,000 frames are too much to keep in memory. */
    struct stored_file *spill;
    size_t spilled;
    bool cannot_spill;
    struct buffer result;
};

static const uint8_t zeros[2 * BLOCK];

static struct piece *add_piece(struct tar_stream *tar, const void *data, size_t size,
                               void *allocation)
{
    struct piece *piece = memory_zeroed(1, sizeof *piece);
    *piece = (struct piece){.data = data, .size = size, .allocation = allocation};
    STAILQ_INSERT_TAIL(&tar->pieces, piece, link);
    return piece;
}

static void remove_first_piece(struct tar_stream *tar)
{
    struct piece *piece = STAILQ_FIRST(&tar->pieces);
    STAILQ_REMOVE_HEAD(&tar->pieces, link);
    tar->backlog -= piece->backlog;
    free(piece->allocation);
    free(piece);
}

static void add_padding(struct tar_stream *tar, size_t file_size)
{
    add_piece(tar, zeros, -file_size % BLOCK, NULL);
}

/* The ustar header of POSIX.1-2001, "pax". */
static void add_header_block(struct tar_stream *tar, struct bytes name, size_t size, char type)
{
    enum { MODE = 100, OWNER = 108, GROUP = 116, SIZE = 124, TIME = 136, SUM = 148, TYPE = 156 };
    char *block = memory_zeroed(1, BLOCK);
    memcpy(block, name.data, name.size < NAME_SIZE ? name.size : NAME_SIZE);
    sprintf(block + MODE, "%07o", 0644);
    sprintf(block + OWNER, "%07o", 0);
    sprintf(block + GROUP, "%07o", 0);
    sprintf(block + SIZE, "%011zo", size);
    sprintf(block + TIME, "%011lo", (unsigned long)time(NULL));
    memset(block + SUM, ' ', TYPE - SUM);
    block[TYPE] = type;
    sprintf(block + 257, "ustar%c00", '\0');
    unsigned sum = 0;
    for (int i = 0; i < BLOCK; i++)
        sum += (uint8_t)block[i];
    sprintf(block + SUM, "%06o", sum);
    add_piece(tar, block, BLOCK, block);
}

static void add_header(struct tar_stream *tar, struct bytes name, size_t size)
{
    if (name.size > NAME_SIZE) {
        /* The record counts its own length, which has three digits for the names of outputs. */
        size_t length = name.size + strlen("123 path=\n");
        char *record = memory_printf("%zu path=%.*s\n", length, (int)name.size, name.data);
        add_header_block(tar, text_bytes("PaxHeader"), length, 'x');
        add_piece(tar, record, length, record);
        add_padding(tar, length);
    }
    add_header_block(tar, name, size, '0');
}

static void add_to_result(struct tar_stream *tar, char *text)
{
    buffer_append(&tar->result, text, strlen(text));
    free(text);
}

/* If the store cannot take the text, it stays in memory. */
static void spill_result(struct tar_stream *tar)
{
    struct error ignored;
    if (!tar->spill)
        tar->spill = store_begin(tar->store, &ignored);
    struct iovec text = {tar->result.data, tar->result.size};
    tar->cannot_spill = !tar->spill ||
                        !store_grow(tar->store, tar->spill, text.iov_len, &ignored) ||
                        !write_fully(tar->spill->descriptor, &text, 1);
    if (!tar->cannot_spill) {
        tar->spilled += tar->result.size;
        tar->result.size = 0;
    }
}

struct tar_stream *tar_create(struct store *store)
{
    struct tar_stream *tar = memory_zeroed(1, sizeof *tar);
    tar->store = store;
    STAILQ_INIT(&tar->pieces);
    add_to_result(tar, memory_printf("{\"frames\":["));
    return tar;
}

void tar_destroy(struct tar_stream *tar)
{
    if (!tar)
        return;
    while (!STAILQ_EMPTY(&tar->pieces))
        remove_first_piece(tar);
    if (tar->spill)
        store_unpin(tar->store, tar->spill);
    buffer_release(&tar->result);
    free(tar);
}

static char *quote(struct bytes text)
{
    char *plain = memory_printf("%.*s", (int)text.size, text.data);
    cJSON *string = cJSON_CreateStringReference(plain);
    char *quoted = cJSON_PrintUnformatted(string);
    cJSON_Delete(string);
    free(plain);
    return quoted;
}

void tar_add_output(struct tar_stream *tar, struct packet *output)
{
    struct bytes name = packet_part(output, OUTPUT_FILE_NAME);
    struct bytes header = packet_part(output, OUTPUT_HEADER);
    struct bytes file = packet_part(output, OUTPUT_FILE);
    add_header(tar, name, file.size);
    struct piece *piece = add_piece(tar, file.data, file.size, output);
    piece->backlog = packet_body_size(&output->header) + BLOCK;
    tar->backlog += piece->backlog;
    add_padding(tar, file.size);

    char *quoted_name = quote(name);
    add_to_result(tar, memory_printf("%s\n{\"type\":\"frame\",\"id\":null,\"file\":%s,%.*s",
                                     tar->output_count++ ? "," : "", quoted_name,
                                     (int)header.size - 1, header.data + 1));
    free(quoted_name);
    if (tar->result.size >= SPILL_BYTES && !tar->cannot_spill)
        spill_result(tar);
}

void tar_finish(struct tar_stream *tar, cJSON *last_reply)
{
    const char *type = cJSON_GetStringValue(cJSON_GetObjectItem(last_reply, "type"));
    add_to_result(tar, memory_printf("],\n\"%s\":", type));
    add_to_result(tar, reply_finish(last_reply));
    add_to_result(tar, memory_printf("}\n"));
    size_t size = tar->spilled + tar->result.size;
    add_header(tar, text_bytes("result.json"), size);
    add_piece(tar, NULL, tar->spilled, NULL);
    add_piece(tar, tar->result.data, tar->result.size, NULL);
    add_padding(tar, size);
    add_piece(tar, zeros, sizeof zeros, NULL);
}

size_t tar_backlog(const struct tar_stream *tar)
{
    return tar->backlog;
}

ssize_t tar_read(struct tar_stream *tar, char *buffer, size_t size)
{
    size_t filled = 0;
    for (struct piece *piece; filled < size && (piece = STAILQ_FIRST(&tar->pieces));) {
        size_t left = piece->size - piece->read;
        size_t count = left < size - filled ? left : size - filled;
        if (piece->data)
            memcpy(buffer + filled, piece->data + piece->read, count);
        else if (count && pread(tar->spill->descriptor, buffer + filled, count,
                                (off_t)piece->read) != (ssize_t)count)
            return -1;
        filled += count;
        piece->read += count;
        if (piece->read == piece->size)
            remove_first_piece(tar);
    }
    return (ssize_t)filled;
}
