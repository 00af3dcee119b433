#include "server/front/ticket.h"

#include "base/memory.h"
#include "server/front/store.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void submission_release(struct server *server, struct submission *submission)
{
    server_return_input(server, &submission->claimed_input);
    buffer_release(&submission->storage);
    free(submission->id);
    free(submission->attachments);
    *submission = (struct submission){0};
}

/* Finds each run of 64 hexadecimal digits, which spares the front from parsing the job. Testing a
 * window from its end skips most of the text. */
static void find_hashes(struct bytes text, struct string_set *hashes, struct store *store,
                        uint64_t owner)
{
    for (size_t start = 0; start + SHA256_HEX_LENGTH <= text.size;) {
        size_t digits_start = start + SHA256_HEX_LENGTH;
        while (digits_start > start && isxdigit(text.data[digits_start - 1]))
            digits_start--;
        if (digits_start > start) {
            start = digits_start;
            continue;
        }
        char hash[SHA256_HEX_LENGTH + 1] = "";
        for (int i = 0; i < SHA256_HEX_LENGTH; i++)
            hash[i] = (char)tolower(text.data[start++]);
        if (store_find(store, owner, hash))
            string_set_add(hashes, hash);
    }
}

static void pin_uploads(struct ticket *ticket, struct store *store)
{
    struct string_set hashes = {0};
    uint64_t owner = ticket->submission.owner;
    find_hashes(ticket->submission.text, &hashes, store, owner);
    find_hashes(text_bytes(ticket->submission.attachments), &hashes, store, owner);
    ticket->upload_count = hashes.count;
    ticket->uploads = memory_zeroed(hashes.count, sizeof *ticket->uploads);
    for (size_t i = 0; i < hashes.count; i++) {
        struct stored_file *file = store_pin(store, owner, hashes.items[i]);
        memcpy(ticket->uploads[i].sha256, file->sha256, sizeof file->sha256);
        ticket->uploads[i].descriptor = file->descriptor;
        ticket->uploads[i].size = file->size;
    }
    qsort(ticket->uploads, hashes.count, sizeof *ticket->uploads, sha256_compare);
    string_set_release(&hashes);
}

struct ticket *ticket_create(struct server *server, struct submission *submission)
{
    struct ticket *ticket = memory_zeroed(1, sizeof *ticket);
    ticket->submission = *submission;
    *submission = (struct submission){0};
    ticket->frames_done = ticket->next_frame = ticket->submission.first_frame;
    ticket->submitted_ns = uv_hrtime();
    pin_uploads(ticket, server->store);
    return ticket;
}

void ticket_destroy(struct server *server, struct ticket *ticket)
{
    for (size_t i = 0; i < ticket->upload_count; i++)
        store_unpin(server->store,
                    store_find(server->store, ticket->submission.owner, ticket->uploads[i].sha256));
    free(ticket->uploads);
    submission_release(server, &ticket->submission);
    string_set_release(&ticket->warnings);
    cJSON_Delete(ticket->stats);
    for (size_t i = 0; i < ticket->stack_count; i++)
        stack_release(&ticket->stacks[i]);
    free(ticket->stacks);
    free(ticket);
}

static cJSON *parse_part(const struct packet *packet, int part)
{
    struct bytes text = packet_part(packet, part);
    return cJSON_ParseWithLength((const char *)text.data, text.size);
}

static double round_to_microseconds(double milliseconds)
{
    return round(milliseconds * 1000) / 1000;
}

static void add_to_sums(cJSON *sums, const cJSON *earlier)
{
    const cJSON *term;
    cJSON_ArrayForEach (term, earlier) {
        cJSON *sum = cJSON_GetObjectItem(sums, term->string);
        if (sum)
            cJSON_SetNumberHelper(sum, round_to_microseconds(sum->valuedouble + term->valuedouble));
        else
            cJSON_AddNumberToObject(sums, term->string, term->valuedouble);
    }
}

void ticket_add_frame(struct ticket *ticket, const struct packet *step_end)
{
    if (ticket->frames_done++ == ticket->submission.first_frame)
        ticket->waited_until_ns = step_end->header.waited_until_ns;
    cJSON *warnings = parse_part(step_end, STEP_WARNINGS);
    const cJSON *warning;
    cJSON_ArrayForEach (warning, warnings)
        if (cJSON_IsString(warning))
            warnings_add(&ticket->warnings, "%s", warning->valuestring);
    cJSON_Delete(warnings);

    cJSON *stats = parse_part(step_end, STEP_STATS);
    add_to_sums(cJSON_GetObjectItem(stats, "stage_ms"),
                cJSON_GetObjectItem(ticket->stats, "stage_ms"));
    add_to_sums(cJSON_GetObjectItem(stats, "lobes"), cJSON_GetObjectItem(ticket->stats, "lobes"));
    cJSON_Delete(ticket->stats);
    ticket->stats = stats;
}

cJSON *ticket_create_done(const struct ticket *ticket, const struct packet *last_step_end)
{
    cJSON *done = reply_create("done", ticket->submission.id);
    cJSON_AddNumberToObject(done, "frames", (double)ticket->frames_done);
    cJSON_AddItemToObject(done, "warnings", json_from_strings(&ticket->warnings));
    cJSON_AddRawToObject(done, "objects",
                         (const char *)packet_part(last_step_end, STEP_OBJECTS).data);
    cJSON *stats = cJSON_Duplicate(ticket->stats, true);
    double queue_ms = (double)(ticket->waited_until_ns - ticket->submitted_ns) / 1e6;
    double job_ms = (double)(uv_hrtime() - ticket->submitted_ns) / 1e6;
    cJSON_AddNumberToObject(stats, "queue_ms", round_to_microseconds(queue_ms));
    cJSON_AddNumberToObject(stats, "job_ms", round_to_microseconds(job_ms));
    cJSON_AddItemToObject(done, "stats", stats);
    return done;
}

cJSON *ticket_create_answer(struct ticket *ticket, const struct packet *step_end)
{
    ticket->waited_until_ns = step_end->header.waited_until_ns;
    cJSON *done = reply_create("done", ticket->submission.id);
    cJSON_AddItemToObject(done, "warnings", parse_part(step_end, STEP_WARNINGS));
    cJSON_AddRawToObject(done, question_name(ticket->submission.question.kind),
                         (const char *)packet_part(step_end, STEP_ANSWER).data);
    return done;
}
