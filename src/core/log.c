// log.c: see log.h. Stored logs hold the names and words here, so they may only be added to.
#include "core/heap.h"
#include "core/json_line.h"

#define RESIDENT_EVERY_NS (10 * MILLISECOND) // Reading it costs more than all the rest of a line.

enum { FORMAT_VERSION = 1, ID_BITS = 40 };

static const char *const method_names[] = {
    [METHOD_YOUNG] = "young",
    [METHOD_UNTRACED] = "untraced",
    [METHOD_FULL] = "full",
    [METHOD_COMPACT] = "compacting",
};
static const char *const mark_step_names[] = {
    [MARK_BEGUN] = "begun",
    [MARK_RETRIED] = "retried",
    [MARK_FINISHED] = "finished",
    [MARK_ABANDONED] = "abandoned",
};
static const char *const why_names[WHY_COUNT] = {
    [WHY_MOST_SURVIVE] = "most_survive",
    [WHY_AGING_FUTILE] = "aging_futile",
    [WHY_SURVIVORS_FULL] = "survivors_full",
    [WHY_CARDS_COSTLY] = "cards_costly",
    [WHY_HEADROOM_USED] = "headroom_used",
    [WHY_SHORTCUT_UNCHECKED] = "shortcut_unchecked",
    [WHY_SMALL_HEAP] = "small_heap",
    [WHY_NOT_CONCURRENT] = "not_concurrent",
    [WHY_MANY_FINALIZABLE] = "many_finalizable",
    [WHY_FRAGMENTED] = "fragmented",
    [WHY_CHOKED] = "choked",
};
static const char *const bound_names[BOUND_COUNT] = {
    [BOUND_START] = "start",           [BOUND_SETTING] = "setting", [BOUND_COST] = "cost",
    [BOUND_PAUSE_GOAL] = "pause_goal", [BOUND_RISK] = "risk",       [BOUND_GROWTH] = "growth",
    [BOUND_UNTRACED] = "untraced",     [BOUND_LEAST] = "least",     [BOUND_MOST] = "most",
    [BOUND_LIMIT] = "limit",
};

// A switch, so that the compiler asks for a new reason's name.
static const char *reason_name(enum reason reason)
{
    switch (reason) {
    case REASON_ALLOCATION:
        return "allocation";
    case REASON_LARGE_ALLOCATION:
        return "large_allocation";
    case REASON_MARK_READY:
        return "mark_ready";
    case REASON_REQUESTED:
        return "requested";
    case REASON_LOW_MEMORY:
        return "low_memory";
    case REASON_QUIET:
        return "quiet";
    case REASON_NO_ROOM:
        return "no_room";
    case REASON_STRESS:
        break;
    }
    return "stress";
}

static void begin_line(struct json_line *line, const struct log *log, const char *event)
{
    line->length = 0;
    json_line_open(line, NULL, '{');
    json_line_number(line, "gari", FORMAT_VERSION);
    json_line_word(line, "event", event);
    json_line_number(line, "heap", log->heap_id);
}

static void add_unless_zero(struct json_line *line, const char *name, uint64_t number)
{
    if (number > 0)
        json_line_number(line, name, number);
}

static bool write_line(struct log *log, struct json_line *line)
{
    json_line_end(line);
    const char *fault = os_appender_write(&log->file, line->text, line->length);
    if (fault && !log->has_complained)
        say("cannot write the log %s: %s. The program goes on.", log->file.path, fault);
    log->has_complained |= fault != NULL;
    return !fault;
}

static void add_command(struct json_line *line)
{
    char text[sizeof line->text];
    const size_t length = os_command_line(text, sizeof text - 1);
    text[length] = '\0';
    json_line_open(line, "command", '[');
    for (const char *argument = text; argument < text + length; argument += strlen(argument) + 1) {
        if (!json_line_text(line, NULL, argument)) {
            json_line_word(line, NULL, "...");
            break;
        }
    }
    json_line_close(line, ']');
}

static void write_start(struct heap *heap, struct json_line *line)
{
    struct log *log = &heap->log;
    begin_line(line, log, "start");
    json_line_word(line, "release", GARI_VERSION);
    json_line_word(line, "host", heap->options.host_name);
    json_line_number(line, "pid", log->process_id);
    add_unless_zero(line, "forked_from", log->parent_id);
    json_line_number(line, "unix_us",
                     (os_unix_time_ns() - (os_now_ns() - log->origin_ns)) / MICROSECOND);
    json_line_number(line, "workers", heap->crew.size);
    add_unless_zero(line, "limit", LOAD(&heap->limit_bytes, RELAXED));
    json_line_open(line, "settings", '{');
    for (size_t i = 0; i < OPTION_TOTAL; i++)
        add_unless_zero(line, option_table[i].name, option_value(&heap->options, &option_table[i]));
    json_line_close(line, '}');
    add_command(line);
    log->has_started = write_line(log, line);
}

