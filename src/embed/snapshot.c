// snapshot.c: the graph in V8's .heapsnapshot format: flat arrays of nodes, edges and strings.
//
//   nodes    the top; a group for each holder of roots; the objects, in order of address
//   edges    each node's, in the same order
//   strings  those below; each group's name; each type's name, followed by those of its fields
#include "core/json_line.h"
#include "embed/census.h"
#include "embed/fields.h"
#include "os/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const char meta[] =
    "{\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\",\"trace_node_id\","
    "\"detachedness\"],\n"
    "\"node_types\":[[\"hidden\",\"array\",\"string\",\"object\",\"code\",\"closure\",\"regexp\","
    "\"number\",\"native\",\"synthetic\",\"concatenated string\",\"sliced string\",\"symbol\","
    "\"bigint\",\"object shape\"],\"string\",\"number\",\"number\",\"number\",\"number\","
    "\"number\"],\n"
    "\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],\n"
    "\"edge_types\":[[\"context\",\"element\",\"property\",\"internal\",\"hidden\",\"shortcut\","
    "\"weak\"],\"string_or_number\",\"node\"],\n"
    "\"trace_function_info_fields\":[],\"trace_node_fields\":[],\"sample_fields\":[],\n"
    "\"location_fields\":[\"object_index\",\"script_id\",\"line\",\"column\"]}";

// Places in the lists of `meta`.
enum { NODE_FIELDS = 7, NODE_OBJECT = 3, NODE_SYNTHETIC = 9 };
enum { AS_ELEMENT = 1, AS_PROPERTY = 2, AS_INTERNAL = 3, AS_WEAK = 6 };

enum { STRING_EMPTY, STRING_WEAK, STRING_VALUE, FIRST_GROUP_STRING, NAME_BYTES = 200 };
static const char *const first_strings[] = {"", "weak reference", "ephemeron's value"};

// Readers keep ids, and offsets of nodes, in 32 bits. Objects have the odd ids from 3, as in V8.
enum { MOST_NODES = UINT32_MAX / NODE_FIELDS, MOST_IDS = INT32_MAX, TOP_ID = 1 };

struct snapshot {
    FILE *out;
    const char *separator; // Before the next row.
    struct json_line row;
    struct graph graph;
    struct census census;
    size_t *type_strings; // By the census's row.
    struct table ranks;   // For each word of the graph's bits, how many objects come before it.
    struct table named;   // An identity for each object, in order.
    size_t group_count;
    struct object *holder; // Whose edges are being visited,
    size_t edge_count;     // and how many have been.
    gari_status status;
    int error;
};

static void end_row(struct snapshot *snapshot)
{
    fputs_unlocked(snapshot->separator, snapshot->out);
    fwrite_unlocked(snapshot->row.text, 1, snapshot->row.length, snapshot->out);
    snapshot->separator = ",\n";
    snapshot->row.length = 0;
}

static void put_row(struct snapshot *snapshot, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_line_number(&snapshot->row, NULL, numbers[i]);
    end_row(snapshot);
}

static void put_node(struct snapshot *snapshot, uint64_t type, uint64_t name, uint64_t id,
                     uint64_t bytes, uint64_t edge_count)
{
    const uint64_t row[NODE_FIELDS] = {type, name, id, min_size(bytes, UINT32_MAX), edge_count};
    put_row(snapshot, row, LENGTH(row));
}

static void put_edge(struct snapshot *snapshot, uint64_t type, uint64_t label, size_t node)
{
    const uint64_t row[] = {type, label, node * NODE_FIELDS};
    put_row(snapshot, row, LENGTH(row));
}

static void put_string(struct snapshot *snapshot, const char *text)
{
    json_line_text(&snapshot->row, NULL, text);
    end_row(snapshot);
}

static void begin_array(struct snapshot *snapshot, const char *opening)
{
    fputs(opening, snapshot->out);
    snapshot->separator = "";
}

// Null after the last, or once the file has failed.
static struct object *next_object(const struct snapshot *snapshot, const struct object *object)
{
    return ferror_unlocked(snapshot->out) ? NULL : graph_next(&snapshot->graph, object);
}

// The roots from `first` up to the result have one holder.
static size_t group_end(const struct graph *graph, size_t first)
{
    const struct graph_root *roots = graph_roots(graph);
    size_t end = first;
    while (end < graph->roots.count && roots[end].holder == roots[first].holder &&
           roots[end].source == roots[first].source)
        end++;
    return end;
}

static size_t rank_of(const struct snapshot *snapshot, const struct object *object)
{
    const size_t bit = map_bit(&snapshot->graph.heap->map, object);
    const uint64_t word = bitmap_word((const uint64_t *)snapshot->graph.reached.start, bit);
    return ((const uint32_t *)snapshot->ranks.start)[bit / BITMAP_WORD_BITS] +
           (size_t)__builtin_popcountll(word & ~bits_from(bit));
}

