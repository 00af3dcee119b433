#include "server/worker/reports.h"

#include "base/memory.h"
#include "protocol/job_only_frame.h"
#include "protocol/job_stacks.h"

#include <stdlib.h>
#include <uv.h>

enum { MOST_GATHERED_BYTES = 128 << 10 };

/* Sends the packets in `gathered`, which may be NULL, and then this one. If it is not a step's
 * last, and small, it joins them instead: each write wakes the front, at more cost than a copy. */
static void send_after(struct buffer *gathered, struct packet_header header,
                       const struct bytes parts[PACKET_PARTS])
{
    static pthread_mutex_t socket_lock = PTHREAD_MUTEX_INITIALIZER;
    struct iovec pieces[2 + PACKET_PARTS] = {{0}, {&header, sizeof header}};
    for (int i = 0; parts && i < PACKET_PARTS; i++) {
        header.sizes[i] = parts[i].size;
        pieces[2 + i] = (struct iovec){(void *)parts[i].data, parts[i].size};
    }
    if (gathered && header.kind != PACKET_STEP_END &&
        gathered->size + packet_body_size(&header) <= MOST_GATHERED_BYTES) {
        for (size_t i = 1; i < COUNT_OF(pieces); i++)
            buffer_append(gathered, pieces[i].iov_base, pieces[i].iov_len);
        return;
    }
    if (gathered) {
        pieces[0] = (struct iovec){gathered->data, gathered->size};
        gathered->size = 0;
    }
    pthread_mutex_lock(&socket_lock);
    /* If the front is gone, the receiving thread finds out too. */
    write_fully(CHANNEL_SOCKET, pieces, COUNT_OF(pieces));
    pthread_mutex_unlock(&socket_lock);
}

void report_packet(struct packet_header header, const struct bytes parts[PACKET_PARTS])
{
    send_after(NULL, header, parts);
}

char *json_print_and_delete(cJSON *json)
{
    char *text = cJSON_PrintUnformatted(json);
    cJSON_Delete(json);
    return text;
}

struct packet_header report_header(const struct worker_job *job, enum packet_kind kind)
{
    return (struct packet_header){
        .kind = kind, .job = job->source->header.job, .is_json = job->is_json};
}

void report_error(struct packet_header header, const struct error *err,
                  const struct string_set *missing_files)
{
    bool lists_files = missing_files && err->code == ERROR_MISSING_FILES;
    char *files = lists_files ? json_print_and_delete(json_from_strings(missing_files)) : NULL;
    report_packet(
        header, (struct bytes[PACKET_PARTS]){[FAILURE_ERROR] = {(const uint8_t *)err, sizeof *err},
                                             [FAILURE_MISSING_FILES] = text_bytes(files)});
    free(files);
}

static const struct format_row *format_sent(const struct step *step,
                                            const struct job_output *output)
{
    const struct format_row *converted = step->job->drake.format;
    return converted ? converted : &format_rows[output->format];
}

/* So that a client which resumes the job at a later frame has those of this one. */
static void add_new_warnings(const struct step *step, cJSON *header)
{
    const struct string_set *all = rendered_frame_warnings(step->frame);
    struct string_set *told = &step->job->told_warnings;
    size_t known = told->count;
    for (size_t i = 0; i < all->count; i++)
        string_set_add(told, all->items[i]);
    if (told->count > known)
        cJSON_AddItemToObject(header, "warnings",
                              cJSON_CreateStringArray((const char *const *)told->items + known,
                                                      (int)(told->count - known)));
}

static char *print_output_header(const struct step *step, size_t image, size_t size)
{
    const struct job *job = &step->job->job;
    const struct job_output *output = &job->outputs[image % job->output_count];
    struct job_view view = job_view(job, image / job->output_count);
    cJSON *header = cJSON_CreateObject();
    cJSON_AddNumberToObject(header, "frame", (double)step->index);
    cJSON_AddNumberToObject(header, "frames", (double)step->frame_count);
    if (view.name)
        cJSON_AddStringToObject(header, "view", view.name);
    cJSON_AddStringToObject(header, "name", output->name);
    cJSON_AddStringToObject(header, "channel", channel_names[output->channel]);
    cJSON_AddStringToObject(header, "format", format_sent(step, output)->name);
    cJSON_AddStringToObject(header, "suffix", format_sent(step, output)->suffix);
    if (!step->job->drake.format && format_counts_steps(output->format, output->channel))
        cJSON_AddNumberToObject(header, "unit", output->unit);
    cJSON_AddNumberToObject(header, "width", view.width);
    cJSON_AddNumberToObject(header, "height", view.height);
    cJSON_AddRawToObject(header, "camera",
                         rendered_frame_camera(step->frame, image / job->output_count));
    if (step->frame_objects && image == job_first_unstacked_output(job))
        cJSON_AddItemReferenceToObject(header, "objects", step->frame_objects);
    if (step->first_objects && image == 0)
        cJSON_AddItemReferenceToObject(header, "first_objects", step->first_objects);
    if (image + 1 == job_image_count(job) && step->index + 1 < step->frame_count)
        add_new_warnings(step, header);
    if (output->stack) /* the front adds the size of the whole */
        cJSON_AddTrueToObject(header, "stack");
    else
        cJSON_AddNumberToObject(header, "bytes", (double)size);
    return json_print_and_delete(header);
}

