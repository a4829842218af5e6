#include "cli/report/trace.h"

#include "cli/report/wording.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

// Viewers load a trace whole. After this many pauses only those over the goal keep their details,
// and counters are sampled.
enum { DETAILED_PAUSES = 20000, PAUSES_PER_SAMPLE = 100 };
enum { FIRST_THREAD_ID = 1 << 24 }; // Viewers take processes and threads to share one set of ids.
enum track { TRACK_PAUSES, TRACK_MARKS, TRACK_COUNT };

// Whole nanoseconds, so that no rounding takes a phase past the end of its pause.
static void print_microseconds(FILE *stream, const char *name, double ns)
{
    const uint64_t whole = (uint64_t)fmin(ns, 0x1p62);
    fprintf(stream, ",\"%s\":%" PRIu64 ".%03" PRIu64, name, whole / 1000, whole % 1000);
}

// The caller closes the event. Words and constants need no escapes.
static void begin_event(struct trace *trace, const struct account *account, enum track track,
                        char type, const char *name)
{
    fprintf(trace->stream, "%s\n{\"ph\":\"%c\",\"name\":\"%s\",\"pid\":%zu,\"tid\":%zu",
            trace->event_count++ > 0 ? "," : "", type, name, account->ordinal,
            account->ordinal * TRACK_COUNT + track + FIRST_THREAD_ID);
}

static void begin_span(struct trace *trace, const struct account *account, enum track track,
                       const char *name, double at_ns, double length_ns)
{
    begin_event(trace, account, track, 'X', name);
    fputs(",\"cat\":\"gc\"", trace->stream);
    print_microseconds(trace->stream, "ts", at_ns);
    print_microseconds(trace->stream, "dur", length_ns);
}

static void print_details(struct trace *trace, const struct account *account,
                          const struct pause *pause, double at_ns)
{
    FILE *stream = trace->stream;
    fprintf(stream, ",\"args\":{\"n\":%.0f,\"reason\":\"%s\",\"why\":\"", pause->number,
            pause->reason.text);
    for (size_t i = 0; i < MOST_WHYS && pause->whys[i].text[0] != '\0'; i++)
        fprintf(stream, "%s%s", i > 0 ? " " : "", pause->whys[i].text);
    fprintf(stream, "\",\"background\":\"%s\",\"allocated\":%.0f,\"promoted\":%.0f,\"pins\":%.0f}}",
            pause->background.text, pause->allocated_bytes, pause->promoted_bytes,
            pause->pin_count);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        // Viewers add times as doubles, and drop a span that then seems to overlap the next.
        const double shown_ns = pause->phase_ns[phase] - 1;
        if (shown_ns > 0) {
            begin_span(trace, account, TRACK_PAUSES, phase_name(phase), at_ns, shown_ns);
            fputc('}', stream);
        }
        at_ns += pause->phase_ns[phase];
    }
}

static void print_counters(struct trace *trace, const struct account *account,
                           const struct pause *pause, double at_ns)
{
    const double *after = pause->after;
    begin_event(trace, account, TRACK_PAUSES, 'C', "bytes");
    print_microseconds(trace->stream, "ts", at_ns);
    fprintf(trace->stream,
            ",\"args\":{\"generation 0\":%.0f,\"generation 1\":%.0f,\"generation 2\":%.0f,"
            "\"large\":%.0f,\"pinned\":%.0f}}",
            after[AREA_0], after[AREA_1], after[AREA_2], after[AREA_LARGE], after[AREA_PINNED]);
    if (isnan(pause->resident_bytes))
        return;
    begin_event(trace, account, TRACK_PAUSES, 'C', "process");
    print_microseconds(trace->stream, "ts", at_ns);
    fprintf(trace->stream, ",\"args\":{\"resident bytes\":%.0f}}", pause->resident_bytes);
}

void trace_begin(struct trace *trace, FILE *stream)
{
    *trace = (struct trace){.stream = stream};
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", stream);
}

void trace_add_pause(struct trace *trace, const struct account *account, const struct pause *pause)
{
    const double origin_ns = fmax(account->process.unix_us - trace->origin_us, 0) * 1000;
    const double at_ns = origin_ns + pause->at_ns, end_ns = at_ns + pause->length_ns;
    const bool is_early = trace->pause_count++ < DETAILED_PAUSES;
    const struct word kind = kind_of(pause);
    begin_span(trace, account, TRACK_PAUSES, meaning_of(&kind), at_ns, pause->length_ns);
    if (is_early || pause->length_ns > pause->goal_ns)
        print_details(trace, account, pause, at_ns);
    else
        fputc('}', trace->stream);
    if (is_early || trace->pause_count % PAUSES_PER_SAMPLE == 0)
        print_counters(trace, account, pause, end_ns);
    if (account->ended_mark_ns > 0) {
        begin_span(trace, account, TRACK_MARKS, "background mark", end_ns - account->ended_mark_ns,
                   account->ended_mark_ns);
        fprintf(trace->stream, ",\"args\":{\"outcome\":\"%s\"}}", pause->background.text);
    }
}

static void print_name(struct trace *trace, const struct account *account, enum track track,
                       const char *what, const char *name)
{
    json_t *arguments = allocated(json_pack("{s:s}", "name", name));
    begin_event(trace, account, track, 'M', what);
    fputs(",\"args\":", trace->stream);
    json_dumpf(arguments, trace->stream, JSON_COMPACT);
    fputc('}', trace->stream);
    json_decref(arguments);
}

void trace_name_heap(struct trace *trace, const struct account *account)
{
    print_name(trace, account, TRACK_PAUSES, "process_name", describe_heap(account));
    print_name(trace, account, TRACK_PAUSES, "thread_name", "pauses");
    print_name(trace, account, TRACK_MARKS, "thread_name", "background marks");
}

void trace_end(struct trace *trace)
{
    fputs("\n]}\n", trace->stream);
}
