#include "cli/options.h"

#include "cli/message.h"
#include "cli/spelling.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_RUNS = 7, DEFAULT_WARMUP = 1, MOST_RUNS = 1000 };

const char options_help[] =
    "Usage: gari run     [OPTION]... -- COMMAND...\n"
    "       gari compare [OPTION]... -- COMMAND...\n"
    "       gari report  [OPTION]... FILE\n"
    "\n"
    "gari is a drop-in garbage collector for .NET 8, 9 and 10.\n"
    "\n"
    "  run      Run COMMAND and its child processes on gari.\n"
    "  compare  Run COMMAND alternately on the built-in collector and on gari, and\n"
    "           show time, CPU, peak memory and pauses side by side.\n"
    "  report   Sum up the log in FILE, or - for stdin, and say what to do about it.\n"
    "\n"
    "Options for run and compare:\n"
    "  --options TEXT  Add settings to GARI_OPTIONS, such as heap_limit=512MB,stats\n"
    "  --library FILE  Use this libgari_clr.so, not the one installed with gari\n"
    "  -h, --help      Show this text\n"
    "  --version       Show the version\n"
    "\n"
    "Options for run:\n"
    "  --log FILE      Add a line to FILE for each pause\n"
    "\n"
    "Options for report:\n"
    "  --html OUT      Also write a page with charts\n"
    "  --trace OUT     Also write Trace Event JSON, for Perfetto\n"
    "  --pid N         Report only on this process\n"
    "\n"
    "Options for compare:\n"
    "  --runs N        Measured runs on each collector (default 7)\n"
    "  --warmup N      Unmeasured runs on each collector first (default 1)\n"
    "  --prepare CMD   A shell command to run, untimed, before every run\n"
    "  --show-output   Copy each run's output to stderr\n"
    "  --json          Print JSON, with every run's figures, instead of a table\n"
    "\n"
    "Examples:\n"
    "  gari run -- dotnet MyService.dll\n"
    "  gari run --log gc.jsonl -- dotnet MyTool.dll\n"
    "  gari report gc.jsonl --html gc.html\n"
    "  gari compare --prepare 'dotnet clean' -- dotnet build\n";

enum option_code {
    OPTION_HELP = 'h',
    OPTION_VERSION = 256, // Above every short option.
    OPTION_LIBRARY,
    OPTION_OPTIONS,
    OPTION_LOG,
    OPTION_HTML,
    OPTION_TRACE,
    OPTION_PID,
    OPTION_RUNS,
    OPTION_WARMUP,
    OPTION_PREPARE,
    OPTION_SHOW_OUTPUT,
    OPTION_JSON,
    OPERAND = 1, // As getopt_long reports one.
};

static const struct option known_options[] = {
    {"help", no_argument, NULL, OPTION_HELP},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"library", required_argument, NULL, OPTION_LIBRARY},
    {"options", required_argument, NULL, OPTION_OPTIONS},
    {"runs", required_argument, NULL, OPTION_RUNS},
    {"warmup", required_argument, NULL, OPTION_WARMUP},
    {"prepare", required_argument, NULL, OPTION_PREPARE},
    {"show-output", no_argument, NULL, OPTION_SHOW_OUTPUT},
    {"json", no_argument, NULL, OPTION_JSON},
    {"log", required_argument, NULL, OPTION_LOG},
    {"html", required_argument, NULL, OPTION_HTML},
    {"trace", required_argument, NULL, OPTION_TRACE},
    {"pid", required_argument, NULL, OPTION_PID},
    {0},
};

static const struct {
    const char *name;
    enum action action;
} known_actions[] = {
    {"run", ACTION_RUN},   {"compare", ACTION_COMPARE}, {"report", ACTION_REPORT},
    {"help", ACTION_HELP}, {"version", ACTION_VERSION},
};

static const char *option_name(int code)
{
    for (const struct option *option = known_options; option->name != NULL; option++) {
        if (option->val == code)
            return option->name;
    }
    return NULL;
}