// Process ids will not do: they are reused, and containers that share a file share them too.
static uint64_t new_heap_id(const struct heap *heap)
{
    const uint64_t mix = 0x9e3779b97f4a7c15U;
    const uint64_t place = ((uintptr_t)heap + heap->log.process_id) * mix;
    return (((place ^ place >> 32) + os_unix_time_ns()) * mix >> (64 - ID_BITS)) + 1;
}

static void introduce_heap(struct heap *heap, struct json_line *line)
{
    struct log *log = &heap->log;
    const uint64_t process_id = os_process_id();
    if (process_id != log->process_id) {
        log->process_id = process_id;
        log->parent_id = log->heap_id;
        log->heap_id = new_heap_id(heap);
        log->origin_ns = log->ended_ns;
        log->resident_due_ns = log->lost_count = 0;
        log->has_started = false;
    }
    if (!log->has_started)
        write_start(heap, line);
}

static void write_counting_losses(struct log *log, struct json_line *line)
{
    add_unless_zero(line, "lost", log->lost_count);
    log->lost_count = write_line(log, line) ? 0 : log->lost_count + 1;
}

void log_open(struct heap *heap)
{
    struct log *log = &heap->log;
    log->is_on = heap->options.log_path[0] != '\0';
    if (!log->is_on)
        return;
    log->ended_ns = heap->history.created_ns;
    os_appender_init(&log->file, heap->options.log_path);
    struct json_line line;
    introduce_heap(heap, &line);
}

void log_close(struct heap *heap)
{
    struct log *log = &heap->log;
    if (!log->is_on)
        return;
    struct json_line line;
    introduce_heap(heap, &line);
    begin_line(&line, log, "end");
    json_line_number(&line, "at_ns", os_now_ns() - log->origin_ns);
    json_line_number(&line, "allocated",
                     excess(LOAD(&heap->allocated_bytes, RELAXED), log->allocated_bytes));
    json_line_number(&line, "resident", os_resident_bytes());
    write_counting_losses(log, &line);
    os_appender_close(&log->file);
    log->is_on = false;
}

void log_pause_begins(struct heap *heap, uint64_t start_ns)
{
    struct log *log = &heap->log;
    if (!log->is_on)
        return;
    // Between pauses, generation 2 grows only by the objects that are born in it.
    log->entry = (struct log_entry){
        .start_ns = start_ns,
        .lap_ns = start_ns,
        .allocated_bytes = excess(heap->allocated_bytes, log->allocated_bytes),
        .large_bytes = excess(heap->spaces[SPACE_YOUNG_LARGE].used_bytes, log->young_large_bytes) +
                       excess(heap->tenured_bytes, log->tenured_bytes),
        .tenured_bytes = heap->tenured_bytes,
        .waiting_count = finalizers_ready_count(heap),
    };
    log_phase(heap, PHASE_STOP);
}

static void end_lap(struct log_entry *entry, enum phase phase, uint64_t now_ns)
{
    entry->phase_ns[phase] += now_ns - entry->lap_ns;
    entry->lap_ns = now_ns;
}

void log_phase(struct heap *heap, enum phase phase)
{
    if (heap->log.is_on)
        end_lap(&heap->log.entry, phase, os_now_ns());
}

void log_pause_ends(struct heap *heap, uint64_t pause_ns)
{
    struct log *log = &heap->log;
    if (!log->is_on)
        return;
    end_lap(&log->entry, PHASE_OTHER, log->entry.start_ns + pause_ns);
    log->allocated_bytes = heap->allocated_bytes;
    log->young_large_bytes = heap->spaces[SPACE_YOUNG_LARGE].used_bytes;
    log->tenured_bytes = heap->tenured_bytes;
}

