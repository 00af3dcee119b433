#include "clients/deferctl/test/subjects.h"

#include "base/memory.h"
#include "clients/deferctl/session/terminal.h"
#include "clients/deferctl/test/outcome.h"

#include <stdlib.h>
#include <string.h>

enum { ID_COUNT = UINT16_MAX + 1 };

/* What two objects must share to be taken for one, from the surest sign down. */
enum likeness { SAME_NAME, SAME_SOURCE_AND_BOUNDS, SAME_SOURCE_AND_ID, SAME_SOURCE, SAME_ID };

/* Takes `name`. */
static size_t subject_add(struct subjects *subjects, char *name)
{
    subjects->items = memory_reserve(subjects->items, &subjects->capacity, subjects->count + 1,
                                     sizeof *subjects->items);
    subjects->items[subjects->count] = (struct subject){.name = name, .whole = subjects->count};
    return subjects->count++;
}

static unsigned id_of(const cJSON *entry)
{
    double id = member_number(entry, "id");
    return id >= 1 && id < ID_COUNT ? (unsigned)id : 0;
}

/* "" in a baseline of the first release. */
static const char *source_of(const cJSON *object)
{
    const char *model = member_text(object, "model");
    return model[0] ? model : member_text(object, "shape");
}

/* NULL if the object cannot be matched in this way. */
static char *key_of(const cJSON *object, enum likeness likeness)
{
    const char *name = member_text(object, "name"), *source = source_of(object);
    if (name[0] || likeness == SAME_NAME)
        return name[0] && likeness == SAME_NAME ? memory_printf("%s", name) : NULL;
    if (likeness == SAME_ID)
        return memory_printf("%u", id_of(object));
    if (!source[0])
        return NULL;
    struct text key;
    fputs(source, text_start(&key));
    if (likeness == SAME_SOURCE_AND_ID)
        fprintf(key.out, " %u", id_of(object));
    const cJSON *corner = NULL, *number = NULL;
    cJSON_ArrayForEach (corner, cJSON_GetObjectItem(object, "bounds"))
        cJSON_ArrayForEach (number, corner)
            if (likeness == SAME_SOURCE_AND_BOUNDS)
                fprintf(key.out, " %.6g", number->valuedouble);
    return text_finish(&key);
}

/* Of those that are alike and still alone, the first of one side gets the first of the other. */
static void pair_objects(struct subjects *subjects, const cJSON *after, enum likeness likeness)
{
    struct string_set keys = {0};
    size_t *first = memory_zeroed(subjects->count, sizeof *first);
    size_t *next = memory_zeroed(subjects->count, sizeof *next);
    for (size_t place = subjects->count - 1; place > 0; place--) {
        const struct subject *subject = &subjects->items[place];
        char *key = subject->entries[AFTER] ? NULL : key_of(subject->entries[BEFORE], likeness);
        if (key) {
            size_t *head = &first[string_set_add(&keys, key)];
            next[place] = *head;
            *head = place;
        }
        free(key);
    }
    size_t *paired = subjects->of_object[AFTER], found = 0;
    for (const cJSON *object = after->child; object; object = object->next, paired++) {
        char *key = *paired ? NULL : key_of(object, likeness);
        if (key && string_set_find(&keys, key, &found) && first[found]) {
            *paired = first[found];
            first[found] = next[*paired];
            subjects->items[*paired].entries[AFTER] = object;
        }
        free(key);
    }
    free(first);
    free(next);
    string_set_release(&keys);
}

static void add_lone_objects(struct subjects *subjects, enum side side, const cJSON *objects)
{
    size_t *place = subjects->of_object[side];
    for (const cJSON *object = objects->child; object; object = object->next, place++)
        if (!*place) {
            *place = subject_add(subjects, NULL);
            subjects->items[*place].entries[side] = object;
        }
}

static const cJSON *latest_entry(const struct subject *subject)
{
    return subject->entries[subject->entries[AFTER] ? AFTER : BEFORE];
}

static char *plain_name(const cJSON *object)
{
    const char *name = member_text(object, "name"), *model = member_text(object, "model");
    if (name[0] || model[0])
        return text_as_name(name[0] ? name : model);
    char *shape = text_harmless(source_of(object));
    char *words =
        shape[0] ? memory_printf("the %s", shape) : memory_printf("object %u", id_of(object));
    free(shape);
    return words;
}