static char *reject_option(const char *argument)
{
    const char *undashed = argument + strspn(argument, "-");
    char *typed = allocated(strndup(undashed, strcspn(undashed, "=")));
    const struct option *near = known_options;
    while (near->name != NULL && !is_typo_of(typed, near->name))
        near++;
    bool has_needless_value = near->name != NULL && near->has_arg == no_argument &&
                              strcmp(typed, near->name) == 0 && strchr(argument, '=') != NULL;
    free(typed);

    if (has_needless_value)
        return format_text("--%s takes no value", near->name);
    if (near->name != NULL)
        return format_text("unknown option '%s'; did you mean --%s?", argument, near->name);
    return format_text("unknown option '%s'", argument);
}

static char *parse_count(int code, const char *text, int least, int most, int *count)
{
    char *end = NULL;
    long value = strtol(text, &end, 10);
    if (end == text || end[strspn(end, " \t\r\n")] != '\0' || value < least || value > most)
        return format_text("--%s takes a whole number from %d to %d, not '%s'", option_name(code),
                           least, most, text);
    *count = (int)value;
    return NULL;
}

static void add_settings(struct options *options, const char *text)
{
    char *earlier = options->settings;
    options->settings =
        earlier == NULL ? format_text("%s", text) : format_text("%s,%s", earlier, text);
    free(earlier);
}

static const char *action_name(enum action action)
{
    size_t i = 0;
    while (known_actions[i].action != action)
        i++;
    return known_actions[i].name;
}

// `action` itself, if the option is for that.
static enum action action_of_option(int code, enum action action)
{
    switch (code) {
    case OPTION_LIBRARY:
    case OPTION_OPTIONS:
        return action == ACTION_COMPARE ? action : ACTION_RUN;
    case OPTION_LOG:
        return ACTION_RUN;
    case OPTION_HTML:
    case OPTION_TRACE:
    case OPTION_PID:
        return ACTION_REPORT;
    case OPTION_RUNS:
    case OPTION_WARMUP:
    case OPTION_PREPARE:
    case OPTION_SHOW_OUTPUT:
    case OPTION_JSON:
        return ACTION_COMPARE;
    default:
        return action;
    }
}

static char *set_path(int code, const char *value, const char **path)
{
    *path = value;
    // After a forgotten value comes the next option.
    if (value[0] == '\0' || (value[0] == '-' && (value[1] != '\0' || code == OPTION_LOG)))
        return format_text("--%s needs the name of a file, not '%s'", option_name(code), value);
    return NULL;
}

static char *reject_long_dash(const char *word)
{
    return format_text("'%s' starts with a typographic dash; type -- instead", word);
}

static char *add_operand(const char *word, struct options *options)
{
    if (options->log != NULL &&
        (starts_with_long_dash(word) || starts_with_long_dash(options->log)))
        return reject_long_dash(starts_with_long_dash(word) ? word : options->log);
    if (options->log != NULL)
        return format_text(
            "'gari report' reads one file; for several, use 'cat %s %s | gari report -'",
            options->log, word);
    options->log = word;
    return NULL;
}

