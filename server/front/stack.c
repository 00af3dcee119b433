#include "server/front/stack.h"

#include <string.h>

static void add_camera(struct stack *stack, struct bytes camera)
{
    if (!stack->cameras.size)
        stack->first_camera_size = camera.size;
    else if (camera.size != stack->first_camera_size ||
             memcmp(camera.data, stack->cameras.data + 1, camera.size) != 0)
        stack->cameras_differ = true;
    buffer_append(&stack->cameras, ",", 1);
    buffer_append(&stack->cameras, camera.data, camera.size);
}

bool stack_add(struct stack *stack, const struct packet *layer, struct error *err)
{
    if (!stack->packet.size) {
        buffer_extend(&stack->packet, sizeof(struct packet));
        stack->frame_count = layer->header.frame_count;
    }
    if (layer->header.frame_count != stack->frame_count)
        return FAIL(err, ERROR_BAD_ASSET, "a model changed while the job was running");
    struct bytes values = packet_part(layer, OUTPUT_FILE);
    buffer_append(&stack->packet, values.data, values.size);
    add_camera(stack, packet_part(layer, LAYER_CAMERA));
    return true;
}

struct packet *stack_finish(struct stack *stack, const struct packet *last_layer)
{
    struct buffer *whole = &stack->packet;
    struct bytes text = packet_part(last_layer, OUTPUT_HEADER);
    struct bytes name = packet_part(last_layer, OUTPUT_FILE_NAME);
    size_t file_end = whole->size, file_size = file_end - sizeof(struct packet);
    buffer_printf(whole, "%.*s", (int)text.size - 1, (const char *)text.data); /* left open */
    if (stack->cameras_differ)
        buffer_printf(whole, ",\"cameras\":[%.*s]", (int)stack->cameras.size - 1,
                      (const char *)stack->cameras.data + 1);
    buffer_printf(whole, ",\"bytes\":%zu}", file_size);
    size_t text_size = whole->size - file_end;
    buffer_append(whole, name.data, name.size);
    buffer_append(whole, "", 1);

    struct packet *packet = (struct packet *)whole->data;
    packet->header = (struct packet_header){.kind = PACKET_OUTPUT,
                                            .only_output = last_layer->header.only_output,
                                            .sizes = {[OUTPUT_FILE] = file_size,
                                                      [OUTPUT_HEADER] = text_size,
                                                      [OUTPUT_FILE_NAME] = name.size}};
    *whole = (struct buffer){0};
    stack_release(stack);
    return packet;
}

void stack_release(struct stack *stack)
{
    buffer_release(&stack->packet);
    buffer_release(&stack->cameras);
    *stack = (struct stack){0};
}