static void name_objects(struct subjects *subjects)
{
    struct string_set names = {0};
    size_t *uses = memory_zeroed(subjects->count, sizeof *uses);
    for (struct subject *it = subjects->items + 1; it < subjects->items + subjects->count; it++) {
        it->name = plain_name(latest_entry(it));
        uses[string_set_add(&names, it->name)]++;
    }
    for (struct subject *it = subjects->items + 1; it < subjects->items + subjects->count; it++) {
        char *name = it->name;
        if (uses[string_set_add(&names, name)] > 1 && !member_text(latest_entry(it), "name")[0]) {
            it->name = memory_printf("%s with id %u", name, id_of(latest_entry(it)));
            free(name);
        }
    }
    free(uses);
    string_set_release(&names);
}

/* Where objects share an id, the same one stands for them on both sides. */
static void index_ids(struct subjects *subjects)
{
    for (size_t place = subjects->count - 1; place > 0; place--)
        for (enum side side = BEFORE; side <= AFTER; side++) {
            unsigned id = id_of(subjects->items[place].entries[side]);
            if (id)
                subjects->of_id[side][id] = (uint32_t)place;
        }
}

static void add_node(struct subjects *subjects, enum side side, const cJSON *node)
{
    double index = member_number(node, "object");
    if (!(index >= 0 && index < (double)subjects->object_counts[side]) || !id_of(node))
        return;
    size_t whole = subjects->of_object[side][(size_t)index];
    char *name = text_as_name(member_text(node, "name"));
    char *key = memory_printf("%zu %s", whole, name);
    size_t *place = &subjects->of_node_key[string_set_add(&subjects->node_keys, key)];
    if (!*place)
        *place = subject_add(subjects,
                             subjects->one_model
                                 ? memory_printf("%s", name)
                                 : memory_printf("%s of %s", name, subjects->items[whole].name));
    subjects->items[*place].whole = whole;
    subjects->items[*place].entries[side] = node;
    subjects->of_node[side][id_of(node)] = (uint32_t)*place;
    free(key);
    free(name);
}

void subjects_match(struct subjects *subjects, const struct recording *const recordings[2])
{
    subject_add(subjects, memory_printf("the background"));
    const cJSON *objects[2], *node = NULL;
    size_t node_count = 0;
    for (enum side side = BEFORE; side <= AFTER; side++) {
        objects[side] = cJSON_GetObjectItem(recordings[side]->manifest, "objects");
        subjects->object_counts[side] = (size_t)cJSON_GetArraySize(objects[side]);
        subjects->of_object[side] = memory_zeroed(subjects->object_counts[side], sizeof(size_t));
        subjects->of_id[side] = memory_zeroed(ID_COUNT, sizeof(uint32_t));
        subjects->of_node[side] = memory_zeroed(ID_COUNT, sizeof(uint32_t));
        node_count += (size_t)cJSON_GetArraySize(recordings[side]->nodes);
    }
    add_lone_objects(subjects, BEFORE, objects[BEFORE]);
    for (enum likeness likeness = SAME_NAME; likeness <= SAME_ID; likeness++)
        pair_objects(subjects, objects[AFTER], likeness);
    add_lone_objects(subjects, AFTER, objects[AFTER]);
    name_objects(subjects);
    index_ids(subjects);
    subjects->knows_nodes = recordings[BEFORE]->nodes && recordings[AFTER]->nodes;
    subjects->of_node_key = memory_zeroed(node_count, sizeof(size_t));
    for (enum side side = BEFORE; side <= AFTER; side++)
        cJSON_ArrayForEach (node, recordings[side]->nodes)
            add_node(subjects, side, node);
}

/* An id that no object has is a part's, or a frame's, and is matched by its number. */
size_t subject_with_id(struct subjects *subjects, enum side side, unsigned id)
{
    uint32_t *place = &subjects->of_id[side][id];
    if (!id || *place)
        return *place;
    *place = (uint32_t)subject_add(subjects, memory_printf("id %u", id));
    uint32_t *other = &subjects->of_id[side == BEFORE ? AFTER : BEFORE][id];
    *other = *other ? *other : *place;
    return *place;
}

void subjects_release(struct subjects *subjects)
{
    for (size_t i = 0; i < subjects->count; i++)
        free(subjects->items[i].name);
    free(subjects->items);
    for (enum side side = BEFORE; side <= AFTER; side++) {
        free(subjects->of_id[side]);
        free(subjects->of_node[side]);
        free(subjects->of_object[side]);
    }
    string_set_release(&subjects->node_keys);
    free(subjects->of_node_key);
    *subjects = (struct subjects){0};
}
