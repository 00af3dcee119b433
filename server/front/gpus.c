#include "server/front/gpus.h"

#include "server/front/log.h"

static struct unusable_gpu *find_unusable(struct gpu_survey *known, int device)
{
    for (unsigned i = 0; i < known->unusable_count; i++)
        if (known->unusable[i].device == device)
            return &known->unusable[i];
    return NULL;
}

void gpus_note_report(struct gpu_survey *known, const struct device_report *report)
{
    struct unusable_gpu *recovered = find_unusable(known, report->device);
    if (recovered)
        *recovered = known->unusable[--known->unusable_count];
    for (unsigned i = 0; i < report->gpus.unusable_count; i++) {
        const struct unusable_gpu *gpu = &report->gpus.unusable[i];
        if (find_unusable(known, gpu->device) || known->unusable_count == MOST_GPUS)
            continue;
        known->unusable[known->unusable_count++] = *gpu;
        /* Falling back to the CPU is worth a line even from a private daemon. */
        (report->software ? log_fault : log_event)("passing over GPU %d, %s: %s", gpu->device,
                                                   gpu->name, gpu->cause);
    }
}

cJSON *gpus_describe_unusable(const struct gpu_survey *known)
{
    cJSON *list = cJSON_CreateArray();
    for (unsigned i = 0; i < known->unusable_count; i++) {
        cJSON *gpu = cJSON_CreateObject();
        cJSON_AddNumberToObject(gpu, "device", known->unusable[i].device);
        cJSON_AddStringToObject(gpu, "name", known->unusable[i].name);
        cJSON_AddStringToObject(gpu, "cause", known->unusable[i].cause);
        cJSON_AddItemToArray(list, gpu);
    }
    return list;
}