static size_t node_of(const struct snapshot *snapshot, const struct object *object)
{
    return 1 + snapshot->group_count + rank_of(snapshot, object);
}

static size_t string_of(const struct snapshot *snapshot, const gari_type *type)
{
    return snapshot->type_strings[address_table_find(&snapshot->census.places, type)->number];
}

static bool rank_objects(struct snapshot *snapshot)
{
    const struct graph *graph = &snapshot->graph;
    const size_t word_count = graph->bit_count / BITMAP_WORD_BITS;
    if (!table_grow_or_move(&snapshot->ranks, word_count * sizeof(uint32_t)))
        return false;
    for (size_t word = 0, rank = 0; word < word_count; word++) {
        ((uint32_t *)snapshot->ranks.start)[word] = (uint32_t)rank;
        rank += (size_t)__builtin_popcountll(((const uint64_t *)graph->reached.start)[word]);
    }
    return true;
}

static bool name_objects(struct snapshot *snapshot, struct identities *known)
{
    const struct graph *graph = &snapshot->graph;
    if (!table_grow_or_move(&snapshot->named, (graph->reached_count + 1) * sizeof(struct identity)))
        return false;
    if (known->made_count + graph->reached_count > MOST_IDS) // Number them all afresh.
        known->count = known->old_count = known->made_count = 0;
    struct identity *named = (struct identity *)snapshot->named.start;
    for (size_t i = 0; i < known->count; i++) {
        const struct identity entry = identities_entries(known)[i];
        if (graph_has_reached(graph, entry.object))
            named[rank_of(snapshot, entry.object)] = entry;
    }
    for (struct object *object = NULL; (object = graph_next(graph, object)); named++) {
        if (!named->object)
            *named = (struct identity){object, TOP_ID + 2 * ++known->made_count};
    }
    return true;
}

static void number_strings(struct snapshot *snapshot)
{
    const struct census *census = &snapshot->census;
    snapshot->type_strings = resize_or_abort(NULL, (census->places.count + 1) * sizeof(size_t));
    size_t next = FIRST_GROUP_STRING + snapshot->group_count;
    for (size_t i = 0; i < census->places.count; i++) {
        snapshot->type_strings[i] = next;
        next += 1 + (size_t)__builtin_popcountll(census->rows[i].type->refs);
    }
}

static bool prepare(struct snapshot *snapshot, struct identities *known)
{
    struct graph *graph = &snapshot->graph;
    snapshot->census = census_take(graph);
    for (size_t first = 0; first < graph->roots.count; first = group_end(graph, first))
        snapshot->group_count++;
    number_strings(snapshot);
    return !graph->is_short_of_memory &&
           snapshot->group_count + graph->reached_count < MOST_NODES && rank_objects(snapshot) &&
           name_objects(snapshot, known);
}

// A weak reference may lead to garbage, which has no node.
static void count_edge(void *state, const struct edge *edge)
{
    struct snapshot *snapshot = state;
    snapshot->edge_count += graph_has_reached(&snapshot->graph, edge->target);
}

static size_t count_edges(struct snapshot *snapshot, struct object *object)
{
    snapshot->edge_count = 0;
    graph_each_edge(&snapshot->graph, object, count_edge, snapshot);
    return snapshot->edge_count;
}

static void write_heading(struct snapshot *snapshot)
{
    const struct graph *graph = &snapshot->graph;
    size_t edge_count = snapshot->group_count + graph->roots.count;
    for (struct object *object = NULL; (object = graph_next(graph, object));)
        edge_count += count_edges(snapshot, object);
    fprintf(snapshot->out,
            "{\"snapshot\":{\"meta\":%s,\n\"node_count\":%zu,\"edge_count\":%zu,"
            "\"trace_function_count\":0},\n",
            meta, 1 + snapshot->group_count + graph->reached_count, edge_count);
}

static void write_nodes(struct snapshot *snapshot)
{
    const struct graph *graph = &snapshot->graph;
    begin_array(snapshot, "\"nodes\":[");
    put_node(snapshot, NODE_SYNTHETIC, STRING_EMPTY, TOP_ID, 0, snapshot->group_count);
    for (size_t group = 0, first = 0, end; group < snapshot->group_count; group++, first = end) {
        end = group_end(graph, first);
        put_node(snapshot, NODE_SYNTHETIC, FIRST_GROUP_STRING + group, 2 * (group + 1), 0,
                 end - first);
    }
    const struct identity *named = (const struct identity *)snapshot->named.start;
    for (struct object *object = NULL; (object = next_object(snapshot, object)); named++)
        put_node(snapshot, NODE_OBJECT, string_of(snapshot, gari_type_of(object)), named->id,
                 object_size(object), count_edges(snapshot, object));
}

