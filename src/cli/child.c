#include "cli/child.h"

#include "cli/group_probe.h"
#include "cli/message.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static sigset_t held_signals;
static sigset_t inherited_mask;
static struct sigaction inherited_sigchld;

void child_hold_signals(void)
{
    sigfillset(&held_signals);
    sigprocmask(SIG_BLOCK, &held_signals, &inherited_mask);
    // While SIGCHLD is ignored, the kernel discards exit statuses.
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited_sigchld);
}

void child_release_signals(void)
{
    sigaction(SIGCHLD, &inherited_sigchld, NULL);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
}

void child_raise(int signal_number)
{
    // Any core worth having is the child's, and ours could overwrite it.
    prctl(PR_SET_DUMPABLE, 0);
    struct sigaction old_action = {0};
    sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, &old_action);
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, signal_number);
    raise(signal_number);
    sigset_t old_mask;
    sigprocmask(SIG_UNBLOCK, &raised, &old_mask);

    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    sigaction(signal_number, &old_action, NULL);
    prctl(PR_SET_DUMPABLE, 1);
}

static void redirect(FILE *file, int stream)
{
    if (file != NULL) {
        dup2(fileno(file), stream);
        fcntl(stream, F_SETFD, 0); // dup2 leaves close-on-exec set if the two were the same.
    }
}

static noreturn void become_command(const struct launch *launch, pid_t parent, int error_pipe)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        raise(SIGKILL);
    redirect(launch->input, STDIN_FILENO);
    redirect(launch->output, STDOUT_FILENO);
    redirect(launch->errors, STDERR_FILENO);
    child_release_signals();

    execvpe(launch->command[0], launch->command, launch->environment);
    int error = errno;
    _exit(write(error_pipe, &error, sizeof error) < 0 ? EXIT_NOT_SET_UP : 0);
}

// Returns 0 once the command is running, or the errno that prevented it.
static int start(const struct launch *launch, pid_t *child)
{
    int error_pipe[2];
    if (pipe2(error_pipe, O_CLOEXEC) != 0)
        return errno;
    pid_t parent = getpid();
    *child = fork();
    if (*child == 0)
        become_command(launch, parent, error_pipe[1]);

    int error = *child < 0 ? errno : 0;
    close(error_pipe[1]);
    if (read(error_pipe[0], &error, sizeof error) > 0)
        waitpid(*child, NULL, 0);
    close(error_pipe[0]);
    return error;
}

static void explain_failed_start(const char *program, int error)
{
    const char *extension = strrchr(program, '.');
    const bool is_missing = error == ENOENT;
    if (is_missing && program[strcspn(program, "= /")] == '=')
        say("cannot run '%s': not found; set variables before 'gari', or after 'env'", program);
    else if (is_missing && strchr(program, ' ') != NULL)
        say("cannot run '%s': not found; give each argument as a word of its own, or use sh -c",
            program);
    else if (extension != NULL && strcmp(extension, ".dll") == 0)
        say("cannot run '%s': %s; did you mean 'dotnet %s'?", program, strerror(error), program);
    else
        say("cannot run '%s': %s", program, is_missing ? "not found" : strerror(error));
}

static bool is_interruption(int signal_number)
{
    struct sigaction action;
    sigaction(signal_number, NULL, &action);
    return action.sa_handler != SIG_IGN &&
           (signal_number == SIGINT || signal_number == SIGTERM || signal_number == SIGHUP ||
            signal_number == SIGQUIT || signal_number == SIGPIPE);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

// Reaps until it meets `child`, and returns what wait4 last did. Orphans are not left for later,
// since the command may be waiting for one to disappear.
static pid_t reap(pid_t child, struct ending *ending)
{
    for (;;) {
        int status = 0;
        struct rusage used;
        pid_t process = wait4(-1, &status, WNOHANG, &used);
        if (process <= 0)
            return process;
        struct usage *usage = process == child ? &ending->usage : &ending->orphan_usage;
        usage->cpu_seconds += seconds_of(used.ru_utime) + seconds_of(used.ru_stime);
        usage->peak_bytes = fmax(usage->peak_bytes, 1024 * (double)used.ru_maxrss);
        if (process == child) {
            ending->status = status;
            return process;
        }
    }
}

bool child_reap_orphans(struct ending *ending)
{
    return reap(0, ending) == 0;
}

static void update_stop_signal(pid_t child, int *stopped_by)
{
    siginfo_t change = {0};
    waitid(P_PID, (id_t)child, &change, WSTOPPED | WCONTINUED | WNOHANG);
    if (change.si_pid == child)
        *stopped_by = change.si_code == CLD_STOPPED ? change.si_status : 0;
}

static void relay_signals_until_exit(pid_t child, struct group_probe probe, struct ending *ending)
{
    bool suspending = false; // We have been sent SIGTSTP, and have not yet stopped.
    int stopped_by = 0;      // The signal that stopped the child, until we have followed it.
    for (;;) {
        int signal_number = sigwaitinfo(&held_signals, NULL);
        if (signal_number == SIGCHLD) {
            if (reap(child, ending) == child)
                return;
            update_stop_signal(child, &stopped_by);
        } else if (signal_number > 0) {
            if (!group_probe_received(probe, signal_number) || getpgid(child) != getpgrp())
                kill(child, signal_number);
            if (is_interruption(signal_number))
                ending->interruption = signal_number;
            suspending = suspending || signal_number == SIGTSTP;
        }
        // Whoever aims SIGSTOP at the child will continue only the child, so we keep going, unless
        // that is the child's own answer to Ctrl-Z.
        if (stopped_by != 0 && (stopped_by != SIGSTOP || suspending)) {
            child_raise(stopped_by);
            stopped_by = 0;
            suspending = false;
        }
    }
}

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

struct ending child_run(const struct launch *launch)
{
    double start_seconds = now_seconds();
    pid_t child = -1;
    int error = start(launch, &child);
    if (error != 0) {
        explain_failed_start(launch->command[0], error);
        int code = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
        return (struct ending){.status = W_EXITCODE(code, 0)};
    }
    if (launch->give_up_streams) {
        close(STDIN_FILENO);
        close(STDOUT_FILENO);
    }

    // Started second, so that it holds no signal which the child missed.
    struct group_probe probe = group_probe_start();
    struct ending ending = {.started = true};
    relay_signals_until_exit(child, probe, &ending);
    ending.wall_seconds = now_seconds() - start_seconds;
    group_probe_stop(probe);
    return ending;
}