static char *apply_option(int code, const char *value, struct options *options)
{
    const enum action owner = action_of_option(code, options->action);
    if (owner != options->action)
        return format_text("--%s is an option of 'gari %s', not of 'gari %s'", option_name(code),
                           action_name(owner), action_name(options->action));
    // getopt_long would take the separator itself for the missing value.
    if (strcmp(value, "--") == 0)
        return format_text("--%s needs a value", option_name(code));

    switch (code) {
    case OPTION_HELP:
        options->action = ACTION_HELP;
        break;
    case OPTION_VERSION:
        options->action = ACTION_VERSION;
        break;
    case OPTION_LIBRARY:
        options->library = value;
        break;
    case OPTION_OPTIONS:
        add_settings(options, value);
        break;
    case OPERAND:
        return add_operand(value, options);
    case OPTION_LOG:
        return set_path(code, value, &options->log);
    case OPTION_HTML:
        return set_path(code, value, &options->html);
    case OPTION_TRACE:
        return set_path(code, value, &options->trace);
    case OPTION_PID:
        return parse_count(code, value, 1, INT_MAX, &options->pid);
    case OPTION_RUNS:
        return parse_count(code, value, 1, MOST_RUNS, &options->runs);
    case OPTION_WARMUP:
        return parse_count(code, value, 0, MOST_RUNS, &options->warmup);
    case OPTION_PREPARE:
        options->prepare = value;
        break;
    case OPTION_SHOW_OUTPUT:
        options->show_output = true;
        break;
    case OPTION_JSON:
        options->json = true;
        break;
    }
    return NULL;
}

static bool takes_options(enum action action)
{
    return action != ACTION_HELP && action != ACTION_VERSION;
}

// `rest` is what follows the options.
static char *take_rest(char **rest, struct options *options)
{
    const char *action = action_name(options->action);
    if (options->action != ACTION_REPORT) {
        options->command = rest;
        if (rest[0] == NULL)
            return format_text("no command to %s; for example: gari %s -- dotnet MyApp.dll", action,
                               action);
        return starts_with_long_dash(rest[0]) ? reject_long_dash(rest[0]) : NULL;
    }
    char *error = NULL;
    for (; error == NULL && *rest != NULL; rest++)
        error = add_operand(*rest, options);
    if (error == NULL && options->log == NULL)
        return format_text("no log to report on; for example: gari report gc.jsonl");
    return error;
}

static char *parse_action(const char *word, enum action *action)
{
    if (starts_with_long_dash(word))
        return reject_long_dash(word);
    if (strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0)
        word = "help";
    else if (strcmp(word, "--version") == 0)
        word = "version";

    const char *near = NULL;
    for (size_t i = 0; i < COUNT_OF(known_actions); i++) {
        if (strcmp(word, known_actions[i].name) == 0) {
            *action = known_actions[i].action;
            return NULL;
        }
        // Only help and version have a form with dashes.
        size_t dashes = takes_options(known_actions[i].action) ? 0 : strspn(word, "-");
        if (word[dashes] != '-' && is_typo_of(word + dashes, known_actions[i].name))
            near = known_actions[i].name;
    }
    if (word[0] == '-' && near == NULL)
        return format_text("'run', 'compare' or 'report' must come before '%s'", word);
    if (near != NULL)
        return format_text("unknown action '%s'; did you mean 'gari %s'?", word, near);
    return format_text("unknown action '%s'; to run it on gari, put 'gari run --' before it", word);
}

char *options_parse(int argc, char **argv, struct options *options)
{
    *options = (struct options){.runs = DEFAULT_RUNS, .warmup = DEFAULT_WARMUP};
    if (argc < 2)
        return format_text("say what to do: 'gari run -- COMMAND', 'gari compare -- COMMAND' or "
                           "'gari report FILE'");
    char *error = parse_action(argv[1], &options->action);

    char **words = argv + 1; // The action stands where getopt_long expects the program's name.
    optind = 0;
    while (error == NULL && takes_options(options->action)) {
        const char *word = words[optind > 0 ? optind : 1];
        optarg = NULL;
        // '+' stops at the command, whose options are its own; '-' lets options follow a file;
        // ':' reports missing values.
        const char *form = options->action == ACTION_REPORT ? "-:h" : "+:h";
        int code = getopt_long(argc - 1, words, form, known_options, NULL);
        if (code == -1)
            return take_rest(words + optind, options);
        if (code == ':')
            error = format_text("--%s needs a value", option_name(optopt));
        else if (code == '?')
            error = reject_option(word);
        else
            error = apply_option(code, optarg != NULL ? optarg : "", options);
    }
    return error;
}