static void write_slot(struct snapshot *snapshot, const void *slot, size_t node)
{
    const gari_type *type = gari_type_of(snapshot->holder);
    const size_t offset = (uintptr_t)slot - (uintptr_t)snapshot->holder;
    if (type->trace)
        put_edge(snapshot, AS_ELEMENT, snapshot->edge_count, node);
    else if (offset >= type->size)
        put_edge(snapshot, AS_ELEMENT, (offset - type->size) / type->elem_size, node);
    else
        put_edge(snapshot, AS_PROPERTY, string_of(snapshot, type) + 1 + field_index(type, offset),
                 node);
}

// An ephemeron's value counts towards its key, if the key is an object, as in V8's weak maps.
static void write_edge(void *state, const struct edge *edge)
{
    struct snapshot *snapshot = state;
    if (!graph_has_reached(&snapshot->graph, edge->target))
        return;
    const size_t node = node_of(snapshot, edge->target);
    if (edge->kind == EDGE_SLOT)
        write_slot(snapshot, edge->slot, node);
    else if (edge->kind == EDGE_WEAK)
        put_edge(snapshot, AS_WEAK, STRING_WEAK, node);
    else if (edge->kind == EDGE_FROM_EPHEMERON &&
             graph_has_reached(&snapshot->graph, edge->partner))
        put_edge(snapshot, AS_WEAK, STRING_VALUE, node);
    else
        put_edge(snapshot, AS_INTERNAL, STRING_VALUE, node);
    snapshot->edge_count++;
}

static void write_edges(struct snapshot *snapshot)
{
    const struct graph *graph = &snapshot->graph;
    begin_array(snapshot, "],\n\"edges\":[");
    for (size_t group = 0; group < snapshot->group_count; group++)
        put_edge(snapshot, AS_ELEMENT, group, 1 + group);
    for (size_t first = 0, end; first < graph->roots.count; first = end) {
        end = group_end(graph, first);
        for (size_t i = first; i < end; i++) {
            const struct graph_root *root = &graph_roots(graph)[i];
            put_edge(snapshot, AS_ELEMENT, root->source ? root->index : i - first,
                     node_of(snapshot, root->object));
        }
    }
    while ((snapshot->holder = next_object(snapshot, snapshot->holder))) {
        snapshot->edge_count = 0;
        graph_each_edge(graph, snapshot->holder, write_edge, snapshot);
    }
}

static void write_type_strings(struct snapshot *snapshot, const gari_type *type)
{
    put_string(snapshot, type->name);
    for (uint64_t refs = type->refs; refs; refs &= refs - 1) {
        const size_t offset = (size_t)__builtin_ctzll(refs) * WORD_BYTES;
        char name[NAME_BYTES];
        if (!field_name(type, offset, name, sizeof name))
            snprintf(name, sizeof name, "offset %zu", offset);
        put_string(snapshot, name);
    }
}

static void write_strings(struct snapshot *snapshot)
{
    const struct graph *graph = &snapshot->graph;
    begin_array(snapshot, "],\n\"trace_function_infos\":[],\"trace_tree\":[],\"samples\":[],"
                          "\"locations\":[],\n\"strings\":[");
    for (size_t i = 0; i < LENGTH(first_strings); i++)
        put_string(snapshot, first_strings[i]);
    for (size_t first = 0; first < graph->roots.count; first = group_end(graph, first)) {
        char name[NAME_BYTES];
        graph_name_holder(&graph_roots(graph)[first], name, sizeof name);
        put_string(snapshot, name);
    }
    for (size_t i = 0; i < snapshot->census.places.count; i++)
        write_type_strings(snapshot, snapshot->census.rows[i].type);
    fputs("]}\n", snapshot->out);
}

static void *write_snapshot(struct thread *thread, void *state)
{
    struct snapshot *snapshot = state;
    graph_open(&snapshot->graph, thread);
    if (prepare(snapshot, &thread->heap->identities)) {
        write_heading(snapshot);
        write_nodes(snapshot);
        write_edges(snapshot);
        write_strings(snapshot);
        snapshot->status = fflush(snapshot->out) || ferror(snapshot->out) ? GARI_E_IO : GARI_OK;
        snapshot->error = errno;
        identities_replace(core_of(thread), snapshot->named, snapshot->graph.reached_count);
    }
    graph_close(&snapshot->graph, thread);
    census_free(&snapshot->census);
    free(snapshot->type_strings);
    table_free(&snapshot->ranks);
    return NULL;
}

gari_status gari_snapshot(gari_thread *t, const char *path)
{
    struct thread *thread = thread_of(t, __func__);
    if (!path)
        misuse(thread, "gari_snapshot: the path is null");
    struct snapshot snapshot = {
        .out = os_create_file(path), .status = GARI_E_NO_ROOM, .error = ENOMEM};
    if (!snapshot.out)
        return GARI_E_IO;
    thread_call(thread, write_snapshot, &snapshot);
    if (fclose(snapshot.out) != 0 && snapshot.status == GARI_OK)
        return GARI_E_IO;
    errno = snapshot.error;
    return snapshot.status;
}