static void add_choice(struct json_line *line, const struct log_entry *entry,
                       const struct plan *plan)
{
    const bool chose_to_compact = plan->method == METHOD_FULL && entry->report.compacted;
    const unsigned why = plan->why | why_if(chose_to_compact || plan->slice, WHY_FRAGMENTED);
    json_line_word(line, "kind", method_names[chose_to_compact ? METHOD_COMPACT : plan->method]);
    json_line_number(line, "generation", entry->report.generation);
    json_line_word(line, "reason", reason_name(plan->reason));
    if (why != 0) {
        json_line_open(line, "why", '[');
        for (unsigned i = 0; i < WHY_COUNT; i++) {
            if (why >> i & 1)
                json_line_word(line, NULL, why_names[i]);
        }
        json_line_close(line, ']');
    }
    add_unless_zero(line, "slice", plan->slice);
    if (entry->mark_step != MARK_UNTOUCHED)
        json_line_word(line, "background", mark_step_names[entry->mark_step]);
}

static void add_phases(struct json_line *line, const struct log_entry *entry)
{
    json_line_open(line, "phases_ns", '{');
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        add_unless_zero(line, phase_name(phase), entry->phase_ns[phase]);
    json_line_close(line, '}');
}

static void add_sizes(struct json_line *line, const char *name, const struct generation_size *sizes,
                      bool of_holes)
{
    json_line_open(line, name, '[');
    for (const struct generation_size *size = sizes; size < sizes + GENERATION_ID_COUNT; size++)
        json_line_number(line, NULL, of_holes ? size->free_bytes : generation_used_bytes(*size));
    json_line_close(line, ']');
}

static void add_pair(struct json_line *line, const char *name, uint64_t first, uint64_t second)
{
    if (first + second == 0)
        return;
    json_line_open(line, name, '[');
    json_line_number(line, NULL, first);
    json_line_number(line, NULL, second);
    json_line_close(line, ']');
}

static void add_outcome(struct json_line *line, const struct log_entry *entry,
                        const struct plan *plan)
{
    const struct young_outcome *young = &entry->young;
    add_unless_zero(line, "allocated", entry->allocated_bytes);
    add_unless_zero(line, "allocated_large", min_size(entry->large_bytes, entry->allocated_bytes));
    const size_t slice_bytes = plan->slice ? entry->report.survived_bytes_of[GENERATION_2] : 0;
    add_unless_zero(line, "promoted", excess(entry->promoted_bytes, slice_bytes));
    add_sizes(line, "before", entry->report.before, false);
    add_sizes(line, "after", entry->report.after, false);
    add_sizes(line, "holes", entry->report.after, true);
    json_line_number(line, "committed", entry->report.committed_bytes);
    if (plan->method == METHOD_YOUNG) {
        add_pair(line, "survived_0", young->eden_survived_bytes, young->eden_bytes);
        add_pair(line, "survived_1", young->aged_survived_bytes, young->aged_bytes);
        add_pair(line, "survived_large", young->large_survived_bytes, young->large_bytes);
    }
    if (entry->report.kind == REPORT_FULL || entry->mark_step == MARK_FINISHED)
        json_line_number(line, "live", entry->mark.marked_bytes);
    if (entry->mark_step == MARK_FINISHED)
        add_pair(line, "mark_ns", entry->mark.program_ns, entry->mark.helper_ns);
    add_unless_zero(line, "cards", young->scanned_cards);
    add_unless_zero(line, "pins", entry->report.pin_count);
    add_pair(line, "finalizers", entry->waiting_count, entry->report.ready_count);
}

static void add_budgets(struct json_line *line, const struct policy *policy)
{
    json_line_number(line, "goal_ns", policy->pause_goal_ns);
    json_line_number(line, "nursery", policy->nursery_bytes);
    json_line_word(line, "nursery_by", bound_names[policy->nursery_bound]);
    json_line_number(line, "headroom", policy->headroom_bytes);
    json_line_word(line, "headroom_by", bound_names[policy->headroom_bound]);
}

void log_write_pause(struct heap *heap, const struct plan *plan)
{
    struct log *log = &heap->log;
    const struct log_entry *entry = &log->entry;
    if (!log->is_on)
        return;
    struct json_line line;
    introduce_heap(heap, &line);
    log->ended_ns = entry->lap_ns;
    begin_line(&line, log, "pause");
    json_line_number(&line, "n", entry->report.index);
    json_line_number(&line, "at_ns", entry->start_ns - log->origin_ns);
    json_line_number(&line, "pause_ns", log->ended_ns - entry->start_ns);
    add_choice(&line, entry, plan);
    add_phases(&line, entry);
    add_outcome(&line, entry, plan);
    add_budgets(&line, &heap->policy);
    if (log->ended_ns >= log->resident_due_ns) {
        log->resident_due_ns = log->ended_ns + RESIDENT_EVERY_NS;
        json_line_number(&line, "resident", os_resident_bytes());
    }
    write_counting_losses(log, &line);
}