static char *print_file_name(const struct step *step, size_t image)
{
    const struct job *job = &step->job->job;
    const struct job_output *output = &job->outputs[image % job->output_count];
    const char *suffix = format_sent(step, output)->suffix;
    char *start = job_image_name(job, image);
    char *name = !job_numbers_frames(job) || output->stack
                     ? memory_printf("%s%s", start, suffix)
                     : memory_printf("%s.%06zu%s", start, (size_t)step->index, suffix);
    free(start);
    return name;
}

static void report_output(const struct step *step, size_t image, struct buffer *gathered)
{
    struct worker_job *job = step->job;
    size_t view = image / job->job.output_count;
    struct job_output output = job->job.outputs[image % job->job.output_count];
    struct bytes file = rendered_frame_output(step->frame, image);
    enum job_kind kind = job->source->header.job_kind;
    if (kind == JOB_DRAKE_DEPTH || kind == JOB_DRAKE_LABEL)
        file = drake_convert_output(&job->drake, &job->job, output, file);
    bool is_whole = !output.stack || step->index + 1 == step->frame_count;
    char *header_text = is_whole ? print_output_header(step, image, file.size) : NULL;
    char *file_name = is_whole ? print_file_name(step, image) : NULL;
    struct packet_header header = report_header(job, output.stack ? PACKET_LAYER : PACKET_OUTPUT);
    header.only_output =
        (step->frame_count == 1 || output.stack) && job_image_count(&job->job) == 1;
    header.frame_count = step->frame_count;
    header.stack_bytes = job_stack_bytes(&job->job, step->frame_count);
    const char *camera = output.stack ? rendered_frame_camera(step->frame, view) : NULL;
    send_after(gathered, header,
               (struct bytes[PACKET_PARTS]){[OUTPUT_FILE] = file,
                                            [OUTPUT_HEADER] = text_bytes(header_text),
                                            [OUTPUT_FILE_NAME] = text_bytes(file_name),
                                            [LAYER_CAMERA] = text_bytes(camera)});
    free(header_text);
    free(file_name);
}

static void report_frame(const struct step *step)
{
    uint64_t waited_until_ns = step->began_ns + (uv_hrtime() - step->drawn_ns);
    struct buffer gathered = {0};
    for (size_t i = 0; i < job_image_count(&step->job->job); i++)
        report_output(step, i, &gathered);
    char *warnings = json_print_and_delete(json_from_strings(rendered_frame_warnings(step->frame)));
    char *stats = cJSON_PrintUnformatted(rendered_frame_stats(step->frame));
    struct packet_header header = report_header(step->job, PACKET_STEP_END);
    header.frame_count = step->frame_count;
    header.waited_until_ns = waited_until_ns;
    send_after(&gathered, header,
               (struct bytes[PACKET_PARTS]){[STEP_WARNINGS] = text_bytes(warnings),
                                            [STEP_STATS] = text_bytes(stats),
                                            [STEP_OBJECTS] = text_bytes(step->objects)});
    free(warnings);
    free(stats);
    buffer_release(&gathered);
}

static void report_answer(const struct step *step)
{
    char *warnings = json_print_and_delete(json_from_strings(&step->job->job.warnings));
    struct packet_header header = report_header(step->job, PACKET_STEP_END);
    header.waited_until_ns = step->began_ns;
    report_packet(
        header,
        (struct bytes[PACKET_PARTS]){
            [STEP_WARNINGS] = text_bytes(warnings), [STEP_ANSWER] = text_bytes(step->answer)});
    free(warnings);
}

void report_step(const struct step *step)
{
    if (step->failed)
        report_error(report_header(step->job, PACKET_FAILED), &step->error, &step->missing_files);
    if (step->frame)
        report_frame(step);
    else if (step->answer)
        report_answer(step);
    else
        report_packet(report_header(step->job, PACKET_STEP_END), NULL);
}
